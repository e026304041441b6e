#!/usr/bin/env bash
# The limits on what a client sends, each just under and far over, with echod's memory capped.
# Needs Linux, python3 and 3 GB of disk.
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

python3 "$here/limits.py"
