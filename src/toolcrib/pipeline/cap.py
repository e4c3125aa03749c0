"""cap: the outcome as masked `data`, and no more of it than a model may read."""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import cast

import msgspec
from msgspec.structs import replace

from toolcrib.capacity.memory import COPIES, HOLD, weight_of
from toolcrib.capacity.threads import SMALL_BYTES, heavy
from toolcrib.core.agent import Agent
from toolcrib.core.call import Batch, Content, Result
from toolcrib.core.errors import StoreError
from toolcrib.core.large_json import encode_json
from toolcrib.core.masking import Masker
from toolcrib.core.settings import Settings
from toolcrib.core.tool import Json
from toolcrib.pipeline.kept import KEPT
from toolcrib.shaping.cap import cap as cap_data
from toolcrib.shaping.cap import cap_text, outline
from toolcrib.shaping.reply import as_data, shows_in
from toolcrib.sources.base import Output

INCOMPLETE = "_incomplete"
HEADERS = "_headers"
FILES = "_files"
MAX_ENCODED_BYTES = 4_000_000

Keep = Callable[[bytes], str] | None  # stores a result's JSON, and gives its handle

_encode = msgspec.json.Encoder().encode


def _masked(file: Content, masker: Masker) -> Content:
    try:
        encoded = b64encode(masker.bytes(b64decode(file.content_base64))).decode()
    except ValueError:
        encoded = masker.text(file.content_base64)
    return Content(file.type, masker.text(file.mimetype), encoded, masker.text(file.name))


def concluded(output: Output, masker: Masker, log_id: str, is_small: bool = False) -> Result:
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
    data = masker.data(data, is_small=is_small)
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


def _cut(data: Json, size: int, limit: int, handle: str | None) -> Json:
    kept, note = {}, ""
    if handle:
        sketch, note = outline(data), f"Pass {KEPT}.handle to read_result for the rest."
        kept = {
            KEPT: {"handle": handle} | ({"outline": sketch} if len(_encode(sketch)) <= limit // 4 else {})
        }
    return kept | cap_data(data, limit - len(_encode(kept)), note, size) | kept


def _with_text_files(result: Result, limit: int) -> tuple[Result, int]:
    """A model reads text files too. Long ones move into `data`, where they are cut and kept like the rest."""
    texts = {file: text for file in result.content if (text := file.text) is not None}
    if (size := sum(len(text.encode()) for text in texts.values())) <= limit // 2:
        return result, limit - size
    files = [{"name": file.name, "mimetype": file.mimetype, "text": text} for file, text in texts.items()]
    content = tuple(file for file in result.content if file not in texts)
    return replace(result, data=result.without_file_data().data | {FILES: files}, content=content), limit


def _with_files(result: Result, limit: int) -> tuple[Result, bytes, int]:
    result, limit = _with_text_files(result, limit)
    if len(encoded := encode_json(result.data)) > limit:
        encoded = encode_json((result := result.without_file_data()).data)
    return result, encoded, limit


async def capped(result: Result, encoded: bytes, limit: int, keep: Keep) -> tuple[Result, bytes]:
    """`encoded` is its data as JSON, before and after."""
    if result.error:
        result = replace(result, error=(error := cap_text(result.error, limit // 2)))
        limit -= len(error.encode(errors="replace")) + 1
    if result.content:
        result, encoded, limit = await heavy(_with_files, result, limit)
    if len(encoded) > limit:
        try:
            handle = await asyncio.to_thread(keep, encoded) if keep else None
        except StoreError:
            handle = None
        result = replace(result, data=await heavy(_cut, result.data, len(encoded), limit, handle))
        encoded = _encode(result.data)
    return result, encoded


async def for_batch(result: Result, encoded: bytes, batch: Batch, limit: int, keep: Keep) -> Result:
    """As it waits for the other calls of its batch. One that there is no room for is cut, and kept by itself."""
    if (size := len(encoded) + sum(len(file.content_base64) for file in result.content)) <= SMALL_BYTES:
        return result
    data = result.without_file_data().data
    if data is not result.data:
        size -= len(encoded)
    if size > batch.room and size > limit:
        if result.content:
            result = replace(result, data=data | {FILES: msgspec.to_builtins(result.content)}, content=())
            encoded = await heavy(encode_json, result.data)
        return (await capped(result, encoded, limit, keep))[0]
    batch.room -= size
    # As JSON it takes an eighth of the memory. The cap will cut it, and decode it for that.
    is_encoded = batch.is_capped and data is result.data and limit < len(encoded) <= MAX_ENCODED_BYTES
    if (hold := HOLD.get()) and hold.parent:
        hold.parent.add(
            COPIES * size if is_encoded or data is not result.data else await heavy(weight_of, encoded)
        )
        if not is_encoded:
            hold.parent.free_later(data)
    return replace(result, data=cast(Json, msgspec.Raw(encoded))) if is_encoded else result
