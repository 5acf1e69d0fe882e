"""Every way in which a call fails."""


class PageAIError(Exception):
    """Base class of all failures. `details` are labelled lines that follow the message."""

    def __init__(self, message: str, **details: str) -> None:
        super().__init__(message)
        self.message = message
        self.details = details

    def __str__(self) -> str:
        lines = [self.message]
        for label, text in self.details.items():
            lines.append(f"  {label + ':':<13}" + text.replace("\n", "\n" + " " * 15))
        return "\n".join(lines)


class CheckFailed(PageAIError, AssertionError):
    """A check was false, or a step did not have its recorded effect."""


class ElementNotFound(PageAIError):
    """No element is certainly the right one, or the right one cannot be used."""


class ToolError(PageAIError):
    """A tool refused a call or could not carry it out. While recording, the model may try again."""


class ModelError(PageAIError):
    """The planner could not be reached, or did not finish the flow."""


class RecordingError(PageAIError):
    """A recording cannot be read, used or written."""


class RecordingMissing(RecordingError):
    """Nothing is recorded for a call, and the mode forbids asking a model."""
