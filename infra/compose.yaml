# `docker compose up -d` runs ECHO alone. `./setup.sh PROFILE` adds a service: it makes the secrets,
# tells ECHO where the service is, and switches the profile on. See docs/deployment.md.
name: echo

x-common: &common
  restart: unless-stopped
  logging:
    driver: local

services:
  echo:
    <<: *common
    build:
      context: ..
      dockerfile: infra/Dockerfile
    ports:
      - 127.0.0.1:8700:8700
    # Any setting of ECHO goes in this file.
    env_file:
      - path: .env
        required: false
    environment:
      ECHO_BACKUP_DIR: /backups
      ECHO_PUBLIC_URL: ${ECHO_PUBLIC_URL:-http://127.0.0.1:8700}
    volumes:
      - data:/data
      - keys:/keys
      - backups:/backups
    networks: [front, back, workflows]
    depends_on:
      libsql:
        condition: service_started
        required: false
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges=true
      # For bubblewrap and Chromium's own sandbox. Docker's defaults forbid a user namespace, a
      # mount in it, and a new /proc. Without these three, ECHO runs but cannot execute code.
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    pids_limit: 4096
    shm_size: 512m

  qdrant:
    <<: *common
    profiles: [qdrant]
    image: qdrant/qdrant:v1.20.2
    env_file: secrets/qdrant.env
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - qdrant:/qdrant/storage
    networks: [back]

  libsql:
    <<: *common
    profiles: [libsql]
    image: ghcr.io/tursodatabase/libsql-server:v0.24.32
    env_file: secrets/libsql.env
    environment:
      # No replica reads from it, so it opens no port for one.
      SQLD_NODE: standalone
    volumes:
      - libsql:/var/lib/sqld
    networks: [back]

  open-webui:
    <<: *common
    profiles: [open-webui]
    image: ghcr.io/open-webui/open-webui:v0.12.4-slim
    ports:
      - 127.0.0.1:3000:8080
    env_file: secrets/open-webui.env
    environment:
      # Otherwise what it stored at its first start would win over this file.
      ENABLE_PERSISTENT_CONFIG: "false"
      WEBUI_URL: ${OPEN_WEBUI_URL:-http://127.0.0.1:3000}
      CORS_ALLOW_ORIGIN: ${OPEN_WEBUI_URL:-http://127.0.0.1:3000};http://localhost:3000
      ENABLE_SIGNUP: "false"

      # ECHO is its one model. It is told who asks, in which chat, where and when.
      OPENAI_API_BASE_URL: &echo-v1 http://echo:8700/v1
      OPENAI_API_CONFIGS: '{"0":{"enable":true,"headers":{"X-Echo-Task":"{{TASK}}","X-Echo-Msg":"{{MESSAGE_ID}}"}}}'
      DEFAULT_INTERFACE_SETTINGS: '{"system":"<echo_env tz=\"{{CURRENT_TIMEZONE}}\" lang=\"{{USER_LANGUAGE}}\" loc=\"{{USER_LOCATION}}\"/>"}'
      DEFAULT_MODELS: echo
      BYPASS_MODEL_ACCESS_CONTROL: "true"
      ENABLE_FORWARD_USER_INFO_HEADERS: "true"
      ENABLE_EVALUATION_ARENA_MODELS: "false"
      ENABLE_OLLAMA_API: "false"
      # With no address at all, it probes for Ollama.
      OLLAMA_BASE_URL: http://echo:8700/ollama

      # ECHO reads attachments, transcribes, remembers and runs code by itself.
      CONTENT_EXTRACTION_ENGINE: external
      EXTERNAL_DOCUMENT_LOADER_URL: http://echo:8700/owui
      EXTERNAL_DOCUMENT_LOADER_HEADERS: '{"X-Echo-File-Id":"{{FILE_ID}}","X-Echo-File-Name":"{{FILE_NAME}}"}'
      BYPASS_EMBEDDING_AND_RETRIEVAL: "true"
      ENABLE_RETRIEVAL_QUERY_GENERATION: "false"
      ENABLE_MEMORIES: "false"
      ENABLE_CODE_INTERPRETER: "false"
      RAG_EMBEDDING_ENGINE: openai
      AUDIO_STT_ENGINE: openai
      AUDIO_STT_MODEL: whisper-1

      # Each of these would otherwise be OpenAI's.
      RAG_OPENAI_API_BASE_URL: *echo-v1
      AUDIO_STT_OPENAI_API_BASE_URL: *echo-v1
      AUDIO_TTS_OPENAI_API_BASE_URL: *echo-v1
      AUDIO_REALTIME_OPENAI_API_BASE_URL: *echo-v1
      IMAGES_OPENAI_API_BASE_URL: *echo-v1
      IMAGES_EDIT_OPENAI_API_BASE_URL: *echo-v1

      OFFLINE_MODE: "true"
      ENABLE_VERSION_UPDATE_CHECK: "false"
      ENABLE_COMMUNITY_SHARING: "false"
      ENABLE_OTEL: "false"
      ANONYMIZED_TELEMETRY: "false"
      DO_NOT_TRACK: "true"
      SCARF_NO_ANALYTICS: "true"
    volumes:
      - open-webui:/app/backend/data
    networks: [front]
    depends_on:
      echo:
        condition: service_healthy

  searxng:
    <<: *common
    profiles: [searxng]
    image: searxng/searxng:2026.11.21-c6ee3e9fd
    env_file: secrets/searxng.env
    volumes:
      - ./searxng.yml:/etc/searxng/settings.yml:ro
    networks: [front]

  n8n:
    <<: *common
    profiles: [n8n]
    image: n8nio/n8n:2.41.6
    env_file: secrets/n8n.env
    environment:
      N8N_SECURE_COOKIE: "false"
      N8N_BLOCK_ENV_ACCESS_IN_NODE: "true"
      N8N_DISABLED_MODULES: mcp-registry,community-packages,instance-ai
      N8N_COMMUNITY_PACKAGES_ENABLED: "false"
      N8N_DIAGNOSTICS_ENABLED: "false"
      N8N_DYNAMIC_BANNERS_ENABLED: "false"
      N8N_LICENSE_AUTO_RENEW_ENABLED: "false"
      N8N_TEMPLATES_ENABLED: "false"
      N8N_VERSION_NOTIFICATIONS_ENABLED: "false"
      N8N_VERSION_NOTIFICATIONS_WHATS_NEW_ENABLED: "false"
    healthcheck:
      test: [CMD, wget, -q, --spider, http://127.0.0.1:5678/healthz/readiness]
      interval: 10s
      start_period: 2m
    volumes:
      - n8n:/home/node/.n8n
    networks: [workflows]

  speech:
    <<: *common
    profiles: [speech]
    image: ghcr.io/speaches-ai/speaches:0.9.0-rc.3-cpu
    env_file: secrets/speech.env
    environment:
      PRELOAD_MODELS: '["Systran/faster-whisper-small","speaches-ai/Kokoro-82M-v1.0-ONNX"]'
      WHISPER__COMPUTE_TYPE: int8
      # Its default, debug, may log what was said.
      LOG_LEVEL: warning
      ENABLE_UI: "false"
      DO_NOT_TRACK: "1"
      GRADIO_ANALYTICS_ENABLED: "False"
      HF_HUB_DISABLE_TELEMETRY: "1"
    volumes:
      - speech:/home/ubuntu/.cache/huggingface/hub
    networks: [front]

  waf:
    <<: *common
    profiles: [waf]
    image: bunkerity/bunkerweb-all-in-one:1.6.17
    ports:
      - 80:8080
      - 443:8443
    # The host names.
    env_file: secrets/waf.env
    environment:
      SERVICE_UI: "no"
      MULTISITE: "yes"
      DISABLE_DEFAULT_SERVER: "yes"
      AUTO_LETS_ENCRYPT: "yes"
      SERVE_FILES: "no"

      USE_REVERSE_PROXY: "yes"
      REVERSE_PROXY_URL: /
      REVERSE_PROXY_HOST: http://echo:8700
      REVERSE_PROXY_WS: "yes"
      # Answers and uploads stream, and errors keep ECHO's own words.
      REVERSE_PROXY_BUFFERING: "no"
      REVERSE_PROXY_REQUEST_BUFFERING: "no"
      REVERSE_PROXY_READ_TIMEOUT: 30m
      REVERSE_PROXY_INTERCEPT_ERRORS: "no"
      ALLOWED_METHODS: GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS
      MAX_CLIENT_SIZE: 520m
      COOKIE_FLAGS: ""
      PERMISSIONS_POLICY: microphone=(self), camera=(self), geolocation=(self)

      # A page loads a hundred files at once, and each tab holds a connection.
      LIMIT_REQ_RATE: 100r/s
      LIMIT_CONN_MAX_HTTP1: "200"
      BAD_BEHAVIOR_THRESHOLD: "60"
      BAD_BEHAVIOR_BAN_TIME: "900"
      # People talk of SQL, scripts and file names. On the routes that carry their words, the rules
      # still read the headers and the address, but no body, search, file name or answer.
      CUSTOM_CONF_MODSEC_CRS_echo: >-
        SecRule REQUEST_FILENAME "@rx ^/(?:v1|api|mcp|hooks|owui|edge|ws)(?:/|$$)"
        "id:10001,phase:1,pass,nolog,t:none,t:normalizePath,ctl:requestBodyAccess=Off,ctl:ruleRemoveTargetByTag=OWASP_CRS;ARGS:q,ctl:ruleRemoveTargetByTag=OWASP_CRS;ARGS:text,ctl:ruleRemoveById=920420,ctl:ruleRemoveById=920440,ctl:ruleRemoveById=920450,ctl:ruleRemoveById=930130,ctl:ruleRemoveById=950000-958999"

      SEND_ANONYMOUS_REPORT: "no"
      # Both would tell others the addresses of visitors.
      USE_BUNKERNET: "no"
      USE_DNSBL: "no"
    volumes:
      - waf:/data
    networks: [front]
    depends_on: [echo]

networks:
  front:
  # The databases reach nothing, and only ECHO reaches them.
  back:
    internal: true
  # Users write workflows, so n8n sees no service but ECHO.
  workflows:

volumes:
  data:
  keys:
  backups:
  qdrant:
  libsql:
  open-webui:
  n8n:
  speech:
  waf:
