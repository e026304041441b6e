#!/usr/bin/env bash
# Builds the Spin component into edge/spin/build/edge.wasm.
#   build.sh wasi   builds wasi.wasm instead, for any WASI host: its settings are its environment
#   build.sh lint   runs clippy
set -euo pipefail
source "$(dirname "$0")/../toolchain.sh"
cd "$root"
export CARGO_TARGET_DIR="$cache/wasm-target"

target=wasm32-wasip2
options=(--locked -p echo-spin --target $target)

if ! has_target $target; then
    # conda-forge has no standard library for this target, so it is built from its source.
    use_conda_rust
    export RUSTC_BOOTSTRAP=1
    options+=(-Zbuild-std=std,panic_abort)
    libc="${WASI_LIBC_DIR:-/usr/lib/wasm32-wasi}"
    export CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS="-L native=$libc -C link-self-contained=no"
    [ "${1:-}" = lint ] || [ -e "$libc/libc.a" ] ||
        fail "WASI's C library is missing. Run \`apt-get install wasi-libc\`, or set WASI_LIBC_DIR."
fi

case "${1:-edge}" in
lint)
    cargo clippy "${options[@]}" -- -D warnings
    cargo clippy "${options[@]}" --no-default-features -- -D warnings
    exit
    ;;
wasi) options+=(--no-default-features) ;;
edge) ;;
*) fail "usage: build.sh [wasi|lint]" ;;
esac

cargo build "${options[@]}" --profile edge
mkdir -p edge/spin/build
cp "$CARGO_TARGET_DIR/$target/edge/echo_spin.wasm" "edge/spin/build/${1:-edge}.wasm"
