"""What the workers of a run share: flows that await a verdict, drafts, locks and the money spent."""

import json
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import RecordingError
from .format import digest

if TYPE_CHECKING:
    from .textcache import TextCache

_DAY = 24 * 3600


class Shared:
    """Nothing here is precious, so a folder that cannot be used is replaced by a temporary one."""

    def __init__(self, folder: Callable[[], Path], run_id: str) -> None:
        self._choose_folder = folder
        self._run_id = run_id

    @cached_property
    def _opened(self) -> tuple[Path, "TextCache"]:
        from .textcache import TextCache

        try:
            folder = self._choose_folder()
            cache = TextCache(folder)
            cache.keys()
            cache.set("writable", "")
        except (RecordingError, OSError) as error:
            warnings.warn(
                f"pageai keeps no drafts in this run. {error} `pytest --cache-clear` resets it.", stacklevel=1
            )
            folder = self.spare_folder
            folder.mkdir(mode=0o700, exist_ok=True)
            cache = TextCache(folder)
        return folder, cache

    @property
    def spare_folder(self) -> Path:
        return Path(tempfile.gettempdir(), f"pageai-{self._run_id}")

    def _key(self, name: str, lasting: bool) -> str:
        return name if lasting else f"{self._run_id} {name}"

    def get(self, name: str, *, lasting: bool = False) -> Any:
        """JSON data of this run or, with `lasting`, of any run."""
        try:
            return json.loads(self._opened[1].get(self._key(name, lasting)) or "null")
        except (RecordingError, ValueError) as error:
            warnings.warn(f"pageai dropped a cached entry. {error}", stacklevel=1)
            self._opened[1].delete(self._key(name, lasting))
            return None

    def update(self, name: str, change: Callable[[Any], Any], *, lasting: bool = False) -> None:
        cache, key = self._opened[1], self._key(name, lasting)
        with cache.transaction():
            if data := change(self.get(name, lasting=lasting)):
                cache.set(key, json.dumps(data), expire=(7 if lasting else 1) * _DAY)
            else:
                cache.delete(key)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """A lock that the system releases when its holder is killed."""
        from filelock import FileLock

        with FileLock(self._opened[0] / "locks" / digest(name, 16)):
            yield

    def close(self, *, last: bool) -> None:
        if "_opened" in vars(self):
            self._opened[1].close()
        if last:
            shutil.rmtree(self.spare_folder, ignore_errors=True)
