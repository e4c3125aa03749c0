"""Toolkits as bytes, for the cache and the store."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from toolcrib.core.catalog import ReadBlob
from toolcrib.core.documents import collector_paused
from toolcrib.core.tool import DeferredSchema, Json
from toolcrib.core.toolkit import Toolkit

if TYPE_CHECKING:
    from toolcrib.openapi.description import Description


class _Outputs:
    """Builds a stored toolkit's output schemas, reading its description only when one is asked for."""

    toolkit: Toolkit

    def __init__(self, read_blob: ReadBlob) -> None:
        self._read_blob = read_blob

    @cached_property
    def _description(self) -> "Description":
        from toolcrib.openapi.stored import read_description, stored_file

        return read_description(
            self.toolkit.openapi or "", partial(stored_file, self.toolkit, self._read_blob)
        )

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
    with collector_paused():
        outputs.toolkit = msgspec.json.decode(
            encoded, type=Toolkit, dec_hook=lambda _, key: DeferredSchema(key, outputs.build)
        )
    return outputs.toolkit


def with_version(toolkit: Toolkit, version: str) -> Toolkit:
    if toolkit.version == version:
        return toolkit
    return replace(
        toolkit, version=version, tools=tuple(replace(tool, version=version) for tool in toolkit.tools)
    )
