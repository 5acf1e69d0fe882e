"""Runs pytest for a drive: in one process, in `auto` mode, and no longer than its supervisor lives."""

import atexit
import os
import signal
import sys
import threading
import time
from pathlib import Path

from ...planners.choose import DRIVE_ADDRESS
from .client import remove_files_if_dead

TEARDOWN_SECONDS = 10


def _interrupt_when_closed(lifeline: int) -> None:
    os.read(lifeline, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    time.sleep(TEARDOWN_SECONDS)
    os.killpg(0, signal.SIGTERM)  # Playwright's driver closes its browsers on this signal.


def main(lifeline: int, arguments: list[str]) -> int:
    import pytest

    class OneProcess:
        """One person answers one request at a time."""

        @pytest.hookimpl(tryfirst=True)
        def pytest_cmdline_main(self, config: pytest.Config) -> None:
            if config.pluginmanager.hasplugin("xdist"):
                config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
                config.option.distload = False

    os.environ["PAGEAI_MODE"] = os.environ.get("PAGEAI_MODE") or "auto"
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs ignore it.
    atexit.register(remove_files_if_dead, Path(os.environ[DRIVE_ADDRESS]))  # in case the supervisor was killed
    threading.Thread(target=_interrupt_when_closed, args=(lifeline,), daemon=True).start()
    # pytest warns about a plugin that was imported before it started, which is an error under `-W error`.
    for name in [name for name in sys.modules if name.partition(".")[0] == "pytest_pageai"]:
        del sys.modules[name]
    return pytest.main(arguments, plugins=[OneProcess()])


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
