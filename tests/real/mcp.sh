#!/usr/bin/env bash
# The official MCP servers on every transport that they offer, then the official conformance suite for
# ECHO as a client and as a server. Needs python3, bubblewrap and `micromamba`.
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

folder="$cache/mcp"
[ -d "$folder/node" ] || micromamba create --quiet --yes --prefix "$folder/node" --override-channels --channel conda-forge nodejs=24.16.0
export PATH="$folder/node/bin:$PATH"
npm install --prefix "$folder" --silent --ignore-scripts --no-audit --no-fund --no-update-notifier \
    @modelcontextprotocol/{server-everything@2026.8.31,server-filesystem@2026.8.31,conformance@0.1.16}
python3 "$here/mcp_suite.py" "$folder"
