"""Screenshots with secrets masked."""

from playwright.sync_api import Page

from ..text.redaction import redact
from . import engine
from .session import Session

_MASK_COLOUR = "#52525b"  # grey, unlike the marks and the report's outlines


def marked_screenshot(session: Session, page: Page, *, marks: bool = False, jpeg: bool = False) -> bytes:
    """The window as a PNG or JPEG. With `marks`, each control shows its reference."""
    masks, surfaces = [], []
    for surface, answer in session.ask_frames(page, "secretCandidates"):
        pins = answer["passwords"] + [pin for pin, text in answer["texts"] if redact.find(text)]
        masks.append(engine.locate(surface, "anyPinned", pins=pins))
        surfaces.append(surface)
    try:
        for surface in surfaces if marks else ():
            session.ask(surface, "showMarks")
        return page.screenshot(
            mask=masks,
            mask_color=_MASK_COLOUR,
            scale="css",
            type="jpeg" if jpeg else "png",
            quality=60 if jpeg else None,
        )
    finally:
        for surface in surfaces if marks else ():
            session.ask(surface, "hideMarks")
