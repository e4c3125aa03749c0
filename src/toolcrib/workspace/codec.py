"""Toolkits as bytes, for the cache and the store, and the hash that decides what is a new version."""

import posixpath
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from toolcrib.core.catalog import ReadBlob
from toolcrib.core.tool import DeferredSchema, Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.workspace.folder import content_hash

if TYPE_CHECKING:
    from toolcrib.openapi.description import Description

IMPORTED_DESCRIPTION = "_openapi.json"


def read_description(path: str, read: Callable[[str], bytes]) -> "Description":
    """What `import` copied needs nothing outside its own folder, and may reach nothing there."""
    from toolcrib.openapi.description import load_description

    folder, name = posixpath.split(path)
    return load_description(path, read, root=folder if name == IMPORTED_DESCRIPTION else None)


class _Outputs:
    """Builds a stored toolkit's output schemas, reading its description only when one is asked for."""

    toolkit: Toolkit

    def __init__(self, read_blob: ReadBlob) -> None:
        self._read_blob = read_blob

    def _read(self, path: str) -> bytes:
        if path not in self.toolkit.files:
            raise FileNotFoundError(2, "No such file")
        return self._read_blob(self.toolkit.files[path])

    @cached_property
    def _description(self) -> "Description":
        return read_description(self.toolkit.openapi or "", self._read)

    def build(self, key: str) -> Json:
        from toolcrib.openapi.outputs import output_schema

        return output_schema(self._description, key)


def _key_of(schema: DeferredSchema) -> str:
    return schema.key


def encode_toolkit(toolkit: Toolkit) -> bytes:
    # JSON, since MessagePack cannot hold the integers past 64 bits that some schemas have.
    return msgspec.json.encode(toolkit, enc_hook=_key_of)


def decode_toolkit(encoded: bytes | msgspec.Raw, read_blob: ReadBlob) -> Toolkit:
    outputs = _Outputs(read_blob)
    outputs.toolkit = msgspec.json.decode(
        encoded, type=Toolkit, dec_hook=lambda _, key: DeferredSchema(key, outputs.build)
    )
    return outputs.toolkit


def _frozen_part(tool: Tool, base: str) -> Tool:
    api = {name: replace(e, server=e.server.removeprefix(base)) for name, e in tool.api.items()}
    return replace(tool, api=api, version="", source=None, fixed={}, secrets=(), args_fixture=None)


def base_origin(toolkit: Toolkit) -> str:
    """The scheme and host of its base URL, spelt as its endpoints spell them."""
    url = urlsplit(toolkit.base_url or "")
    return f"{url.scheme}://{url.netloc}" if url.netloc else ""


def version_hash(toolkit: Toolkit) -> str:
    """Covers what a pin freezes. Origins, credentials and `fixed` are always today's, so they make no version."""
    base = base_origin(toolkit)
    tools = sorted(
        (_frozen_part(tool, base) for tool in toolkit.tools), key=lambda t: (t.slug, t.only_for or "")
    )
    base_path = (toolkit.base_url or "").removeprefix(base)
    content: list[Any] = [toolkit.name, toolkit.description, base_path, sorted(toolkit.files.items()), tools]
    return content_hash(msgspec.json.encode(content, enc_hook=_key_of))


def with_version(toolkit: Toolkit, version: str) -> Toolkit:
    if toolkit.version == version:
        return toolkit
    return replace(
        toolkit, version=version, tools=tuple(replace(tool, version=version) for tool in toolkit.tools)
    )
