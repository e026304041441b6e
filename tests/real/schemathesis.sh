#!/usr/bin/env bash
# Schemathesis sends each described route requests that it makes up, sound and unsound. Needs python3.
#   schemathesis.sh [EXAMPLES]   for each route; 30 by default
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

use_python schemathesis schemathesis
python "$here/api_schema.py" "${1:-30}"
