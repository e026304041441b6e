# Sourced: puts Docker Compose and ShellCheck on PATH, from conda-forge if they are not there.
# shellcheck shell=bash

if ! command -v docker-compose >/dev/null || ! command -v shellcheck >/dev/null; then
    prefix="${XDG_CACHE_HOME:-$HOME/.cache}/echo/infra-tools"
    if [ ! -x "$prefix/bin/shellcheck" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "Put docker-compose and shellcheck on PATH, or install micromamba." >&2
            exit 1
        fi
        micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge \
            docker-compose=5.5.1 shellcheck=0.11.0
    fi
    PATH="$PATH:$prefix/bin"
fi
