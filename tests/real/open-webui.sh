#!/usr/bin/env bash
# A real Open WebUI, with the settings of infra/compose.yaml, driven in Chromium against echod and a
# scripted Gemini. Needs Python 3.11, Chromium, and `docker-compose` or `micromamba`.
#   open-webui.sh [FOLDER]   keeps the screenshots and the logs there
set -euo pipefail
source "$(dirname "$0")/prepare.sh"
source "$here/../../infra/tools.sh"

version=$(sed -n 's|.*open-webui/open-webui:v\([0-9.]*\).*|\1|p' "$here/../../infra/compose.yaml")
prefix="$cache/open-webui-$version"
if [ ! -e "$prefix/.complete" ]; then
    use_python uv uv==0.14.0
    uv venv --quiet --allow-existing --python python3 "$prefix/venv"
    # Its local models, which these settings never load, would take several gigabytes more.
    for package in accelerate einops faster-whisper opencv-python-headless rapidocr \
        sentence-transformers sentencepiece torch transformers; do
        echo "$package; sys_platform == 'never'"
    done >"$prefix/overrides.txt"
    uv pip install --quiet --system-certs --python "$prefix/venv/bin/python" \
        --override "$prefix/overrides.txt" "open-webui==$version" playwright==1.66.1
    touch "$prefix/.complete"
fi
PATH="$prefix/venv/bin:$PATH" python "$here/open_webui/run.py" "$@"
