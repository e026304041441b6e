#!/usr/bin/env bash
# What ECHO adds before the first text of a turn, beside TensorZero, in one run. Needs python3.
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

use_python overhead tensorzero
python "$here/overhead.py"
