#!/bin/sh
# Usage: ensure-browser.sh PYTHON
# A browser that is already there, else Playwright's download, else the system's package.
set -eu
python=$1

playwrights_browser_starts() {
    "$python" - >/dev/null 2>&1 <<'PYTHON'
from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    playwright.chromium.launch().close()
PYTHON
}

if [ -n "${PAGEAI_BROWSER_PATH:-}" ]; then exit 0; fi
for name in chromium-headless-shell chromium chromium-browser google-chrome google-chrome-stable chrome; do
    if command -v "$name" >/dev/null; then exit 0; fi
done
if playwrights_browser_starts; then exit 0; fi

if "$python" -m playwright install chromium; then
    # A bare Linux lacks the libraries that the download needs.
    playwrights_browser_starts || "$python" -m playwright install-deps chromium || true
    if playwrights_browser_starts; then exit 0; fi
fi
sh "$(dirname "$0")/install-package.sh" chromium
