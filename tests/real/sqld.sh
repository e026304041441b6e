# Sourced by what needs a libsql server. ECHO_TEST_SQLD names its program. Without that, a third
# party's build comes from npm.
# shellcheck shell=bash

if [ -z "${ECHO_TEST_SQLD:-}" ]; then
    prefix="${XDG_CACHE_HOME:-$HOME/.cache}/echo/sqld"
    npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --no-update-notifier \
        sqld@0.24.1-pre.42
    ECHO_TEST_SQLD="$(echo "$prefix"/node_modules/@sqld/*/sqld)"
fi
export ECHO_TEST_SQLD
