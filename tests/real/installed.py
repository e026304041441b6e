"""An installed echod (ECHOD) at its main job, far from the checkout: the cockpit's page, a turn
with a tool, a `kill -9`, and `echod verify`."""

import os
import re
import subprocess
import tempfile
import urllib.request
from pathlib import Path

from scripted import Engine, scripted_echo, site


def fetch(url):
    with urllib.request.urlopen(url) as answer:
        return answer.read().decode()


with tempfile.TemporaryDirectory() as scratch, site(lambda *_: (200, "text/plain", b"High tide")) as tides:
    folder = Path(scratch)
    with scripted_echo(folder, Engine()) as echo:
        script = re.search(r'<script[^>]* src="(/assets/[^"]+)"', fetch(echo.url))
        assert script and fetch(echo.url + script[1]), "this echod was built without its cockpit"
        assert "High tide" in echo.use("call_api", url=tides, method="GET")
    with scripted_echo(folder, Engine()) as echo:
        assert "High tide" in echo.api("GET", "/api/search?scope=chats&q=tide")["hits"][0]["text"]
    subprocess.run([os.environ["ECHOD"], "verify", "--data-dir", "data"], cwd=folder, check=True)
print("1 passed, 0 failed")
