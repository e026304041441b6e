"""An MCP server for one Maildir. Its arguments are the folder and a port."""

import mailbox
import sys
from pathlib import Path

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations
from starlette.responses import PlainTextResponse

FOLDER = Path(sys.argv[1])
server = FastMCP("mail", host="127.0.0.1", port=int(sys.argv[2]))


@server.tool(annotations=ToolAnnotations(readOnlyHint=True, openWorldHint=False))
def read_inbox() -> str:
    """Returns every message."""
    return "\n".join(f"{mail['from']}: {mail.get_payload()}" for mail in mailbox.Maildir(FOLDER / "inbox"))


@server.tool(annotations=ToolAnnotations(destructiveHint=False))
def send_mail(to: str, body: str) -> str:
    """Sends a message."""
    mailbox.Maildir(FOLDER / "sent").add(f"To: {to}\n\n{body}")
    return "Sent."


@server.custom_route("/health", methods=["GET"])
async def health(_request):
    return PlainTextResponse("ok")


server.run("streamable-http")
