# Sourced by the suites that run against real programs. They install into a cache outside the clone.

here="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
cache="${XDG_CACHE_HOME:-$HOME/.cache}/echo"
mkdir -p "$cache"
export HF_HUB_DISABLE_TELEMETRY=1 DO_NOT_TRACK=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONDONTWRITEBYTECODE=1

if [ -z "${ECHOD:-}" ]; then
    cargo build --release --manifest-path "$here/../../Cargo.toml"
    ECHOD="${CARGO_TARGET_DIR:-$here/../../target}/release/echod"
fi
export ECHOD

# use_python NAME PACKAGE...: enters the virtual environment NAME, with these packages in it.
use_python() {
    local environment="$cache/python-$1"
    shift
    [ -d "$environment" ] || python3 -m venv "$environment"
    source "$environment/bin/activate"
    pip install --quiet "$@"
}
