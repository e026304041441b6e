#!/usr/bin/env bash
# A real voice (Piper) speaks through echod, and a real Whisper model (under whisper.cpp) writes it
# down again, driven by the official `openai` client. Needs python3, and `whisper-server` or `micromamba`.
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

if ! command -v whisper-server >/dev/null; then
    [ -x "$cache/whisper/bin/whisper-server" ] || micromamba create -y -q -p "$cache/whisper" -c conda-forge whisper.cpp=1.8.3
    PATH="$PATH:$cache/whisper/bin"
fi
use_python voice openai==3.76.1 piper-tts==1.8.0 numpy==2.4.6 safetensors==0.8.0 huggingface_hub==2.8.0

model="$cache/whisper-tiny.bin"
[ -f "$model" ] || python "$here/make_whisper.py" openai/whisper-tiny "$model"
python "$here/voice.py" "$model"
