"""Calls to a server's tools."""

import asyncio
import hashlib
from base64 import b64decode, b64encode
from typing import Any, get_args

import msgspec

from toolcrib.core.call import Call, Content, InputsOnly, Proxied, Result
from toolcrib.core.errors import CallError, Failure, NotFoundError, VersionRequiredError
from toolcrib.core.http import SAFE_METHODS
from toolcrib.core.meta import META_TOOLS
from toolcrib.core.pins import LATEST, pin_variable, wanted_version
from toolcrib.core.selection import Selection
from toolcrib.core.tool import Json
from toolcrib.remote.client import Client, error_of, segment
from toolcrib.remote.definitions import Definitions, Known, with_environment

INLINE_CHARACTERS = 2**19  # a larger file goes by a signed URL, as a request's body is limited
_FAILURES = get_args(Failure)
_OUTCOME = ("successful", "error", "log_id", "code")


def _common(call: Call) -> Json:
    given = {
        "user_id": call.principal.user_id,
        "agent": call.principal.agent,
        "connected_account_id": call.connected_account_id,
        "custom_connection_data": call.brought and call.brought.connection_data,
        "dry_run": call.dry_run,
    }
    return {name: value for name, value in given.items() if value} | {"file_links": False}


def _refused(fault: Json) -> Result:
    """A call that the pipeline refused is a result here as it is locally. Anything else raises."""
    if "log_id" not in fault or fault["slug"] not in _FAILURES:
        raise error_of(fault)
    return Result(False, fault.get("data", {}), fault["message"], fault["log_id"], code=fault["slug"])


def result_of(reply: Json) -> Result:
    content = msgspec.convert(reply.get("content", ()), tuple[Content, ...])
    return Result(
        reply["successful"], reply["data"], reply["error"], reply["log_id"], content, reply.get("code")
    )


class Calls:
    def __init__(self, client: Client, definitions: Definitions) -> None:
        self._client = client
        self._definitions = definitions

    async def _known(self, call: Call, *, afresh: bool = False) -> Known | None:
        """None for a tool that the server does not show. It words that refusal itself, and records it."""
        selection = Selection.of(call)
        if not afresh and (known := self._definitions.recall(call.slug, call.version, selection)):
            return known
        try:
            return await self._definitions.fetch(call.slug, call.version, selection)
        except NotFoundError:
            return None

    async def require_version(self, call: Call) -> None:
        """A program that parses a result should not meet a new version of the tool by surprise."""
        if call.version not in (None, "", LATEST) or (known := await self._known(call)) is None:
            return
        tool = known.tool
        is_chosen = wanted_version(tool.toolkit, call.version, call.toolkit_versions, {}) != LATEST
        if not (is_chosen or (known.is_pinned and not call.version)):
            raise VersionRequiredError(
                f"{tool.slug} is not pinned, so it would run whichever version of {tool.toolkit} is the "
                f"latest. The latest is now {tool.version}. Pin it with version=, toolkit_versions= or "
                f"{pin_variable(tool.toolkit)}, or pass dangerously_skip_version_check=True."
            )

    async def execute(self, call: Call) -> Result:
        if call.proxy:
            return await self._proxy(call, call.proxy)
        if call.inputs_only:
            return await self._inputs(call, call.inputs_only)
        known = None if call.slug.lower() in META_TOOLS else await self._known(call)
        try:
            known, arguments = await self._checked(call, known)
        except CallError as refusal:
            return Result(False, refusal.data, str(refusal), code=refusal.code)
        asked = {
            "arguments": await self._with_uploads(arguments),
            "text": call.text,
            "version": call.version,
            "toolkit_versions": with_environment(call.toolkit_versions),
            "custom_auth_params": call.brought and call.brought.auth_params,
            "capped": call.capped,
            "discovery": call.principal.discovery,
            "within": call.principal.scope and msgspec.json.encode(call.principal.scope).decode(),
        }
        runs = "reading" if call.dry_run or (known and known.tool.read_only) else "acting"
        path = f"/tools/execute/{segment(call.slug)}"
        reply, fault = await self._client.attempt("POST", path, asked | _common(call), {}, runs=runs)
        return _refused(fault) if fault else result_of(reply)

    async def _inputs(self, call: Call, prompt: InputsOnly) -> Result:
        asked = {
            "text": call.text,
            "version": call.version,
            "toolkit_versions": with_environment(call.toolkit_versions),
            "custom_description": prompt.description,
            "system_prompt": prompt.system_prompt,
            "agent": call.principal.agent,
            "user_id": call.principal.user_id,
        }
        path = f"/tools/execute/{segment(call.slug)}/input"
        reply, fault = await self._client.attempt("POST", path, asked, {}, runs="reading")
        return _refused(fault) if fault else Result(reply["successful"], reply["arguments"], reply["error"])

    async def _checked(self, call: Call, known: Known | None) -> tuple[Known | None, Any]:
        if known is None or call.text is not None:
            return known, call.arguments
        try:
            return known, known.validator.check(call.arguments)
        except CallError:
            # What we remember may be out of date, and only the server's schema may refuse.
            known = await self._known(call, afresh=True)
            return known, known.validator.check(call.arguments) if known else call.arguments

    async def _with_uploads(self, value: Any) -> Any:
        if isinstance(value, list):
            return [await self._with_uploads(item) for item in value]
        if not isinstance(value, dict):
            return value
        encoded = value.get("content_base64")
        if not isinstance(encoded, str) or len(encoded) <= INLINE_CHARACTERS:
            return {name: await self._with_uploads(item) for name, item in value.items()}
        try:
            content = await asyncio.to_thread(b64decode, encoded, validate=True)
        except ValueError:
            return value  # the server reads looser spellings, and names what is wrong with the rest
        md5 = hashlib.md5(content, usedforsecurity=False).hexdigest()
        offer = await self._client.ask("POST", "/files/upload/request", {"md5": md5})
        await self._client.upload(offer["new_presigned_url"], content)
        return {name: item for name, item in value.items() if name != "content_base64"} | {
            "s3key": offer["key"]
        }

    async def _proxy(self, call: Call, asked: Proxied) -> Result:
        places = {"header": asked.headers or {}, "query": asked.query or {}}
        is_binary = isinstance(asked.body, bytes)
        body = {
            "toolkit_slug": asked.toolkit,
            "endpoint": asked.endpoint,
            "method": asked.method,
            "parameters": [
                {"name": name, "value": value, "type": place}
                for place, given in places.items()
                for name, value in given.items()
            ],
            "body": None if is_binary else asked.body,
            "binary_body": {"base64": b64encode(asked.body).decode()} if is_binary else None,
        }
        runs = "reading" if asked.method.upper() in SAFE_METHODS else "acting"
        reply, fault = await self._client.attempt(
            "POST", "/tools/execute/proxy", body | _common(call), {}, runs=runs
        )
        if fault:
            return _refused(fault)
        return result_of(
            reply | {"data": {name: value for name, value in reply.items() if name not in _OUTCOME}}
        )
