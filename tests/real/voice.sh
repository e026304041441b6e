#!/usr/bin/env bash
# A real voice (Piper) speaks through echod, and a real Whisper model (under whisper.cpp) writes it
# down again, driven by the official `openai` client. Needs python3, and `whisper-server` or `micromamba`.
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

if ! command -v whisper-server >/dev/null; then
    [ -x "$cache/whisper/bin/whisper-server" ] || micromamba create -y -q -p "$cache/whisper" -c conda-forge whisper.cpp
    PATH="$PATH:$cache/whisper/bin"
fi
use_python voice openai piper-tts numpy safetensors huggingface_hub

model="$cache/whisper-tiny.bin"
[ -f "$model" ] || python "$here/make_whisper.py" openai/whisper-tiny "$model"
python "$here/voice.py" "$model"
