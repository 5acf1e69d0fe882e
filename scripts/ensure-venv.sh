#!/bin/sh
# Usage: ensure-venv.sh PYTHON FOLDER
set -eu
python=$1 folder=$2

if "$folder/bin/python" -m pip --version >/dev/null 2>&1; then exit 0; fi
if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "Python 3.11 or later is needed. Name one, as in: make PYTHON=python3.12 demo" >&2
    exit 1
fi
# Debian and Ubuntu ship this part of Python as a package of its own.
"$python" -c 'import ensurepip' 2>/dev/null || sh "$(dirname "$0")/install-package.sh" python3-venv
"$python" -m venv "$folder"
