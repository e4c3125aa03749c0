"""The tools that the suite calls, written as any user's are."""

import asyncio
import os
from base64 import b64encode
from pathlib import Path

from toolcrib import CallError, Content, Context, Result, Toolcrib, tool

IMAGE = Content("image", "image/png", b64encode(b"\x89PNG\r\n\x1a\n").decode())
FILE = Content("file", "text/plain", b64encode(b"A note.").decode(), "note.txt")


@tool
def test_simple_text() -> str:
    """Returns text."""
    return "Some text."


@tool
def test_image_content() -> Content:
    """Returns an image."""
    return IMAGE


@tool
def test_audio_content() -> Content:
    """Returns a sound."""
    return Content("audio", "audio/wav", b64encode(b"RIFF").decode())


@tool
def test_embedded_resource() -> Content:
    """Returns a file."""
    return FILE


@tool
def test_multiple_content_types() -> Result:
    """Returns text, an image and a file."""
    return Result(True, {"result": "Several kinds."}, content=(IMAGE, FILE))


@tool
def test_error_handling() -> None:
    """Fails."""
    raise CallError("It was meant to fail.")


@tool
async def test_tool_with_progress(ctx: Context) -> str:
    """Reports its progress."""
    for done in (0, 50, 100):
        ctx.progress("Working", done, 100)
        await asyncio.sleep(0.05)
    return "Done."


@tool
def test_trigger_tool_change() -> str:
    """Publishes one more tool, as the workspace's owner would."""
    root = Path(os.environ["CONFORMANCE_WORKSPACE"])
    slug = f"added{len(list(root.glob('tools/*')))}"
    (root / "tools" / f"{slug}.yaml").write_text(f"tools: {{{slug}: {{extends: test_simple_text}}}}")
    with Toolcrib(root) as crib:
        crib.sync()
    return "Published."
