# SearXNG for ECHO alone: it answers in JSON, and is not published.
use_default_settings: true
general:
  enable_metrics: false
server:
  limiter: false
  public_instance: false
search:
  formats: [html, json]
