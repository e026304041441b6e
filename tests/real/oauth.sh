#!/usr/bin/env bash
# Sign-in to Google, with a real OAuth server (oidc-provider) in Google's place. Needs python3 and Node.
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

export npm_config_update_notifier=false
npm install --silent --no-audit --no-fund --prefix "$cache/oidc" oidc-provider@9.16.1
cp "$here/oauth_server.mjs" "$cache/oidc/"
python3 "$here/oauth.py" "$cache/oidc/oauth_server.mjs"
