#!/usr/bin/env bash
# The soak, on a small disk of its own that it can fill. Needs Linux, with user namespaces.
#   run.sh [USERS [KILLS [SEED]]]   50 users and 200 kills by default
set -euo pipefail
cd "$(dirname "$0")/../.."

export ECHO_SOAK_USERS="${1:-50}" ECHO_SOAK_KILLS="${2:-200}" ECHO_TEST_SEED="${3:-1}"
ECHO_SOAK_DISK="$(mktemp -d)"
export ECHO_SOAK_DISK
trap 'rmdir "$ECHO_SOAK_DISK"' EXIT

cargo test --workspace --locked --test soak --no-run
unshare --map-root-user --mount sh -ec '
    mount -t tmpfs -o size=1g soak "$ECHO_SOAK_DISK"
    cargo test --workspace --locked --test soak -- --ignored --nocapture'
