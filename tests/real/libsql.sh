#!/usr/bin/env bash
# The store's tests and the end-to-end suite, with each test's database on a libsql server of its own.
set -euo pipefail
cd "$(dirname "$0")/../.."

source tests/real/sqld.sh

cargo test --workspace --locked --test store --test e2e -- --ignored on_a_server
cargo test --workspace --locked --test store --test e2e
