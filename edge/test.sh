#!/usr/bin/env bash
# Builds an edge, installs its runtime in the cache, and runs it in front of a real echod.
#   test.sh worker   the conformance suite, in workerd
#   test.sh spin     the conformance suite, in wasmtime
#   test.sh bench    the Worker against a bare pass-through Worker, in workerd
set -euo pipefail
source "$(dirname "$0")/toolchain.sh"
cd "$root"

prepare_worker() {
    local version=1.20261211.1
    local prefix="$cache/workerd-$version"
    if [ -z "${WORKERD:-}" ] && [ ! -e "$prefix/.complete" ]; then
        command -v npm >/dev/null || fail "workerd comes from npm. Install Node.js, or set WORKERD."
        npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --no-update-notifier \
            "workerd@$version"
        touch "$prefix/.complete"
    fi
    export WORKERD="${WORKERD:-$(echo "$prefix"/node_modules/@cloudflare/workerd-*/bin/workerd)}"
    edge/worker/build.sh
}

prepare_spin() {
    local version=48.0.8
    local prefix="$cache/wasmtime-$version"
    export WASMTIME="${WASMTIME:-$(command -v wasmtime || echo "$prefix/bin/wasmtime")}"
    if [ ! -x "$WASMTIME" ]; then
        CARGO_PROFILE_DEV_DEBUG=false cargo install "wasmtime-cli@$version" --root "$prefix" \
            --debug --no-default-features \
            --features serve,run,compile,cranelift,parallel-compilation,component-model-async
    fi
    edge/spin/build.sh wasi
    # Once, and not again for each case.
    "$WASMTIME" compile edge/spin/build/wasi.wasm -o edge/spin/build/wasi.cwasm
}

case "${1:-}" in
worker | spin)
    "prepare_$1"
    cargo test --workspace --locked --test conformance -- --ignored "$1::"
    ;;
bench)
    prepare_worker
    cargo test --workspace --locked --bench edge_overhead
    ;;
*) fail "usage: test.sh worker|spin|bench" ;;
esac
