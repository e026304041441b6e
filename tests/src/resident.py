"""A stand-in for a resident MCP server. Its argument makes it answer as one of the presets' servers does."""

import ast
import concurrent.futures
import http.server
import json
import os
import socket
import sys
import threading
import uuid
from pathlib import Path

HOME, PROCESS = Path.home(), uuid.uuid4().hex
MICROSOFT_CACHE = HOME / ".microsoft_mcp_token_cache.json"
GOOGLE_CACHE = HOME / ".google_workspace_mcp/credentials/owner%2Bwork@example.org.json"


def look(path):
    with open(HOME / "visits", "a") as visits:
        visits.write(".")
    visits = len((HOME / "visits").read_text())
    return {"process": PROCESS, "sees": os.path.exists(path), "variables": dict(os.environ), "visits": visits}


def greeting(host, port):
    """Speaks plain TCP from another thread, as a database driver might."""

    def exchange():
        try:
            with socket.create_connection((host, int(port)), timeout=20) as connection:
                connection.sendall(b"ping")
                connection.shutdown(socket.SHUT_WR)
                return connection.makefile().read()
        except OSError:
            return "unreachable"

    return concurrent.futures.ThreadPoolExecutor().submit(exchange).result()


def own_server():
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
        return "reached" if server.accept() else ""


def crash():
    os._exit(1)


def list_accounts():
    return [{"username": "owner@example.org", "account_id": "account-7"}] if MICROSOFT_CACHE.exists() else []


def authenticate_account():
    code = "CODE" + uuid.uuid4().hex[:5]
    flow = {"user_code": code, "device_code": "device-secret", "expires_at": 9e9}
    return {"device_code": code, "verification_url": "https://sign-in.example.org/device", "_flow_cache": str(flow)}


def complete_authentication(flow_cache):
    flow = ast.literal_eval(flow_cache)
    assert flow["expires_at"] == 0, "this would wait until the code has expired"
    assert (HOME / flow["user_code"]).exists(), "AADSTS70016: Authorization is pending."
    MICROSOFT_CACHE.write_text("tokens")
    return {"status": "success", "account_id": "account-7"}


def list_emails(account_id, folder):
    return f"{folder} is empty" if account_id == "account-7" else "wrong account"


class Callback(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        is_right = self.path == "/oauth2callback?code=granted"
        if is_right:
            GOOGLE_CACHE.parent.mkdir(parents=True, exist_ok=True)
            GOOGLE_CACHE.write_text("tokens")
        self.send_response(200 if is_right else 400)
        self.end_headers()


def start_google_auth(service_name, user_google_email):
    return "**ACTION REQUIRED**\n   Authorization URL: https://sign-in.example.org/auth?state=9\n2. Retry."


def search_gmail_messages(user_google_email, query):
    assert query != "expired", "Authorization URL: https://elsewhere.example.org/"
    return f"{query} is empty" if user_google_email == "owner+work@example.org" else "wrong account"


FUNCTIONS = {
    "plain": [look, greeting, own_server, crash],
    "microsoft": [list_accounts, authenticate_account, complete_authentication, list_emails],
    "google": [start_google_auth, search_gmail_messages],
}[sys.argv[1]]


def declare(function):
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in names}, "required": names}
    return {"name": function.__name__, "inputSchema": schema}


def answer(method, params):
    if method == "initialize":
        info = {"name": "stand-in", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
    if method == "tools/list":
        return {"tools": [declare(function) for function in FUNCTIONS]}
    try:
        value, failed = globals()[params["name"]](**params["arguments"]), False
    except (AssertionError, TypeError) as error:
        value, failed = str(error), True
    text = value if isinstance(value, str) else json.dumps(value)
    return {"content": [{"type": "text", "text": text}], "isError": failed}


if sys.argv[1] == "google":
    server = http.server.HTTPServer(("127.0.0.1", int(os.environ["WORKSPACE_MCP_PORT"])), Callback)
    threading.Thread(target=server.serve_forever, daemon=True).start()

for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        result = answer(message["method"], message.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
