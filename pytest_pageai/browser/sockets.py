"""WebSocket frames. Playwright keeps none, so they are heard from a page's first moment."""

from collections import deque
from functools import partial
from weakref import WeakKeyDictionary, WeakSet

from playwright.sync_api import Browser, BrowserContext, Page, WebSocket

_MOST_FRAMES = 1000  # for each tab
LONGEST_PAYLOAD = 20_000

Heard = tuple[str, str, str | bytes, int]  # the socket's URL, the direction, the payload's start and its length

_frames: WeakKeyDictionary[Page, deque[Heard]] = WeakKeyDictionary()
_watched: WeakSet[Browser | BrowserContext] = WeakSet()


def watch(source: object) -> None:
    """Listen to a page, or to every page that a browser or a context has or will have. Anything else is ignored."""
    if isinstance(source, Page) and source not in _frames:
        source.on("websocket", partial(_listen, _frames.setdefault(source, deque(maxlen=_MOST_FRAMES))))
    elif isinstance(source, Browser) and source not in _watched:
        _watched.add(source)
        source.on("context", watch)
        for context in source.contexts:
            watch(context)
    elif isinstance(source, BrowserContext) and source not in _watched:
        _watched.add(source)
        source.on("page", watch)
        for page in source.pages:
            watch(page)


def _listen(frames: deque[Heard], socket: WebSocket) -> None:
    url = socket.url

    def keep(direction: str, payload: str | bytes) -> None:
        frames.append((url, direction, payload[:LONGEST_PAYLOAD], len(payload)))

    socket.on("framesent", lambda payload: keep("sent", payload))
    socket.on("framereceived", lambda payload: keep("received", payload))


def frames_of(page: Page) -> list[Heard] | None:
    """None where nobody has listened."""
    return list(_frames[page]) if page in _frames else None
