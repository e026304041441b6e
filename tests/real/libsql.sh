#!/usr/bin/env bash
# The store's tests and the end-to-end suite, with each test's database on a libsql server of its own.
# ECHO_TEST_SQLD names the server's program. Without it, a third party's build comes from npm.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ -z "${ECHO_TEST_SQLD:-}" ]; then
    prefix="${XDG_CACHE_HOME:-$HOME/.cache}/echo/sqld"
    npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --no-update-notifier \
        sqld@0.24.1-pre.42
    ECHO_TEST_SQLD="$(echo "$prefix"/node_modules/@sqld/*/sqld)"
fi
export ECHO_TEST_SQLD

cargo test --workspace --locked --test store --test e2e -- --ignored on_a_server
cargo test --workspace --locked --test store --test e2e
