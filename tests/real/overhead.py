"""Time to first text through ECHO and through TensorZero's gateway. Run by overhead.sh.

The engine answers at once. Each target gets the same request in turn, on a kept-alive connection.
ECHO seals every turn on disk; TensorZero stores nothing.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from processes import Service, clean_environment, free_port

KEY = "the-key-of-this-benchmark"
PIECES = ["One piece of the answer, fifty bytes or so of it. "] * 20
ROUNDS = 200


def gemini_event(text, finish=None):
    return {"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": finish}]}


def openai_event(text, finish=None):
    choice = {"index": 0, "delta": {"content": text}, "finish_reason": finish}
    return {"id": "1", "created": 1, "model": "m", "choices": [choice]}


def stream_of(event, finish, *closing):
    payloads = [*(json.dumps(event(piece)) for piece in PIECES), json.dumps(event("", finish)), *closing]
    return "".join(f"data: {payload}\n\n" for payload in payloads).encode()


class Engine(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    streams = {True: stream_of(gemini_event, "STOP"), False: stream_of(openai_event, "stop", "[DONE]")}

    def do_POST(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        stream = self.streams["/models/" in self.path]
        head = f"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ncontent-length: {len(stream)}\r\n\r\n"
        self.wfile.write(head.encode() + stream)

    do_GET = do_POST


def serve_tensorzero(engine_url):
    from tensorzero.tensorzero import _start_http_gateway

    Path("tensorzero.toml").write_text(f"""
        gateway = {{ observability.enabled = false, disable_pseudonymous_usage_analytics = true }}
        [models.m]
        routing = ["only"]
        providers.only = {{ type = "openai", model_name = "m", api_base = "{engine_url}", api_key_location = "none" }}
    """)
    databases = dict.fromkeys(["clickhouse_url", "postgres_url", "valkey_url"])
    gateway = _start_http_gateway(config_file="tensorzero.toml", async_setup=False, **databases)
    Path("tensorzero.url").write_text(gateway.base_url)
    time.sleep(3600)


class Target:
    def __init__(self, service, base_url, model):
        address, _, path = base_url.removeprefix("http://").partition("/")
        self.connection = HTTPConnection("127.0.0.1", int(address.rpartition(":")[2]))
        self.service, self.path, self.model = service, f"/{path.rstrip('/')}/chat/completions", model

    def first_text_ms(self, messages):
        body = json.dumps({"model": self.model, "stream": True, "messages": messages}).encode()
        headers = {"authorization": f"Bearer {KEY}", "content-type": "application/json"}
        began, seen = time.perf_counter(), b""
        self.connection.request("POST", self.path, body, headers)
        response = self.connection.getresponse()
        while b"One piece" not in seen:
            seen += response.read1() or sys.exit(f"no text came: {seen}")
        elapsed = time.perf_counter() - began
        response.read()
        return elapsed * 1000

    def resident_mb(self):
        pages = Path(f"/proc/{self.service.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE") / 2**20


def start_targets(folder, running):
    port, echo_port, script = free_port(), free_port(), [sys.executable, os.path.abspath(__file__)]
    engine_url, echo_url, log = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{echo_port}", folder / "log"
    settings = clean_environment(
        ECHO_LISTEN=f"127.0.0.1:{echo_port}",
        ECHO_DATA_DIR=str(folder / "data"),
        ECHO_API_KEY=KEY,
        ECHO_GEMINI_BASE_URL=engine_url,
        GEMINI_API_KEY="none",
        ECHO_EMBEDDINGS="off",
        ECHO_RATE_LIMIT="off",
    )
    url_file = folder / "tensorzero.url"
    engine = running(Service([*script, "engine", str(port)], engine_url, log))
    echo = running(Service([os.path.abspath(os.environ["ECHOD"])], f"{echo_url}/health", log, settings))
    gateway = running(Service([*script, "tensorzero", f"{engine_url}/v1"], url_file.as_uri(), log))
    return {
        "engine alone": Target(engine, f"{engine_url}/v1", "m"),
        "ECHO": Target(echo, f"{echo_url}/v1", "echo"),
        "TensorZero": Target(gateway, url_file.read_text(), "tensorzero::model_name::m"),
    }


def measure(targets):
    history = []
    for turn in range(49):
        history.append({"role": "user", "content": f"{turn} " + "A kilobyte of text. " * 50})
        targets["ECHO"].first_text_ms(history)
        history.append({"role": "assistant", "content": "".join(PIECES)})
    for label, before in [("a new chat", []), ("turn 50", history)]:
        times = {name: [] for name in targets}
        for number in range(ROUNDS):
            for name, target in targets.items():
                times[name].append(target.first_text_ms([*before, {"role": "user", "content": f"And {number}?"}]))
        medians = {name: statistics.median(values) for name, values in times.items()}
        listed = ", ".join(f"{name} {median:.2f} ms" for name, median in medians.items())
        print(f"{label}: {listed}; ECHO / TensorZero = {medians['ECHO'] / medians['TensorZero']:.2f}")
    print(", ".join(f"{name} {targets[name].resident_mb():.0f} MB" for name in ["ECHO", "TensorZero"]))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["engine", port]:
            ThreadingHTTPServer(("127.0.0.1", int(port)), Engine).serve_forever()
        case ["tensorzero", engine_url]:
            serve_tensorzero(engine_url)
        case _:
            with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
                measure(start_targets(Path(scratch), stack.enter_context))
