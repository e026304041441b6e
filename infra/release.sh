#!/usr/bin/env bash
# Builds echo-VERSION-TARGET.tar.gz and its checksum into FOLDER (target/dist), then unpacks it
# elsewhere and tries it. Needs Node, for the cockpit.
#   release.sh [FOLDER]
set -euo pipefail
root="$(cd "$(dirname "$0")/.." && pwd)"
target="${CARGO_TARGET_DIR:-$root/target}"
out="$(realpath -m "${1:-$target/dist}")"
stage="$(mktemp -d)"
trap 'rm -rf "$stage"' EXIT
cd "$root"

cargo build --release --locked
echod="$target/release/echod"
name="echo-$("$echod" --version | cut -d' ' -f2)-$(rustc --print host-tuple)"

mkdir -p "$stage/$name/completions" "$out"
cp -r "$echod" README.md LICENSE docs infra/echod.service "$stage/$name/"
for shell in bash zsh fish; do
    "$echod" completions "$shell" >"$stage/$name/completions/echod.$shell"
done
tar --create --gzip --owner=0 --group=0 --file "$out/$name.tar.gz" --directory "$stage" "$name"
(cd "$out" && sha256sum "$name.tar.gz" >"$name.tar.gz.sha256")

rm -r "${stage:?}/$name"
tar --extract --file "$out/$name.tar.gz" --directory "$stage"
ECHOD="$stage/$name/echod" PYTHONDONTWRITEBYTECODE=1 python3 tests/real/installed.py
echo "$out/$name.tar.gz"
