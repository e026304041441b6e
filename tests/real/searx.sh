#!/usr/bin/env bash
# search_web through a real searx, whose only engine is a mock on loopback. Needs Debian's
# python3-searx.
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

[ -d /usr/share/python3-searx ] || { echo "Install searx first: apt install python3-searx" >&2; exit 1; }
python3 "$here/search_web.py"
