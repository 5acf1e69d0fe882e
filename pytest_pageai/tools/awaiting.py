"""Running a coroutine beside sync Playwright, which owns this thread's event loop."""

import asyncio
import contextvars
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class SideThread:
    """Runs a coroutine in a thread of its own, while this thread serves its calls to Playwright."""

    def __init__(self) -> None:
        self._errands: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._home = threading.current_thread()
        self._has_lent = False

    def run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        outcome: Future[T] = Future()
        outcome.add_done_callback(lambda _: self._errands.put(None))
        work = partial(contextvars.copy_context().run, asyncio.run, coroutine)
        # A daemon, so that Ctrl-C ends the run even where the coroutine never ends.
        threading.Thread(target=_settle, args=(outcome, work), daemon=True).start()
        while errand := self._errands.get():
            errand()
        error = outcome.exception()
        if self._has_lent and isinstance(error, TypeError) and "await" in str(error):
            raise TypeError(f"{error}. The page is sync here too: call its methods without await") from error
        return outcome.result()

    def at_home(self, work: Callable[[], T]) -> T:
        if threading.current_thread() is self._home:
            return work()
        outcome: Future[T] = Future()
        self._errands.put(lambda: _settle(outcome, work))
        return outcome.result()

    def lend(self, value: Any) -> Any:
        """The value, with a stand-in for each of Playwright's objects, which work in their own thread only."""
        if type(value) is list:
            return [self.lend(each) for each in value]
        if type(value).__module__.startswith(("playwright.", "pytest_pageai.page")):
            self._has_lent = True
            return _Borrowed(value, self)
        return value


def _settle(outcome: Future[T], work: Callable[[], T]) -> None:
    try:
        outcome.set_result(work())
    except BaseException as error:  # it is raised again in the thread that waits; pytest.fail is no Exception
        outcome.set_exception(error)


def given_back(value: Any) -> Any:
    return value._borrowed if isinstance(value, _Borrowed) else value


class _Borrowed:
    def __init__(self, borrowed: Any, thread: SideThread) -> None:
        self._borrowed, self._thread = borrowed, thread

    def __getattr__(self, name: str) -> Any:
        value = self._thread.at_home(lambda: getattr(self._borrowed, name))
        return _Borrowed(value, self._thread) if callable(value) else self._thread.lend(value)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        keywords = {name: given_back(value) for name, value in kwargs.items()}
        return self._thread.lend(self._thread.at_home(partial(self._borrowed, *map(given_back, args), **keywords)))

    def __enter__(self) -> Any:
        return self.__getattr__("__enter__")()

    def __exit__(self, *exception: object) -> Any:
        return self.__getattr__("__exit__")(*exception)

    def __repr__(self) -> str:
        return repr(self._borrowed)
