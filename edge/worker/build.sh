#!/usr/bin/env bash
# Builds the Worker into edge/worker/build, and checks its size.
#   build.sh lint   runs clippy instead
set -euo pipefail
source "$(dirname "$0")/../toolchain.sh"
cd "$root"
export CARGO_TARGET_DIR="$cache/wasm-target"

target=wasm32-unknown-unknown
out=edge/worker/build
most_bytes=1000000

has_target $target || use_conda_rust

if [ "${1:-}" = lint ]; then
    cargo clippy --locked -p echo-worker --target $target -- -D warnings
    cargo clippy --locked -p echo-worker --features bindgen -- -D warnings
    exit
fi

cargo build --locked -p echo-worker --target $target --profile edge
rm -rf $out
cargo run --locked -p echo-worker --features bindgen -- \
    "$CARGO_TARGET_DIR/$target/edge/echo_worker.wasm" $out
cp edge/worker/index.js $out

bytes=$(($(find $out -type f -exec cat {} + | gzip | wc -c)))
echo "The Worker is $bytes bytes compressed."
[ $bytes -lt $most_bytes ] || fail "That is over $most_bytes. Look for a new dependency of edge/core."
