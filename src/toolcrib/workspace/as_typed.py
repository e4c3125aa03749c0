"""Reads a tool or agent file so that a bare `1.10` stays that text wherever text is expected."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from pydantic import BaseModel

from toolcrib.core.documents import parse_document
from toolcrib.core.fixed import wire_names
from toolcrib.core.spellings import Spellings
from toolcrib.core.tool import Json, Tool
from toolcrib.openapi.bare_values import local_shapes, restore_text
from toolcrib.openapi.loose import mapping
from toolcrib.workspace.locations import FileLocation


@cache
def _schema(model: type[BaseModel]) -> Json:
    return model.model_json_schema()


def read_as_typed(text: bytes, path: str, model: type[BaseModel]) -> tuple[Any, FileLocation]:
    spellings = Spellings(keeps_all=True)
    document = parse_document(text, path, unique_keys=True, spellings=spellings)
    for tool in mapping(mapping(document).get("tools")).values() if spellings.has_values else ():
        for key in ("parameters", "request_body", "request_changes"):
            restore_text(part := mapping(tool).get(key), spellings, local_shapes(part))
    if spellings.has_lost:
        schema = _schema(model)
        document = spellings.restored([document], 0, schema, local_shapes(schema), only_lost=True)
    return document, FileLocation(path, text, document=document, spellings=spellings)


def arguments_as_typed(location: FileLocation, key: str, tools: Iterable[Tool]) -> Json:
    """Those of the arguments under `key` that change, because each tool that has them takes text."""
    holder = location.document
    for step in (*location.keys, key):
        holder = mapping(holder).get(str(step))
    if not (location.spellings and isinstance(holder, dict)):
        return {}
    readings: dict[str, list[Any]] = {}
    for tool in tools if any(not isinstance(value, str) for value in holder.values()) else ():
        schema = tool.input_parameters
        for argument, wire in wire_names(tool).items():
            for name in {argument, wire} & holder.keys():
                wanted = schema.get("properties", {}).get(argument)
                typed = location.spellings.restored(holder, name, wanted, local_shapes(schema))
                readings.setdefault(name, []).append(typed)
    return {
        name: first
        for name, (first, *others) in readings.items()
        if first is not holder[name] and all(other == first for other in others)
    }
