"""What the conformance suite runs as a client: a user who has ECHO use the server, and signs in when asked."""

import json
import os
import sys
import urllib.request

from scripted import Echo

echo, server = Echo(sys.argv[1]), sys.argv[2]
context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
client = {name: context[name] for name in ("client_id", "client_secret") if name in context}
ARGUMENTS = {"add_numbers": {"a": 2, "b": 3}}
PATIENCE = 3


def ask(tool, **arguments):
    for _ in range(PATIENCE):
        answer = echo.use(tool, service="tested", **arguments)
        if "must sign in" not in answer:
            break
        urllib.request.urlopen(answer.rsplit("](", 1)[1].strip("<>)")).close()
    print(answer)
    return answer


echo.api("PUT", "/api/mcp/tested", {"url": server, **client})
try:
    listed = ask("list_mcp_functions")
    if "arguments:" in listed:
        function = listed.split(":")[0]
        ask("call_mcp_function", function_name=function, arguments=ARGUMENTS.get(function, {}))
finally:
    echo.api("DELETE", "/api/mcp/tested")
