"""diskcache, for text only: its own default would run whatever a pickled row says."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import diskcache
from diskcache.core import MODE_PICKLE

from ..errors import RecordingError


class _TextDisk(diskcache.Disk):  # type: ignore[misc]
    def get(self, key: Any, raw: bool) -> Any:
        if not raw:
            raise ValueError("it holds a pickled key")
        return key

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        if mode == MODE_PICKLE or not isinstance(value, str):
            raise ValueError("it holds a row that is pickled or is not text")
        return value


class TextCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with self._explained():
            # Every text stays in the database, and none is ever evicted.
            self._cache = diskcache.Cache(str(folder), disk=_TextDisk, disk_min_file_size=2**40, eviction_policy="none")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, ValueError, diskcache.Timeout) as error:
            raise RecordingError(
                f"The diskcache folder {self._folder} is damaged or cannot be used: {error}."
            ) from None

    def get(self, key: str) -> str | None:
        with self._explained():
            text: str | None = self._cache.get(key, retry=True)
            return text

    def set(self, key: str, text: str, expire: float | None = None) -> None:
        with self._explained():
            self._cache.set(key, text, expire=expire, retry=True)

    def delete(self, key: str) -> None:
        with self._explained():
            self._cache.delete(key, retry=True)

    def keys(self) -> list[str]:
        with self._explained():
            return list(self._cache)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explained(), self._cache.transact(retry=True):
            yield

    def close(self) -> None:
        self._cache.close()
