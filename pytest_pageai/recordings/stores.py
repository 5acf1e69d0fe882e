"""Where recordings live."""

import os
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from ..errors import PageAIError, RecordingError

FOLDER = "__pageai__"
_NEVER_SEARCHED = ("node_modules", "site-packages", "__pycache__")


class Store(Protocol):
    """Texts by key. A key is a path from the project's root, such as `tests/__pageai__/test_a/test_b.json`."""

    def read(self, key: str) -> str | None:
        """The text, or None where there is none."""

    def write(self, key: str, text: str) -> None:
        """Replace the text, wholly or not at all."""

    def delete(self, key: str) -> None:
        """Remove the text, if there is one."""

    def keys(self, prefix: str = "") -> Iterable[str]:
        """The keys in a folder and below it. `prefix` is empty or ends with a slash."""

    def describe(self, key: str) -> str:
        """Where a person finds the text."""


class FileStore:
    """Files beside the tests, to be committed."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def read(self, key: str) -> str | None:
        try:
            return (self._root / key).read_text(encoding="utf-8-sig")
        except FileNotFoundError:
            return None
        except (OSError, UnicodeDecodeError) as error:
            raise RecordingError(f"The recording {self.describe(key)} is damaged or cannot be read: {error}") from None

    def write(self, key: str, text: str) -> None:
        path = self._root / key
        draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("x", encoding="utf-8", newline="\n") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            raise RecordingError(f"The recording {self.describe(key)} cannot be written: {error.strerror}.") from None
        finally:
            if draft.exists():
                draft.unlink()

    def delete(self, key: str) -> None:
        path = self._root / key
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise RecordingError(f"The recording {self.describe(key)} cannot be deleted: {error.strerror}.") from None
        for folder in (path.parent, path.parent.parent):
            if FOLDER in (folder.name, folder.parent.name) and folder.exists() and not any(folder.iterdir()):
                folder.rmdir()

    def keys(self, prefix: str = "") -> Iterable[str]:
        for folder, folders, files in os.walk(self._root / prefix):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _NEVER_SEARCHED)
            if Path(folder).parent.name == FOLDER:
                place = Path(os.path.relpath(folder, self._root)).as_posix()
                yield from (f"{place}/{name}" for name in sorted(files) if name.endswith(".json"))

    def describe(self, key: str) -> str:
        path = Path(os.path.normpath(self._root / key))
        return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


class DiskcacheStore:
    """One diskcache folder, for teams that cache it in CI and commit nothing."""

    def __init__(self, folder: Path) -> None:
        from .textcache import TextCache

        self._folder = folder
        self._cache = TextCache(folder)

    def read(self, key: str) -> str | None:
        return self._cache.get(key)

    def write(self, key: str, text: str) -> None:
        self._cache.set(key, text)

    def delete(self, key: str) -> None:
        self._cache.delete(key)

    def keys(self, prefix: str = "") -> Iterable[str]:
        return sorted(key for key in self._cache.keys() if key.startswith(prefix))  # noqa: SIM118

    def describe(self, key: str) -> str:
        return f"{key} in diskcache:{self._folder}"


def open_store(setting: str, root: Path) -> Store:
    kind, _, folder = setting.partition(":")
    if setting.lower() == "files":
        return FileStore(root)
    if kind.lower() == "diskcache" and folder:
        return DiskcacheStore(root / Path(folder).expanduser())
    raise PageAIError(
        f"The store setting is {setting!r}: expected files, diskcache:DIR or a store that a plugin provides."
    )
