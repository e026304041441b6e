#!/usr/bin/env bash
# The soak, on a small disk of its own that it can fill. Needs Linux, with user namespaces.
#   run.sh [USERS [FAULTS [SEED]]]   50 users and 2,000 faults by default
set -euo pipefail
cd "$(dirname "$0")/../.."

export ECHO_SOAK_USERS="${1:-50}" ECHO_SOAK_FAULTS="${2:-2000}" ECHO_TEST_SEED="${3:-1}"
ECHO_SOAK_DISK="$(mktemp -d)"
export ECHO_SOAK_DISK
trap 'rmdir "$ECHO_SOAK_DISK"' EXIT

cargo test --workspace --locked --test soak --no-run
unshare --map-root-user --mount sh -ec '
    mount -t tmpfs -o size=1g soak "$ECHO_SOAK_DISK"
    cargo test --workspace --locked --test soak -- --ignored --nocapture'
