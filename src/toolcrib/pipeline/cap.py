"""cap: the outcome as masked `data`, and no more of it than a model may read."""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from toolcrib.core.agent import Agent
from toolcrib.core.call import Content, Result
from toolcrib.core.errors import StoreError
from toolcrib.core.masking import Masker
from toolcrib.core.settings import Settings
from toolcrib.core.tool import Json
from toolcrib.pipeline.kept import KEPT
from toolcrib.shaping.cap import cap as cap_data
from toolcrib.shaping.cap import cap_text
from toolcrib.shaping.reply import as_data, shows_in
from toolcrib.sources.base import Output

INCOMPLETE = "_incomplete"
HEADERS = "_headers"
FILES = "_files"
_encode = msgspec.json.Encoder().encode


def _masked(file: Content, masker: Masker) -> Content:
    try:
        encoded = b64encode(masker.bytes(b64decode(file.content_base64))).decode()
    except ValueError:
        encoded = masker.text(file.content_base64)
    return Content(file.type, masker.text(file.mimetype), encoded, masker.text(file.name))


def concluded(output: Output, masker: Masker, log_id: str) -> Result:
    content, failure = output.content, output.failure
    if content and masker:
        content = tuple(_masked(file, masker) for file in content)
    data = failure.data if failure else as_data(output.value)
    if output.headers:
        data = {HEADERS: output.headers, **data}
    if (output.incomplete or output.gap) and not failure:
        gap = output.gap if output.gap and shows_in(output.gap, data) else None
        if lack := " ".join(filter(None, (output.incomplete, gap))):
            data = {INCOMPLETE: lack} | data | {INCOMPLETE: lack}
    data = masker.data(data)
    file = data.get("result")
    if (
        type(file) is dict
        and file.keys() == {"name", "mimetype", "content_base64"}
        and all(type(v) is str for v in file.values())
    ):
        kind = file["mimetype"].partition("/")[0]
        content += (Content(kind if kind in ("image", "audio") else "file", **file),)
    if failure:
        return Result(False, data, masker.text(str(failure)), log_id, content, failure.code)
    return Result(True, data, None, log_id, content)


def output_limit(agent: Agent | None, settings: Settings) -> int:
    return (agent and agent.max_output_bytes) or settings.max_output_bytes


def _cut(data: Json, limit: int, keep: Callable[[Json, int], Json]) -> Json:
    """Blocks."""
    try:
        kept, note = {KEPT: keep(data, limit // 4)}, f"Pass {KEPT}.handle to read_result for the rest."
    except StoreError:
        kept, note = {}, ""
    return kept | cap_data(data, limit - len(_encode(kept)), note) | kept


def _with_text_files(result: Result, limit: int) -> tuple[Result, int]:
    """A model reads text files too. Long ones move into `data`, where they are cut and kept like the rest."""
    texts = {file: text for file in result.content if (text := file.text) is not None}
    if (size := sum(len(text.encode()) for text in texts.values())) <= limit // 2:
        return result, limit - size
    files = [{"name": file.name, "mimetype": file.mimetype, "text": text} for file, text in texts.items()]
    content = tuple(file for file in result.content if file not in texts)
    return replace(result, data=result.without_file_data().data | {FILES: files}, content=content), limit


async def capped(
    result: Result, encoded: bytes, limit: int, keep: Callable[[Json, int], Json]
) -> tuple[Result, bytes]:
    """`encoded` is its data as JSON, before and after."""
    if result.error:
        result = replace(result, error=(error := cap_text(result.error, limit // 2)))
        limit -= len(error.encode(errors="replace")) + 1
    if result.content:
        result, limit = _with_text_files(result, limit)
        if len(encoded := _encode(result.data)) > limit:
            encoded = _encode((result := result.without_file_data()).data)
    if len(encoded) > limit:
        result = replace(result, data=await asyncio.to_thread(_cut, result.data, limit, keep))
        encoded = _encode(result.data)
    return result, encoded
