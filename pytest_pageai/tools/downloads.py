"""Tools that save a file."""

import os
import re
from collections.abc import Callable
from email.message import Message
from itertools import count
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import TimeoutError

from ..browser.element import Element
from ..errors import ToolError
from ..text.redaction import redact
from ..text.urls import origin_of
from .base import builtin
from .context import ToolContext

_LEAST_PATIENCE_MS = 30_000  # a server may build the file first
_PDF_HEADER_WITHIN = 1024  # bytes, as PDF readers allow


@builtin("action")
def download_file(context: ToolContext, selector: Element, path: Path | None = None) -> Path:
    """Click an element and save the download that it starts. Gives the file's path."""
    chosen, page = _chosen_place(context, path), context.page
    downloads, before = context.session.downloads, len(context.session.downloads)
    selector.shown.click(timeout=context.timeout)
    # The session also hears a download that starts in a new tab.
    if not any(len(downloads) > before for _ in context.session.polls(context.timeout)):
        raise ToolError(f"The click started no download. The page is at {page.url}.")
    download = downloads[before]
    return _save(context, chosen, download.suggested_filename, download.save_as)


@builtin("read")
def download_url(context: ToolContext, url: str, path: Path | None = None) -> Path:
    """Save what a URL gives, fetched with the page's session. Gives the file's path."""
    chosen = _chosen_place(context, path)
    name, content = _fetch(context, url)
    return _save(context, chosen, name, lambda place: place.write_bytes(content))


@builtin("read")
def download_pdf(context: ToolContext, url: str | None = None, path: Path | None = None) -> Path:
    """Save the PDF at a URL, fetched with the page's session. Gives the file's path."""
    chosen = _chosen_place(context, path)
    name, content = _fetch(context, url or context.page.url)
    if b"%PDF-" not in content[:_PDF_HEADER_WITHIN]:
        raise ToolError(f"{url or context.page.url} did not give a PDF. A sign-in page, perhaps?")
    return _save(context, chosen, re.sub(r"(?i)\.pdf$", "", name) + ".pdf", lambda place: place.write_bytes(content))


@builtin("read")
def save_webpage_as_pdf(context: ToolContext, path: Path | None = None) -> Path:
    """Print this page to a PDF (Chromium only). Gives the file's path."""
    chosen = _chosen_place(context, path)
    content = context.page.pdf(print_background=True)
    return _save(context, chosen, "page.pdf", lambda place: place.write_bytes(content))


def _fetch(context: ToolContext, url: str) -> tuple[str, bytes]:
    url = context.absolute_url(url)
    if not origin_of(url) and not url.startswith("/"):
        raise ToolError("Only http and https URLs can be fetched. For a link to any other, use downloadFile.")
    patience = max(context.timeout, _LEAST_PATIENCE_MS)
    try:
        response = context.page.request.get(url, timeout=patience)
    except TimeoutError:
        raise ToolError(f"{url} did not answer within {patience / 1000:g} seconds.") from None
    try:
        if not response.ok:
            raise ToolError(f"{url} answered {response.status} {response.status_text}.")
        header = Message()
        header["content-disposition"] = response.headers.get("content-disposition", "")
        return header.get_filename() or unquote(urlsplit(response.url).path), response.body()
    finally:
        response.dispose()


def _chosen_place(context: ToolContext, path: Path | None) -> Path | None:
    """A test's path is as any other in Python. A model's starts in the output folder, and stays there."""
    if path is None or path == Path():
        return None
    if "\0" in str(path):
        raise ToolError(f"{str(path)!r} is not a path.")
    if context.direct:
        return path.expanduser().absolute()
    folder = Path(os.path.realpath(context.output_folder))
    place = Path(os.path.realpath(folder / path))
    if not place.is_relative_to(folder) or place == folder:
        raise ToolError(f"{str(path)!r} is outside the test's output folder. Give a file name, or no path.")
    return place


def _save(context: ToolContext, chosen: Path | None, suggested: str, write: Callable[[Path], object]) -> Path:
    try:
        place = chosen if chosen and not chosen.is_dir() else _free_place(chosen or context.output_folder, suggested)
        place.parent.mkdir(parents=True, exist_ok=True)
        write(place)
    except OSError as error:
        raise ToolError(f"The file cannot be saved in {chosen or context.output_folder}: {error.strerror}.") from None
    return place


def _free_place(folder: Path, suggested: str) -> Path:
    """The server chose the name, so it is only a name, and replaces nothing."""
    last = re.split(r"[/\\]", redact(suggested).rstrip("/"))[-1]
    name = Path(re.sub(r'[\x00-\x1f<>:"|?*]', "_", last).strip(". ") or "download")
    stem, suffix = name.stem[:60], name.suffix[:12]
    places = (folder.absolute() / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(place for place in places if not os.path.lexists(place))
