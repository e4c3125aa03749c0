"""Applies a tool's `redact` to what passes through one call, and notes the values for the call's masker."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from toolcrib.core.http import Reply
from toolcrib.core.large_json import encode_json
from toolcrib.core.media import JSON
from toolcrib.core.redaction import Found, Redaction
from toolcrib.shaping.reply import is_file, read_reply


class Redactor:
    def __init__(self, paths: Iterable[str], values: set[str]) -> None:
        self._redaction, self._values = Redaction(paths), values
        self.in_arguments, self._in_replies, self._in_results = Found(), Found(), Found()
        self.has_matched = False

    @property
    def can_mask_exchanges(self) -> bool:
        """A value that is too short to be sought, or one of too many, may lie there under another path."""
        return self.in_arguments.is_complete and self._in_results.is_complete

    def arguments(self, arguments: Any) -> Any:
        return self._masked(arguments, self.in_arguments)

    def result(self, value: Any) -> Any:
        return self._masked(value, self._in_results)

    def reply(self, reply: Reply) -> Reply:
        """One that holds such a value is written anew as JSON."""
        value = read_reply(reply)
        if is_file(value) or (masked := self._masked(value, self._in_replies)) is value:
            return reply
        return replace(reply, headers=reply.headers | {"content-type": JSON}, body=encode_json(masked))

    def _masked(self, value: Any, found: Found) -> Any:
        masked = self._redaction.apply(value, found)
        self._values.update(found.values)
        self.has_matched |= masked is not value
        return masked
