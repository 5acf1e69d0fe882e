"""Screenshots with secrets masked."""

from playwright.sync_api import Page

from ..errors import ToolError
from ..text.redaction import redact
from . import engine
from .engine import Surface
from .session import Session

_MASK_COLOUR = "#52525b"  # grey, unlike the marks and the report's outlines
_TRIES = 3


def _secret_places(session: Session, page: Page) -> list[tuple[Surface, list[str]]]:
    """Each document, and the pins of its elements that show a secret."""
    return [
        (surface, answer["passwords"] + [pin for pin, text in answer["texts"] if redact.find(text)])
        for surface, answer in session.ask_frames(page, "secretCandidates")
    ]


def marked_screenshot(session: Session, page: Page, *, marks: bool = False, jpeg: bool = False) -> bytes:
    """The window as a PNG or JPEG. With `marks`, each control shows its reference."""
    places = _secret_places(session, page)
    for _ in range(_TRIES):
        masks = [engine.locate(surface, "anyPinned", pins=pins) for surface, pins in places]
        marked = [surface for surface, _ in places if marks]
        try:
            for surface in marked:
                session.ask(surface, "showMarks")
            image = page.screenshot(
                mask=masks,
                mask_color=_MASK_COLOUR,
                scale="css",
                type="jpeg" if jpeg else "png",
                quality=60 if jpeg else None,
            )
        finally:
            for surface in marked:
                session.ask(surface, "hideMarks")
        # A secret that showed up after the masks were chosen may be in the picture.
        masked = {pin for _, pins in places for pin in pins}
        places = _secret_places(session, page) if redact else []
        if all(masked.issuperset(pins) for _, pins in places):
            return image
    raise ToolError("The page keeps redrawing a secret, so a screenshot cannot mask it.")
