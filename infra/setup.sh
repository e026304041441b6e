#!/usr/bin/env bash
# Adds a service to the compose project. Its secrets go in secrets/PROFILE.env, and ECHO's side of
# them in .env. A second run for the same profile is refused.
#   setup.sh qdrant | libsql | open-webui | searxng | speech | n8n
#   setup.sh waf EMAIL ECHO_HOST [OPEN_WEBUI_HOST]
#   setup.sh n8n-key     once n8n runs
set -euo pipefail
cd "$(dirname "$0")"
umask 077

fail() {
    echo "$*" >&2
    exit 1
}

secret() { openssl rand -hex 24; }
base64_url() { openssl base64 -A | tr '+/' '-_' | tr -d =; }
value_in() { sed -n "s/^$2=//p" "$1"; }

# Sets NAME=VALUE in .env, for each argument.
tell_echo() {
    local line
    for line in "$@"; do
        { grep -v "^${line%%=*}=" .env || true; } >.env.new
        echo "$line" >>.env.new
        mv .env.new .env
    done
}

# Each of these prints the service's own variables.

qdrant() {
    local key
    key=$(secret)
    tell_echo ECHO_QDRANT_URL=http://qdrant:6334 "ECHO_QDRANT_API_KEY=$key"
    echo "QDRANT__SERVICE__API_KEY=$key"
}

# The server gets a public key. The private one signs one token, and is forgotten.
libsql() {
    local claims signature
    claims="$(printf '{"alg":"EdDSA","typ":"JWT"}' | base64_url).$(printf '{"a":"rw"}' | base64_url)"
    openssl genpkey -algorithm ed25519 -out "$scratch/key" || fail "This needs OpenSSL 3."
    printf %s "$claims" >"$scratch/claims"
    signature=$(openssl pkeyutl -sign -rawin -inkey "$scratch/key" -in "$scratch/claims" | base64_url)
    tell_echo ECHO_LIBSQL_URL=http://libsql:8080 "ECHO_LIBSQL_TOKEN=$claims.$signature"
    echo "SQLD_AUTH_JWT_KEY=$(openssl pkey -in "$scratch/key" -pubout -outform DER | tail -c 32 | base64_url)"
    echo "A store that exists moves by backup and restore: see docs/deployment.md." >&2
}

open-webui() {
    local key signing use
    key=$(secret) signing=$(secret)
    tell_echo "ECHO_FRONTEND_KEY=$key" "ECHO_FRONTEND_JWT_SECRET=$signing"
    echo "WEBUI_ADMIN_EMAIL=admin@localhost"
    echo "WEBUI_ADMIN_PASSWORD=$(secret)"
    echo "WEBUI_SECRET_KEY=$(secret)"
    echo "FORWARD_USER_INFO_HEADER_JWT_SECRET=$signing"
    for use in OPENAI EXTERNAL_DOCUMENT_LOADER RAG_OPENAI AUDIO_STT_OPENAI AUDIO_TTS_OPENAI; do
        echo "${use}_API_KEY=$key"
    done
    echo "Open WebUI's administrator and password are in secrets/open-webui.env." >&2
}

searxng() {
    tell_echo ECHO_SEARXNG_URL=http://searxng:8080
    echo "SEARXNG_SECRET=$(secret)"
}

speech() {
    local key
    key=$(secret)
    tell_echo ECHO_SPEECH_BASE_URL=http://speech:8000/v1 "ECHO_SPEECH_API_KEY=$key" \
        ECHO_TRANSCRIPTION_MODEL=Systran/faster-whisper-small \
        ECHO_SPEECH_MODEL=speaches-ai/Kokoro-82M-v1.0-ONNX ECHO_SPEECH_VOICE=af_heart
    echo "API_KEY=$key"
}

n8n() {
    tell_echo ECHO_N8N_CALLBACK_URL=http://echo:8700
    echo "N8N_ENCRYPTION_KEY=$(secret)"
    echo "OWNER_EMAIL=owner@echo.example"
    # n8n wants a capital letter and a digit.
    echo "OWNER_PASSWORD=E1$(secret)"
    echo "Then run \`$0 n8n-key\`, which starts n8n and connects ECHO to it." >&2
}

waf() {
    [ $# -ge 2 ] || fail "usage: $0 waf EMAIL ECHO_HOST [OPEN_WEBUI_HOST]"
    local host
    for host in "${@:2}"; do
        [[ $host =~ ^[a-z0-9.-]+$ ]] || fail "$host is not a host name such as echo.example.org."
    done
    tell_echo "ECHO_PUBLIC_URL=https://$2" ECHO_CLIENT_ADDRESS_HEADER=X-Forwarded-For
    echo "EMAIL_LETS_ENCRYPT=$1"
    echo "SERVER_NAME=${*:2}"
    if [ -n "${3:-}" ]; then
        tell_echo "OPEN_WEBUI_URL=https://$3"
        echo "${3}_REVERSE_PROXY_HOST=http://open-webui:8080"
    fi
}

add() {
    local profile=$1 profiles
    [ ! -e "secrets/$profile.env" ] || fail "$profile is set up already. Delete secrets/$profile.env to start again."
    "$@" >"$scratch/variables"
    mkdir -p secrets
    mv "$scratch/variables" "secrets/$profile.env"
    profiles=$(value_in .env COMPOSE_PROFILES)
    [[ ,$profiles, == *,$profile,* ]] || tell_echo "COMPOSE_PROFILES=${profiles:+$profiles,}$profile"
    echo "$profile is set up. \`docker compose up -d\` applies it."
}

connect_n8n() {
    local key
    [ -e secrets/n8n.env ] || fail "Run \`$0 n8n\` first."
    docker compose up --detach --wait n8n
    key=$(docker compose exec -T n8n node --input-type=module <n8n-key.mjs)
    tell_echo ECHO_N8N_URL=http://n8n:5678 "ECHO_N8N_API_KEY=$key"
    echo "ECHO has a key of n8n. \`docker compose up -d\` applies it."
}

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
touch .env
case "${1:-}" in
qdrant | libsql | open-webui | searxng | speech | n8n | waf) add "$@" ;;
n8n-key) connect_n8n ;;
*) fail "$(sed -n 's/^#   /usage: /p' "${0##*/}")" ;;
esac
