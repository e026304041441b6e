"""A scripted Gemini, and a site for its tool calls. Both listen on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        kind, reply = self.server.answer(self.command, self.path, body)
        self.send_response(200)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(reply.encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Site(StandIn):
    """It answers only while `is_open` is set."""

    def __init__(self):
        self.hits, self.is_open = [], threading.Event()
        super().__init__()

    def answer(self, method, path, _body):
        self.hits.append(f"{method} {path}")
        self.is_open.wait()
        return "text/plain", "Two seats are left."


def say(text):
    return {"text": text}


def call(name, **arguments):
    return {"functionCall": {"name": name, "args": arguments}, "thoughtSignature": "c2lnbmVk"}


class Gemini(StandIn):
    """Each step of a turn takes the next part of `script`. `steps` keeps what it was sent."""

    def __init__(self):
        self.script, self.steps, self.side_jobs, self.title = [], [], [], ""
        super().__init__()

    def answer(self, _method, path, body):
        if "streamGenerateContent" not in path:
            self.side_jobs.append(body.decode())
            side_job = {"title": self.title, "tags": ["Travel"], "follow_ups": []}
            return "application/json", candidate(say(json.dumps(side_job)))
        self.steps.append(json.loads(body))
        part = self.script.pop(0) if self.script else say("UNSCRIPTED")
        return "text/event-stream", f"data: {candidate(part)}\r\n\r\n"

    def last_contents(self):
        return json.dumps(self.steps[-1]["contents"], ensure_ascii=False)


def candidate(part):
    return json.dumps(
        {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 12},
        }
    )
