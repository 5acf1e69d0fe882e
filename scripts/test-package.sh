#!/bin/sh
# Usage: test-package.sh PYTHON
# Installs a wheel built here, and then the last commit from a git URL. Each must run the examples outside the checkout.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bin=$work/venv/bin

pip() { "$bin/python" -m pip --quiet --disable-pip-version-check "$@"; }

# Usage: try_install CHECKOUT
try_install() (
    installed=$("$bin/python" -P -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
    # Every file of the package, which includes the in-page scripts, the report's template and py.typed.
    git -C "$1" ls-files pytest_pageai | while read -r file; do
        test -f "$installed/$file" || { echo "The installed package lacks $file." >&2; exit 1; }
    done
    test -f "$installed"/pytest_pageai-*.dist-info/licenses/LICENSE
    rm -rf "$work/examples"
    cp -R "$1/examples" "$work/examples"
    cd "$work/examples"
    "$bin/pytest" --quiet --pageai-mode=replay --pageai-report=report.html
    test -s report.html
    "$bin/pageai" check
    "$bin/pageai" export test_replaying_in_ci.py >/dev/null
)

sh "$checkout/scripts/ensure-venv.sh" "$1" "$work/venv"

echo "== A wheel"
pip wheel --no-deps --wheel-dir "$work/dist" "$checkout"
pip install "$work"/dist/pytest_pageai-*.whl
sh "$checkout/scripts/ensure-browser.sh" "$bin/python"
try_install "$checkout"

echo "== A git URL"
pip uninstall --yes pytest-pageai
git clone --quiet "$checkout" "$work/clone"
pip install "git+file://$work/clone"
try_install "$work/clone"

echo "Both installs run the examples."
