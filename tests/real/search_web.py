"""search_web between a scripted model and a real searx. Run by searx.sh."""

import json
import os
import subprocess
import tempfile
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

from processes import Service, clean_environment, free_port

KEY = "the-key-of-this-search"
PAGES = [
    {"url": "https://tides.test/brest", "title": "Marées à Brest", "text": "Pleine mer à 6 h 12."},
    {"url": "https://tides.test/roscoff", "title": "Marées à Roscoff", "text": "Pleine mer à 7 h 05."},
]
queries, results = [], []


class Mocks(BaseHTTPRequestHandler):
    """A GET is searx's engine. A POST is the model, which searches for what the user wrote."""

    def do_GET(self):
        url = urlparse(self.path)
        if url.path != "/engine":
            return self.reply(200, json.dumps({"data": [{"id": "scripted"}]}))
        queries.append(parse_qs(url.query)["q"][0])
        self.reply(500 if queries[-1] == "broken" else 200, json.dumps({"pages": PAGES}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        last, message = request["messages"][-1], {"content": "À 7 h 05 [2]."}
        if not request.get("stream"):
            return self.reply(200, json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}))
        if last["role"] == "tool":
            results.append(last["content"])
        else:
            query = json.dumps(last["content"], ensure_ascii=False).split("«")[1].split("»")[0]
            function = {"name": "search_web", "arguments": json.dumps({"query": query})}
            message = {"tool_calls": [{"index": 0, "id": "a", "type": "function", "function": function}]}
        chunk = {"choices": [{"delta": message, "finish_reason": "stop"}]}
        self.reply(200, f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n")

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def searx_settings(port, mocks):
    """JSON is YAML. Nothing comes from the default settings, so no other engine exists."""
    return {
        "general": {"debug": False, "instance_name": "test"},
        "search": {"safe_search": 0, "autocomplete": "", "default_lang": "", "ban_time_on_fail": 0,
                   "max_ban_time_on_fail": 0},
        "server": {"port": port, "bind_address": "127.0.0.1", "secret_key": KEY, "base_url": False,
                   "image_proxy": False, "http_protocol_version": "1.0"},
        "ui": {"static_path": "/usr/share/python3-searx/static", "default_theme": "oscar",
               "templates_path": "/usr/share/python3-searx/templates", "default_locale": ""},
        "outgoing": {"request_timeout": 20},
        "engines": [{"name": "mock", "engine": "json_engine", "shortcut": "m", "categories": "general",
                     "enable_http": True, "search_url": mocks + "/engine?q={query}", "results_query": "pages",
                     "url_query": "url", "title_query": "title", "content_query": "text"}],
        "locales": {"en": "English"},
        "doi_resolvers": {"none": "https://doi.test/"},
        "default_doi_resolver": "none",
    }


def search(echo, query):
    """The answer, and what the tool gave the model."""
    body = {"model": "echo", "messages": [{"role": "user", "content": f"«{query}»"}]}
    headers = {"authorization": f"Bearer {KEY}", "content-type": "application/json"}
    request = urllib.request.Request(f"{echo}/v1/chat/completions", json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request) as reply:
        return json.load(reply)["choices"][0]["message"]["content"], results[-1]


def main(folder: Path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mocks)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    searx_port, echo_port = free_port(), free_port()
    mocks, searx, echo = (f"http://127.0.0.1:{port}" for port in (server.server_port, searx_port, echo_port))
    (folder / "settings.yml").write_text(json.dumps(searx_settings(searx_port, mocks)))
    environment = clean_environment(
        SEARX_SETTINGS_PATH=str(folder / "settings.yml"),
        ECHO_LISTEN=f"127.0.0.1:{echo_port}",
        ECHO_DATA_DIR=str(folder / "data"),
        ECHO_API_KEY=KEY,
        ECHO_EMBEDDINGS="off",
        ECHO_LANGUAGE="en",
        ECHO_OPENAI_BASE_URL=f"{mocks}/v1",
        ECHO_MAX_CONTEXT_TOKENS="100000",
        ECHO_SEARXNG_URL=searx,
    )
    echod = os.environ["ECHOD"]
    with (
        Service(["/usr/bin/python3", "-m", "searx.webapp"], f"{searx}/robots.txt", folder / "searx.log", environment),
        Service([echod], f"{echo}/health", folder / "echod.log", environment),
    ):
        doctor = subprocess.run([echod, "doctor"], env=environment, cwd=folder, capture_output=True, text=True)
        assert "SearXNG answers" in doctor.stdout and not queries, doctor.stdout

        answer, result = search(echo, "marées & coefficient !!g")
        assert queries == ["marées & coefficient g"], queries
        assert "[1] Marées à Brest\nhttps://tides.test/brest\nPleine mer à 6 h 12." in result, result
        assert answer.endswith("[2] [Marées à Roscoff](<https://tides.test/roscoff>)"), answer

        _, result = search(echo, "broken")
        assert "engines failed (mock: " in result, result
    print(f"Passed.\n{answer}\n{result}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
