#!/usr/bin/env bash
# `cargo install --git` from this repository's last commit, then the program at its main job.
#   install.sh [OPTION...]   options of `cargo install`, such as --debug
set -euo pipefail
ECHOD=unused source "$(dirname "$0")/prepare.sh"

prefix="$(mktemp -d)"
trap 'rm -rf "$prefix"' EXIT
repository="$(git -C "$here" rev-parse --path-format=absolute --git-common-dir)"
commit="$(git -C "$here" rev-parse HEAD)"

cd "$prefix"
cargo install --locked --git "file://$repository" --rev "$commit" --root "$prefix" "$@" echod
ECHOD="$prefix/bin/echod" python3 "$here/installed.py"
