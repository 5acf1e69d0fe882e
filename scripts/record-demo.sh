#!/bin/sh
# Usage: record-demo.sh PYTEST
# Records a test of the example shop with the built-in reader and replays it, in a folder that is then removed.
set -eu

pytest=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'exit 130' INT TERM

cp -R "$root/examples/shop" "$root/examples/conftest.py" "$folder"
cp "$root/scripts/demo_keyless.py" "$folder/test_keyless.py"
cd "$folder"
touch pytest.ini
# A model that is set up would be asked in the reader's place.
unset OPENAI_API_KEY OPENAI_BASE_URL PAGEAI_MODEL PAGEAI_STORE

printf '\nRecording a new test, with no model and no key:\n\n'
sed -n '/^def /,$p' test_keyless.py
"$pytest" --no-header --pageai-mode=auto
printf '\nReplaying it, as CI would:\n\n'
"$pytest" --no-header --pageai-mode=replay
