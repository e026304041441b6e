"""Starts echod and Open WebUI as the compose file would, and runs the scenario. Run by open-webui.sh."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from playwright.sync_api import sync_playwright
from processes import Service, free_port
from scenario import Scenario
from stand_ins import Gemini, Site

ROOT = Path(__file__).parents[3]
QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


def compose_environments(folder, addresses):
    """The variables of each service, as Compose gives them after `setup.sh open-webui`. Only the
    addresses differ, since there is no Docker network here."""
    for name in ("compose.yaml", "setup.sh"):
        shutil.copy(ROOT / "infra" / name, folder)
    bare = {"PATH": os.environ["PATH"]}
    subprocess.run(["./setup.sh", "open-webui"], cwd=folder, env=bare, check=True, capture_output=True)
    config = subprocess.check_output(["docker-compose", "config", "--format", "json"], cwd=folder, env=bare, text=True)
    for in_compose, here in addresses.items():
        config = config.replace(in_compose, here)
    services = json.loads(config)["services"]
    return (bare | {"HOME": str(folder)} | services[name]["environment"] for name in ("echo", "open-webui"))


def main(folder, kept):
    gemini, site = Gemini(), Site()
    echo_port, webui_port = free_port(), free_port()
    echo_url, webui_url = f"http://127.0.0.1:{echo_port}", f"http://127.0.0.1:{webui_port}"
    addresses = {"http://echo:8700": echo_url, "http://127.0.0.1:8700": echo_url, "http://127.0.0.1:3000": webui_url}
    of_echo, of_webui = compose_environments(folder, addresses)
    of_echo |= {
        "ECHO_LISTEN": f"127.0.0.1:{echo_port}",
        "ECHO_DATA_DIR": str(folder / "data"),
        "ECHO_BACKUP_DIR": str(folder / "backups"),
        "ECHO_GEMINI_BASE_URL": gemini.url,
        "GEMINI_API_KEY": "the-key-of-the-stand-in",
        "ECHO_HTTP_ALLOW": site.url.removeprefix("http://"),
        "ECHO_EMBEDDINGS": "off",
    }
    of_webui["DATA_DIR"] = str(folder)
    echod = os.path.abspath(os.environ["ECHOD"])
    webui = ["open-webui", "serve", "--host", "127.0.0.1", "--port", str(webui_port)]
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or sys.exit("Install Chromium, or set CHROMIUM.")
    with (
        Service([echod], f"{echo_url}/health", kept / "echod.log", of_echo),
        Service(webui, f"{webui_url}/health", kept / "open-webui.log", of_webui, seconds=600),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)
        administrator = of_webui["WEBUI_ADMIN_EMAIL"], of_webui["WEBUI_ADMIN_PASSWORD"]
        Scenario(browser, webui_url, echo_url, administrator, gemini, site, kept).run()
        subprocess.run([echod, "verify"], env=of_echo, cwd=folder, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()
        kept.mkdir(parents=True, exist_ok=True)
        main(Path(scratch), kept)
