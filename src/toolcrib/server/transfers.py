"""Files by short-lived signed URL. They wait in the store, so that any server can take or give them."""

import asyncio
import hashlib
import time
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from secrets import token_hex
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import Response

from toolcrib.app.app import App
from toolcrib.capacity.threads import heavy, heavy_if, is_large
from toolcrib.core.errors import ConflictError, NotFoundError, UsageError
from toolcrib.server.api_request import ApiRequest
from toolcrib.server.bodies import read_body, room_for_file, too_large
from toolcrib.server.errors import json_response
from toolcrib.server.options import MAX_UPLOAD_BYTES

LINK_SECONDS = 900
UPLOAD_SECONDS = 3600
_UPLOAD, _DOWNLOAD = "upload", "download"


def offer_upload(api: ApiRequest, md5: str | None) -> tuple[str, str]:
    """The name that a file will have, which only this key can use, and the URL to PUT it to. It blocks."""
    name = f"{_UPLOAD}_{token_hex(16)}"
    token = api.app.door_state.sign_link(
        _UPLOAD, [f"{api.principal.key_id}/{name}", md5], time.time() + LINK_SECONDS
    )
    return name, f"{api.base_url}/files/{token}"


def offer_download(api: ApiRequest, name: str, mimetype: str, content: bytes) -> str:
    """A URL for the file. It blocks."""
    id = token_hex(16)
    api.app.door_state.put(_DOWNLOAD, id, content, LINK_SECONDS)
    described = [id, name[:200], mimetype[:200]]
    token = api.app.door_state.sign_link(_DOWNLOAD, described, time.time() + LINK_SECONDS)
    return f"{api.base_url}/files/{token}"


def _upload_in(value: Any) -> str | None:
    name = value.get("s3key") if isinstance(value, dict) else None
    return name if isinstance(name, str) and name.startswith(f"{_UPLOAD}_") and name.isprintable() else None


def _uploads_in(value: Any) -> Iterator[str]:
    if name := _upload_in(value):
        yield name
    else:
        for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            if isinstance(item, dict | list):
                yield from _uploads_in(item)


async def with_uploads(api: ApiRequest, arguments: Any) -> Any:
    """The arguments with each `{name, mimetype, s3key}` turned into the file that it names."""
    state, prefix = api.app.door_state, f"{api.principal.key_id}/"
    if not (uses := await heavy_if(is_large(arguments), lambda: Counter(_uploads_in(arguments)))):
        return arguments

    def missing(name: str) -> UsageError:
        return UsageError(f"This key has no upload {name[:50]!r}. An upload is kept for an hour.")

    def size_of(name: str) -> int:
        if (size := state.size(_UPLOAD, prefix + name)) is None:
            raise missing(name)
        return size

    def encoded(name: str) -> str:
        if (content := state.get(_UPLOAD, prefix + name)) is None:
            raise missing(name)
        return b64encode(content).decode()

    if (
        size := await asyncio.to_thread(sum, (size_of(name) * uses[name] for name in uses))
    ) > MAX_UPLOAD_BYTES:
        raise too_large(MAX_UPLOAD_BYTES)
    await room_for_file(size)
    files = await asyncio.to_thread(lambda: {name: encoded(name) for name in uses})

    def filled(value: Any) -> Any:
        if name := _upload_in(value):
            return {key: item for key, item in value.items() if key != "s3key"} | {
                "content_base64": files[name]
            }
        if isinstance(value, dict):
            return {key: filled(item) for key, item in value.items()}
        return [filled(item) for item in value] if isinstance(value, list) else value

    return await heavy(filled, arguments)


def mount(server: FastAPI, app: App) -> None:
    state = app.door_state

    def keep(id: str, md5: str | None, content: bytes) -> None:
        if md5 and hashlib.md5(content, usedforsecurity=False).hexdigest() != md5.lower():
            raise UsageError(
                "The file's md5 differs from the one in the upload request. Send the file again."
            )
        is_first = state.claim(_UPLOAD, id, content, UPLOAD_SECONDS)
        if not is_first and state.get(_UPLOAD, id) != content:
            raise ConflictError("A different file was already sent to this link. Request a new link.")

    @server.put("/files/{token}")
    async def upload(token: str, request: Request) -> Response:
        id, md5 = await asyncio.to_thread(state.read_link, _UPLOAD, token)
        await asyncio.to_thread(
            keep, id, md5, await read_body(request.receive, MAX_UPLOAD_BYTES, is_file=True)
        )
        return json_response({"success": True})

    @server.get("/files/{token}")
    async def download(token: str) -> Response:
        id, name, mimetype = await asyncio.to_thread(state.read_link, _DOWNLOAD, token)
        size = await asyncio.to_thread(state.size, _DOWNLOAD, id)
        await room_for_file(size or 0)
        if (content := await asyncio.to_thread(state.get, _DOWNLOAD, id)) is None:
            raise NotFoundError("This file has expired.")
        # A stranger's bytes on our origin: never shown as a page.
        headers = {
            "content-type": quote(mimetype, safe="/+"),
            "content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
            "content-security-policy": "sandbox; default-src 'none'",
            "x-content-type-options": "nosniff",
            "cache-control": "no-store",
        }
        return Response(content, headers=headers)
