#!/usr/bin/env bash
# Runs the benchmarks of the service: all of them, or those that are named. Needs Linux and python3.
#   run.sh [gateways] [long_chat] [large_chat] [large_store] [large_file] [libsql]
set -euo pipefail
ECHOD=unused source "$(dirname "$0")/../real/prepare.sh"
cd "$here/../.."

[ $# -gt 0 ] || set -- gateways long_chat large_chat large_store large_file libsql
if [[ " $* " == *" gateways "* ]]; then
    use_python gateways tensorzero==2026.6.0 'litellm[proxy]==1.108.22'
    export GATEWAYS_ENVIRONMENT="$VIRTUAL_ENV"
fi

# A thousand streams take two thousand sockets.
ulimit -n "$(ulimit -Hn)"
for benchmark; do
    (
        # With a libsql server named, every benchmark would keep its database there.
        [ "$benchmark" != libsql ] || source tests/real/sqld.sh
        cargo bench --locked -p echo-tests --bench="$benchmark"
    )
done
