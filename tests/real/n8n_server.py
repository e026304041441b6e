"""A real n8n on loopback, with all that would contact its makers switched off."""

import contextlib
import os
import secrets
import time
import urllib.error
from pathlib import Path

from processes import Service, clean_environment, free_port
from scripted import request

SWITCHED_OFF = [
    "DIAGNOSTICS",
    "VERSION_NOTIFICATIONS",
    "VERSION_NOTIFICATIONS_WHATS_NEW",
    "TEMPLATES",
    "DYNAMIC_BANNERS",
    "LICENSE_AUTO_RENEW",
    "COMMUNITY_PACKAGES",
]


@contextlib.contextmanager
def n8n_server(install: Path, folder: Path):
    """Yields its address and an API key."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    environment = clean_environment(
        PATH=f"{install}/node/bin:{os.environ['PATH']}",
        N8N_USER_FOLDER=str(folder),
        N8N_PORT=str(port),
        N8N_RUNNERS_BROKER_PORT=str(free_port()),
        N8N_LISTEN_ADDRESS="127.0.0.1",
        N8N_DISABLED_MODULES="mcp-registry,community-packages,instance-ai",
        N8N_SECURE_COOKIE="false",
        **{f"N8N_{name}_ENABLED": "false" for name in SWITCHED_OFF},
    )
    command = [install / "node_modules/.bin/n8n", "start"]
    with Service(command, f"{url}/healthz/readiness", folder / "n8n.log", environment, seconds=900):
        yield url, api_key(url)


def api_key(url):
    owner = {"email": "owner@example.org", "firstName": "Test", "lastName": "Owner"}
    for _ in range(300):
        # n8n says that it is ready a moment before its routes are.
        with contextlib.suppress(urllib.error.HTTPError, ValueError):
            _, headers = request("POST", f"{url}/rest/owner/setup", owner | {"password": "A1" + secrets.token_hex(8)})
            if "set-cookie" in headers:
                break
        time.sleep(1)
    cookie = {"cookie": headers["set-cookie"].split(";")[0]}
    scopes = request("GET", f"{url}/rest/api-keys/scopes", headers=cookie)[0]["data"]
    made, _ = request("POST", f"{url}/rest/api-keys", {"label": "ECHO", "scopes": scopes, "expiresAt": None}, cookie)
    return made["data"]["rawApiKey"]
