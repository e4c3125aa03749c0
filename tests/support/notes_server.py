"""A FastMCP server on HTTP. It prints its URL, and takes a port to start on again."""

import socket
import sys

import uvicorn
from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.dependencies import get_http_headers
from fastmcp.utilities.types import Image

notes = FastMCP("Notes")


@notes.tool(annotations={"readOnlyHint": True})
def find_notes(folder: str, limit: int = 2) -> dict:
    """Find the notes in a folder."""
    return {"notes": [{"id": n, "folder": folder, "text": "x" * 100} for n in range(limit)]}


@notes.tool
def delete_note(id: int) -> str:
    """Delete a note."""
    if id < 0:
        raise ToolError("There is no such note.")
    return f"deleted {id}"


@notes.tool
def whoami() -> dict:
    """Say which credential came."""
    token = get_http_headers(include_all=True).get("authorization", "")
    return {"token": token, "reversed": token[::-1]}


@notes.tool
async def sketch(ctx: Context) -> Image:
    """Draw, slowly."""
    for step in (1, 2):
        await ctx.report_progress(step, 2, f"stroke {step}")
    return Image(data=b"\x89PNG-sketch", format="png")


if __name__ == "__main__":
    listening = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    print(f"http://127.0.0.1:{listening.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(notes.http_app(), log_level="error")).run([listening])
