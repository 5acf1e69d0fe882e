"""Waiting for what a step did when it was recorded."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from playwright.sync_api import Dialog, FrameLocator, Page, Request, Response, expect

from .texts import escape_text, like


def url_like(wanted: str) -> re.Pattern[str]:
    """A URL, or a path on any host. `*` is part of one segment, and `**` any text."""

    def pattern(text: str) -> str:
        source = ""
        for each in re.findall(r"\*\*?|.", unquote(text)):
            encoded = "".join(f"%{byte:02X}" for byte in each.encode()) + (r"|\+" if each == " " else "")
            literal = each if re.match(r"[0-9A-Za-z/]", each) else f"(?:{escape_text(each)}|{encoded})"
            source += {"*": "[^/?#]+", "**": ".*"}.get(each, literal)
        return source

    if re.match(r"[a-z]+:|\*", wanted):
        return re.compile(f"^{pattern(wanted.removesuffix('/'))}/?$")
    rest, _, fragment = wanted.partition("#")
    path, _, query = rest.partition("?")
    source = r"^\w+://[^/]+" + (pattern(f"/{path.lstrip('/')}".rstrip("/")) + "/?" if path else "[^?#]*")
    source += rf"\?{pattern(query)}" if query else r"(\?[^#]*)?"
    source += rf"#!?{pattern(fragment.rstrip('/'))}/?(\?.*)?" if fragment else r"(#(?!!?/[^?]).*)?"
    return re.compile(source + "$")


@contextmanager
def expect_answer(
    page: Page, method: str, path: str, *statuses: str, operation: str = "", timeout: float = 10_000
) -> Iterator[None]:
    """The block must send this request, and get an answer such as "2xx". `operation` is GraphQL's."""
    answers: list[int] = []

    def note(response: Response) -> None:
        request = response.request
        named = not operation or re.search(rf"\b{re.escape(operation)}\b", request.post_data or "")
        if request.method == method and url_like(path).search(request.url) and named:
            answers.append(response.status)

    page.context.on("response", note)
    yield
    if not answers:
        page.context.wait_for_event("response", lambda _: bool(answers), timeout=timeout)
    page.context.remove_listener("response", note)
    assert all(f"{each // 100}xx" in statuses for each in answers), f"{method} {path} answered {answers}"


@contextmanager
def expect_page_load(page: Page, path: str, *, refused: bool = False, timeout: float = 30_000) -> Iterator[None]:
    """The block must lead to this path, and the page there must be no error unless it is meant to be."""
    with page.expect_navigation(url=url_like(path), timeout=timeout) as navigation:
        yield
    response: Response | None = navigation.value
    assert refused or response is None or response.status < 400, f"{path} answered {response.status}"
    expect(page).to_have_url(url_like(path))


@contextmanager
def expect_dialog(page: Page, kind: str, *message: object, answer: str | None) -> Iterator[None]:
    """The block must open this dialog. None dismisses it, and a string accepts it."""
    seen: list[Dialog] = []

    def reply(dialog: Dialog) -> None:
        if not seen and dialog.type == kind and like(*message).search(dialog.message):
            seen.append(dialog)
            dialog.dismiss() if answer is None else dialog.accept(answer)

    page.on("dialog", reply)
    yield
    if not seen:
        page.wait_for_event("dialog", lambda _: bool(seen))
    page.remove_listener("dialog", reply)


@contextmanager
def expect_change(page: Page, *frames: FrameLocator, timeout: float = 10_000) -> Iterator[None]:
    """The block must change what the page shows."""
    bodies = [page.locator("body"), *(frame.locator("body") for frame in frames)]

    def look(index: int) -> tuple[str, str]:
        return bodies[index].aria_snapshot(), bodies[index].inner_text()

    before = [look(index) for index in range(len(bodies))]
    yield
    deadline = time.monotonic() + timeout / 1000
    while all(look(index) == old for index, old in enumerate(before)):
        assert time.monotonic() < deadline, "the page did not change"
        page.wait_for_timeout(50)


@contextmanager
def wait_for_data(page: Page, *paths: str, timeout: float = 10_000) -> Iterator[None]:
    """Give the app time to fetch what the block makes it load. It may have it already."""
    missing = set(paths)

    def note(request: Request) -> None:
        missing.difference_update([path for path in missing if url_like(path).search(request.url)])

    page.on("requestfinished", note)
    yield
    deadline = time.monotonic() + timeout / 1000
    while missing and time.monotonic() < deadline:
        page.wait_for_timeout(20)
    page.remove_listener("requestfinished", note)


def tab_at(page: Page, path: str, timeout: float = 10_000) -> Page:
    """The newest other tab at this path."""
    deadline = time.monotonic() + timeout / 1000
    while not (tabs := [tab for tab in page.context.pages if tab is not page and url_like(path).search(tab.url)]):
        assert time.monotonic() < deadline, f"no other tab is at {path}"
        page.context.pages[-1].wait_for_timeout(50)
    return tabs[-1]
