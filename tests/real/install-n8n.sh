#!/usr/bin/env bash
# Installs n8n, and the Node.js that it needs, into the folder given. It takes 3 GB and some minutes.
set -euo pipefail

folder="$1"
[ -e "$folder/installed" ] && exit 0
mkdir -p "$folder"
cd "$folder"

[ -d node ] || micromamba create --quiet --yes --prefix "$folder/node" --override-channels --channel conda-forge nodejs=24.16.0
export PATH="$folder/node/bin:$PATH"

# Of the native add-ons, only SQLite is needed, and some of the others do not build.
npm install --prefix . --ignore-scripts --no-audit --no-fund --no-update-notifier n8n@2.41.1
npm_config_nodedir="$folder/node" CPLUS_INCLUDE_PATH="$folder/node/include" CFLAGS=-O0 \
    npm rebuild --prefix . --no-update-notifier sqlite3
touch installed
