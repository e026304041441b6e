"""Schemathesis against a real echod. Run by schemathesis.sh."""

import subprocess
import sys
import tempfile
from pathlib import Path

from scripted import KEY, Engine, scripted_echo

CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance,ignored_auth"
# The stream never ends. The others would have ECHO look up, or call, an address that is made up.
LEFT_OUT = r"^/api/(activity|push|engine|mcp/.*|google/.*|credentials/gemini)$|^/hooks/"

with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    with scripted_echo(folder, Engine(), ECHO_DAILY_CAP_USD="off") as echo:
        command = ["schemathesis", "run", f"{echo.url}/api/openapi.json", "--seed", "1", "--checks", CHECKS]
        command += ["--header", f"Authorization: Bearer {KEY}", "--exclude-path-regex", LEFT_OUT]
        command += ["--max-examples", sys.argv[1], "--phases", "coverage,fuzzing", "--continue-on-failure"]
        status = subprocess.run(command, cwd=folder).returncode
        echo.api("GET", "/health")
    assert "panicked" not in (folder / "echod.log").read_text()
sys.exit(status)
