#!/usr/bin/env bash
# Workflows on a real n8n, with a scripted engine: one-shots, then a daemon that breaks and is repaired
# with nobody present. Needs python3 and `micromamba`; the first run installs n8n (3 GB).
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

"$here/install-n8n.sh" "$cache/n8n"
python3 "$here/n8n_suite.py" "$cache/n8n"
