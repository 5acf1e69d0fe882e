#!/bin/sh
# Usage: test-compat.sh PYTHON
# With the lowest Playwright, pytest and pydantic that pyproject.toml allows: records and replays on Chromium, and
# replays the examples' Chromium recordings on the system's Firefox.
set -eu
cd "$(dirname "$0")/.."
venv=.cache/compat
bin=$venv/bin

sh scripts/ensure-venv.sh "$1" "$venv"
lowest=$(sed -nE 's/^ *"(playwright|pytest|pytest-playwright|pydantic)>=([0-9.]+)",$/\1==\2/p' pyproject.toml)
# shellcheck disable=SC2086 # one word for each package
"$bin/python" -m pip install --quiet --disable-pip-version-check --editable . hypothesis $lowest
"$bin/python" -m pip list --disable-pip-version-check | grep -E '^(playwright|pytest|pytest-playwright|pydantic) '
sh scripts/ensure-browser.sh "$bin/python"
command -v firefox-esr >/dev/null || sh scripts/install-package.sh firefox-esr

status=0
echo "== Chromium: the examples"
"$bin/pytest" --quiet examples --pageai-mode=replay --pageai-strict || status=1
echo "== Chromium: recording, extraction and export"
"$bin/pytest" --quiet tests/test_record_and_replay.py tests/test_extraction.py tests/test_export_browser.py || status=1
echo "== $(firefox-esr --version): the examples"
# This channel drives a stock Firefox, where Playwright's default needs a build of its own.
"$bin/pytest" --quiet examples --pageai-mode=replay --pageai-strict --browser firefox --browser-channel moz-firefox \
    --pageai-browser-path firefox-esr || status=1
exit $status
