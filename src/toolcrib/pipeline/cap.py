"""cap: the outcome as masked `data`, and no more of it than a model may read."""

import asyncio

import msgspec

from toolcrib.core.call import Content, Result
from toolcrib.core.errors import StoreError
from toolcrib.pipeline.flight import Flight
from toolcrib.shaping.cap import cap as cap_data
from toolcrib.shaping.cap import cap_text
from toolcrib.shaping.reply import as_data

INCOMPLETE = "_incomplete"
FILES = "_files"
_encode = msgspec.json.Encoder().encode


def conclude(flight: Flight) -> None:
    if flight.failure:
        data, flight.error = flight.failure.data, flight.masker.text(str(flight.failure))
    else:
        data = as_data(flight.value)
        if flight.incomplete:
            data = {INCOMPLETE: flight.incomplete, **data}
    flight.data = data = flight.masker.data(data)
    flight.encoded = _encode(data)
    file = data.get("result")
    if (
        type(file) is dict
        and file.keys() == {"name", "mimetype", "content_base64"}
        and all(type(v) is str for v in file.values())
    ):
        kind = file["mimetype"].partition("/")[0]
        flight.content += (Content(kind if kind in ("image", "audio") else "file", **file),)


def output_limit(flight: Flight) -> int | None:
    """None for a program, or a tool's code, which get the whole of `data`."""
    agent, call = flight.agent, flight.call
    if call.parent or not (agent or call.capped):
        return None
    return (agent and agent.max_output_bytes) or flight.catalog.settings.max_output_bytes


def _cut(flight: Flight, limit: int) -> None:
    """Blocks."""
    from toolcrib.pipeline.kept import KEPT, keep

    try:
        kept, note = {KEPT: keep(flight, limit // 4)}, f"Pass {KEPT}.handle to read_result for the rest."
    except StoreError:
        kept, note = {}, ""
    flight.data = kept | cap_data(flight.data, limit - len(_encode(kept)), note) | kept
    flight.encoded = _encode(flight.data)


def _left_by_text_files(flight: Flight, limit: int) -> int:
    """A model reads text files too. Long ones move into `data`, where they are cut and kept like the rest."""
    texts = {file: text for file in flight.content if (text := file.text) is not None}
    if (size := sum(len(text.encode()) for text in texts.values())) <= limit // 2:
        return limit - size
    files = [{"name": file.name, "mimetype": file.mimetype, "text": text} for file, text in texts.items()]
    flight.data = Result(True, flight.data, content=flight.content).without_file_data().data | {FILES: files}
    flight.content = tuple(file for file in flight.content if file not in texts)
    flight.encoded = _encode(flight.data)
    return limit


async def cap(flight: Flight) -> None:
    if (limit := output_limit(flight)) is None:
        return
    if flight.error:
        flight.error = cap_text(flight.error, limit // 2)
        limit -= len(flight.error.encode(errors="replace")) + 1
    if flight.content:
        limit = _left_by_text_files(flight, limit)
    if len(flight.encoded) <= limit:
        return
    summary = Result(True, flight.data, content=flight.content).without_file_data().data
    if summary is not flight.data:
        flight.data, flight.encoded = summary, _encode(summary)
    if len(flight.encoded) > limit:
        await asyncio.to_thread(_cut, flight, limit)
