"""Starts and stops the programs that a suite needs, on loopback."""

import os
import socket
import subprocess
import time
import urllib.request
from pathlib import Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def clean_environment(**settings):
    """This process's environment without ECHO's settings, so that no real key is used."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ECHO_", "GEMINI_"))}
    return kept | settings


class Service:
    """A program that runs inside a `with` block, once `ready_url` answers."""

    def __init__(self, command, ready_url, log: Path, environment=None, seconds=300):
        self.command, self.ready_url, self.log = command, ready_url, log
        self.environment, self.seconds = environment, seconds

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, cwd=self.log.parent, stdout=log, stderr=log
            )
        deadline = time.monotonic() + self.seconds
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                urllib.request.urlopen(self.ready_url, timeout=5).close()
                return self
            except OSError:
                time.sleep(0.1)
        self.kill()
        raise SystemExit(f"{self.command[0]} did not start:\n{self.log.read_text()[-3000:]}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
