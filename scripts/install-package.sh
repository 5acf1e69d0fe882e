#!/bin/sh
# Usage: install-package.sh PACKAGE...
# Installs system packages, through sudo unless we are root.
set -eu

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing $* with the system's package manager."
if command -v apt-get >/dev/null; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
elif command -v dnf >/dev/null; then
    as_root dnf install -y "$@"
elif command -v pacman >/dev/null; then
    as_root pacman -S --needed --noconfirm "$@"
else
    echo "Found no apt-get, dnf or pacman. Install $* yourself, then run this again." >&2
    exit 1
fi
