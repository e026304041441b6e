#!/usr/bin/env bash
# Schemathesis sends each described route requests that it makes up, sound and unsound, mostly about things
# that exist. Needs Python 3.11 and bubblewrap.
#   schemathesis.sh [EXAMPLES [OPTION...]]   30 for each route by default; the options are Schemathesis's
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

use_python schemathesis schemathesis==4.32.5
# A network of its own, in which only echod and the stand-ins listen.
bwrap --dev-bind / / --tmpfs /run --unshare-net --die-with-parent python "$here/api_schema.py" "${1:-30}" "${@:2}"
