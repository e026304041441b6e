#!/usr/bin/env bash
# The morning digest: a schedule reads a Maildir through a server built on the official MCP SDK, and
# posts to a webhook whose address is in the vault. Needs python3.
set -euo pipefail
# shellcheck source=tests/real/prepare.sh
source "$(dirname "$0")/prepare.sh"

use_python digest mcp==1.26.0
python3 "$here/digest.py"
