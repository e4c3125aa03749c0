from typing import Any

from toolcrib import Context, tool


@tool(read_only=True)
def read_file(path: str, ctx: Context) -> dict[str, str]:
    """Read a text file from the allowed folders."""
    return {"path": path, "content": ctx.files.read(path)}


@tool(read_only=True)
def list_files(ctx: Context, path: str = "") -> dict[str, Any]:
    """List a folder. With no path, list the folders that are allowed."""
    return {"entries": ctx.files.list(path)}


@tool(destructive=True)
def write_file(path: str, content: str, ctx: Context, append: bool = False) -> dict[str, Any]:
    """Write a text file in the allowed folders. It replaces what is there, unless `append` is true."""
    return {"path": path, "bytes": ctx.files.write(path, content, append=append)}
