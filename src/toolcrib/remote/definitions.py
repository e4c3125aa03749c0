"""A server's tools as `Tool`s, remembered by version."""

import builtins
import os
import time
from collections.abc import Mapping
from functools import cached_property

import msgspec

from toolcrib.core.meta import META_TOOLS
from toolcrib.core.pins import ENVIRONMENT_PREFIX, EVERY_TOOLKIT, LATEST, wanted_version
from toolcrib.core.selection import Selection
from toolcrib.core.tool import Json, Tool
from toolcrib.core.validation import Validator
from toolcrib.remote.client import Client, segment

LATEST_SECONDS = 10.0  # how long we believe that we know which version is the latest
MOST_REMEMBERED = 20_000
_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint")


def tool_of(shown: Json) -> Tool:
    reply = shown["output_parameters"]
    read_only, destructive, idempotent = (hint in shown["tags"] for hint in _HINTS)
    return Tool(
        slug=shown["slug"],
        name=shown["name"],
        description=shown["description"],
        toolkit=shown["toolkit"]["slug"],
        version=shown["version"],
        input_parameters=shown["input_parameters"],
        output_schema=reply["properties"]["data"] | ({"$defs": reply["$defs"]} if "$defs" in reply else {}),
        tags=tuple(tag for tag in shown["tags"] if tag not in _HINTS),
        scopes=tuple(shown["scopes"]),
        important=shown["important"],
        deprecated=shown["is_deprecated"],
        unlisted=tuple(shown.get("unlisted_arguments", ())),
        read_only=read_only,
        destructive=destructive,
        idempotent=idempotent,
    )


def with_environment(pins: Mapping[str, str]) -> dict[str, str]:
    """The server cannot see this process's environment. A variable's name does not tell - from _."""
    named = {
        name.removeprefix(ENVIRONMENT_PREFIX).lower(): version
        for name, version in os.environ.items()
        if name.startswith(ENVIRONMENT_PREFIX) and version and EVERY_TOOLKIT not in pins
    }
    return {slug.replace("_", "-"): version for slug, version in named.items()} | named | dict(pins)


def _asking(selection: Selection) -> Json:
    pins = with_environment(selection.toolkit_versions)
    versions = {"toolkit_versions" + ("" if k == EVERY_TOOLKIT else f"[{k}]"): v for k, v in pins.items()}
    return {"agent": selection.principal.agent, "user_id": selection.principal.user_id, **versions}


class Known:
    def __init__(self, shown: Json) -> None:
        self.tool = tool_of(shown)
        self.is_pinned: bool = shown["is_pinned"]  # by the agent or the server
        self.read_at = time.monotonic()

    @cached_property
    def validator(self) -> Validator:
        return Validator(self.tool.accepted_parameters)


class Definitions:
    def __init__(self, client: Client) -> None:
        self._client = client
        # By slug, agent, user and version. The version None is the one that was seen last, unasked.
        self._known: dict[tuple[str, str | None, str | None, str | None], Known] = {}

    def forget(self) -> None:
        self._known.clear()

    def _remember(self, shown: Json, selection: Selection, version: str | None) -> Known:
        if len(self._known) >= MOST_REMEMBERED:
            self.forget()
        known, name = (
            Known(shown),
            (shown["slug"].lower(), selection.principal.agent, selection.principal.user_id),
        )
        self._known[*name, known.tool.version] = self._known[*name, None] = known
        if wanted_version(known.tool.toolkit, version, selection.toolkit_versions, {}) == LATEST:
            self._known[*name, LATEST] = known
        return known

    def recall(self, slug: str, version: str | None, selection: Selection) -> Known | None:
        name = (slug.lower(), selection.principal.agent, selection.principal.user_id)
        if (last := self._known.get((*name, None))) is None:
            return None
        wanted = wanted_version(last.tool.toolkit, version, selection.toolkit_versions, {})
        known = self._known.get((*name, wanted))
        return (
            None
            if known and wanted == LATEST and time.monotonic() - known.read_at > LATEST_SECONDS
            else known
        )

    async def fetch(self, slug: str, version: str | None, selection: Selection) -> Known:
        shown = await self._client.ask(
            "GET", f"/tools/{segment(slug)}", version=version, **_asking(selection)
        )
        return self._remember(shown, selection, version)

    async def list(self, selection: Selection) -> builtins.list[Tool]:
        found = await self._client.pages(
            "/tools",
            selection.limit,
            tool_slugs=selection.slugs,
            toolkit_slug=selection.toolkits,
            tags=selection.tags,
            scopes=selection.scopes,
            query=selection.search,
            important=selection.important,
            include_deprecated=selection.include_deprecated,
            for_model=selection.for_model,
            discovery=selection.principal.discovery,
            within=selection.principal.scope and msgspec.json.encode(selection.principal.scope).decode(),
            **_asking(selection),
        )
        return [
            tool_of(shown)
            if shown["slug"].lower() in META_TOOLS
            else self._remember(shown, selection, None).tool
            for shown in found
        ]
