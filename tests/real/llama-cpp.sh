#!/usr/bin/env bash
# A conversation through echod with a real model under llama.cpp, driven by the official `openai`
# client, with a `kill -9` between two turns. Needs python3, and `llama-server` or `micromamba`.
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

if ! command -v llama-server >/dev/null; then
    [ -x "$cache/llama/bin/llama-server" ] || micromamba create -y -q -p "$cache/llama" -c conda-forge llama.cpp
    PATH="$PATH:$cache/llama/bin"
fi
use_python llama-cpp openai gguf numpy huggingface_hub

model="$cache/SmolLM2-360M-Instruct.gguf"
[ -f "$model" ] || python "$here/make_gguf.py" HuggingFaceTB/SmolLM2-360M-Instruct "$model"
python "$here/llama_cpp.py" "$model"
