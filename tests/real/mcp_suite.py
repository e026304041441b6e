"""See mcp.sh."""

import contextlib
import json
import socket
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

from processes import clean_environment, free_port
from scripted import KEY, Engine, scripted_echo, site, until

INSTALL = Path(sys.argv[1])
PROGRAMS = INSTALL / "node_modules/.bin"

CLIENT_SCENARIOS = """initialize tools_call sse-retry auth/metadata-default auth/metadata-var1 auth/metadata-var2
    auth/metadata-var3 auth/scope-from-www-authenticate auth/scope-from-scopes-supported
    auth/scope-omitted-when-undefined auth/scope-step-up auth/scope-retry-limit auth/token-endpoint-auth-basic
    auth/token-endpoint-auth-post auth/token-endpoint-auth-none auth/pre-registration
    auth/2025-03-26-oauth-endpoint-fallback auth/resource-mismatch
    auth/offline-access-scope auth/offline-access-not-supported""".split()
# The others call tools, resources and prompts that a server would have only for this suite.
SERVER_SCENARIOS = "server-initialize ping tools-list dns-rebinding-protection".split()


def resident(package, *arguments):
    program = INSTALL / f"node_modules/@modelcontextprotocol/{package}/dist/index.js"
    node = INSTALL / "node/bin/node"
    return {"command": str(node), "args": [str(program), *arguments], "read": [str(INSTALL)], "network": False}


@contextlib.contextmanager
def everything(transport, port):
    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command, quiet = [PROGRAMS / "mcp-server-everything", transport], subprocess.DEVNULL
    with subprocess.Popen(command, env=clean_environment(PORT=str(port)), stdout=quiet, stderr=quiet) as process:
        try:
            until("the server listened", is_listening)
            yield
        finally:
            process.kill()


def expect(echo, service, function, wanted, **arguments):
    result = echo.use("call_mcp_function", service=service, function_name=function, arguments=arguments)
    assert wanted in result, f"{service} {function}: {result}"


def use_everything(echo, service):
    assert "get-tiny-image" in echo.use("list_mcp_functions", service=service)
    expect(echo, service, "echo", "Echo: déjà vu", message="déjà vu")
    expect(echo, service, "get-sum", "42", a=40, b=2)
    expect(echo, service, "get-sum", "validation", a="forty")
    expect(echo, service, "get-tiny-image", "is kept as file_")
    expect(echo, service, "get-structured-content", "temperature", location="Chicago")
    expect(echo, service, "get-resource-reference", "demo://resource")


def official_servers(echo, folder):
    use_everything(echo, "everything")
    print("server-everything: stdio")
    for transport, path in [("streamableHttp", "mcp"), ("sse", "sse")]:
        port = free_port()
        echo.api("PUT", f"/api/mcp/{path}", {"url": f"http://127.0.0.1:{port}/{path}"})
        for _ in range(2):
            with everything(transport, port):
                use_everything(echo, path)
        print(f"server-everything: {transport}, and again after it restarted")
    expect(echo, "files", "write_file", "Successfully", path="note.txt", content="The boat is ready.")
    expect(echo, "files", "read_text_file", "The boat is ready.", path="note.txt")
    expect(echo, "files", "list_directory", "ENOENT", path=str(folder / "data"))
    print("server-filesystem: stdio; allowed the whole disk, it does not find the store")


def conforms(role, scenario, *arguments, **options):
    command = [PROGRAMS / "conformance", role, "--scenario", scenario, *arguments]
    outcome = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    counts = [line for line in outcome.stdout.splitlines() if line.startswith("Passed:")]
    print(f"conformance, {role}: {scenario}:", counts[-1] if outcome.returncode == 0 else outcome.stdout)
    return outcome.returncode == 0


def with_key(target):
    """The suite cannot send a key, so this passes each request on with one."""

    def forward(handler, body):
        headers = dict(handler.headers) | {"authorization": f"Bearer {KEY}"}
        sent = urllib.request.Request(target() + handler.path, body or None, headers, method=handler.command)
        try:
            answer = urllib.request.urlopen(sent)
        except urllib.error.HTTPError as refusal:
            answer = refusal
        return answer.status, answer.headers.get("content-type", "text/plain"), answer.read()

    return site(forward)


def main(folder):
    servers = {"everything": resident("server-everything", "stdio"), "files": resident("server-filesystem", "/home/echo", "/")}
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    with (
        with_key(lambda: echo.url) as front,
        scripted_echo(folder, Engine(), ECHO_MCP_CONFIG=str(folder / "mcp.json"), ECHO_PUBLIC_URL=front) as echo,
    ):
        official_servers(echo, folder)
        client = f"{sys.executable} {Path(__file__).with_name('mcp_client.py')} {echo.url}"
        passed = [conforms("client", name, "--command", client, "--timeout", "120000", cwd=folder) for name in CLIENT_SCENARIOS]
        passed += [conforms("server", name, "--url", f"{front}/mcp", cwd=folder) for name in SERVER_SCENARIOS]
    sys.exit(0 if all(passed) else "A scenario failed.")


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))
