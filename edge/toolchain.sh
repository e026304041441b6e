# Sourced by the edges' scripts: finds a Rust for WebAssembly, and installs nothing in the clone.

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
cache="${XDG_CACHE_HOME:-$HOME/.cache}/echo"

fail() {
    echo "$*" >&2
    exit 1
}

# Whether the Rust on PATH has the standard library of target $1, once rustup has been asked for it.
has_target() {
    [ -d "$(rustc --print target-libdir --target "$1" 2>/dev/null)" ] ||
        rustup target add "$1" 2>/dev/null
}

# Puts conda-forge's Rust first on PATH. It has wasm32-unknown-unknown and the library's source.
use_conda_rust() {
    local version=1.96.0
    local prefix="$cache/rust-$version"
    if [ ! -e "$prefix/.complete" ]; then
        command -v micromamba >/dev/null ||
            fail "Cannot add a WebAssembly target. Install rustup (https://rustup.rs) or micromamba."
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge \
            "rust=$version" "rust-src=$version" "rust-std-wasm32-unknown-unknown=$version"
        touch "$prefix/.complete"
    fi
    # Unless PATH names it, Cargo looks in its own folder first, and finds the clippy of rustup.
    export PATH="$prefix/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
}
