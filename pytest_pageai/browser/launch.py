"""Which browser to launch."""

import shutil
from pathlib import Path

from playwright.sync_api import BrowserType

from ..errors import PageAIError

_ON_PATH = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# As with Playwright's own download, a run without a window uses this build. Its tabs open several times faster.
_HEADLESS_SHELL = "chromium-headless-shell"


def browser_executable(browser_type: BrowserType, configured_path: str | None, *, headless: bool = True) -> str | None:
    """The program to launch, or None for Playwright's own."""
    if configured_path:
        found = shutil.which(Path(configured_path).expanduser())
        if found is None:
            raise PageAIError(f"The browser-path setting names {configured_path!r}, which is not a program.")
        return found
    own = Path(browser_type.executable_path)
    if browser_type.name != "chromium" or own.exists() or _has_headless_shell(own):
        return None
    names = (_HEADLESS_SHELL, *_ON_PATH) if headless else _ON_PATH
    return next(filter(None, map(shutil.which, names)), None)


def _has_headless_shell(own: Path) -> bool:
    """`playwright install --only-shell` puts the same revision beside where the full browser would be."""
    folders = (folder for folder in own.parents if folder.name.startswith("chromium-"))
    return any(folder.with_name(folder.name.replace("-", "_headless_shell-")).exists() for folder in folders)
