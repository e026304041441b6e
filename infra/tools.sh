# Sourced: puts Docker Compose, ShellCheck, ruff and cargo-deny on PATH, from conda-forge if they are not there.
# shellcheck shell=bash

if ! hash docker-compose shellcheck ruff cargo-deny 2>/dev/null; then
    prefix="${XDG_CACHE_HOME:-$HOME/.cache}/echo/infra-tools"
    if [ ! -x "$prefix/bin/ruff" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "Put docker-compose, shellcheck, ruff and cargo-deny on PATH, or install micromamba." >&2
            exit 1
        fi
        micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge \
            docker-compose=5.5.1 shellcheck=0.11.0 ruff=0.16.9 cargo-deny=0.19.0
    fi
    PATH="$PATH:$prefix/bin"
fi
