#!/usr/bin/env bash
# A conversation through echod with a real model under llama.cpp, driven by the official `openai`
# client, with a `kill -9` between two turns. Needs python3, and `llama-server` or `micromamba`.
#   llama-cpp.sh week [STEP...]   a week's work instead, with a larger model (5 GB) and n8n (3 GB)
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

if ! command -v llama-server >/dev/null; then
    [ -x "$cache/llama/bin/llama-server" ] || micromamba create -y -q -p "$cache/llama" -c conda-forge llama.cpp=9222
    PATH="$PATH:$cache/llama/bin"
fi
use_python llama-cpp openai==3.76.1 gguf==0.19.0 numpy==2.4.6 huggingface_hub==2.8.0

if [ "${1:-}" = week ]; then
    model="$cache/SmolLM2-1.7B-Instruct-Q8_0.gguf"
    if [ ! -f "$model" ]; then
        python "$here/make_gguf.py" HuggingFaceTB/SmolLM2-1.7B-Instruct "$model.f16"
        llama-quantize "$model.f16" "$model.part" Q8_0 >/dev/null
        mv "$model.part" "$model" && rm "$model.f16"
    fi
    [[ $# -gt 1 && " $* " != *" daemon "* ]] || "$here/install-n8n.sh" "$cache/n8n"
    exec python "$here/llama_week.py" "$model" "$cache/n8n" "${@:2}"
fi

model="$cache/SmolLM2-360M-Instruct.gguf"
[ -f "$model" ] || python "$here/make_gguf.py" HuggingFaceTB/SmolLM2-360M-Instruct "$model"
python "$here/llama_cpp.py" "$model"
