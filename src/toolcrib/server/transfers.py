"""Files by short-lived signed URL. They wait in the store, so that any server can take or give them."""

import asyncio
import hashlib
import time
from base64 import b64encode
from secrets import token_hex
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import Response

from toolcrib.app.app import App
from toolcrib.core.errors import ConflictError, NotFoundError, UsageError
from toolcrib.server.api_request import ApiRequest
from toolcrib.server.bodies import read_body, too_large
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


def with_uploads(api: ApiRequest, arguments: Any) -> Any:
    """The arguments with each `{name, mimetype, s3key}` turned into the file that it names. It blocks."""
    size = 0

    def filled(value: Any) -> Any:
        nonlocal size
        if isinstance(value, list):
            return [filled(item) for item in value]
        if not isinstance(value, dict):
            return value
        name = value.get("s3key")
        if not (isinstance(name, str) and name.startswith(f"{_UPLOAD}_") and name.isprintable()):
            return {key: filled(item) for key, item in value.items()}
        if (content := api.app.door_state.get(_UPLOAD, f"{api.principal.key_id}/{name}")) is None:
            raise UsageError(f"There is no upload {name[:50]!r} of this key. An upload is kept for an hour.")
        if (size := size + len(content)) > MAX_UPLOAD_BYTES:
            raise too_large(MAX_UPLOAD_BYTES)
        rest = {key: item for key, item in value.items() if key != "s3key"}
        return rest | {"content_base64": b64encode(content).decode()}

    return filled(arguments)


def mount(server: FastAPI, app: App) -> None:
    state = app.door_state

    def keep(id: str, md5: str | None, content: bytes) -> None:
        if md5 and hashlib.md5(content, usedforsecurity=False).hexdigest() != md5.lower():
            raise UsageError("The file does not have the md5 that was announced. Send it again.")
        is_first = state.claim(_UPLOAD, id, content, UPLOAD_SECONDS)
        if not is_first and state.get(_UPLOAD, id) != content:
            raise ConflictError("Another file was sent to this link already. Ask for a new one.")

    @server.put("/files/{token}")
    async def upload(token: str, request: Request) -> Response:
        id, md5 = await asyncio.to_thread(state.read_link, _UPLOAD, token)
        await asyncio.to_thread(keep, id, md5, await read_body(request.receive, MAX_UPLOAD_BYTES))
        return json_response({"success": True})

    @server.get("/files/{token}")
    def download(token: str) -> Response:
        id, name, mimetype = state.read_link(_DOWNLOAD, token)
        if (content := state.get(_DOWNLOAD, id)) is None:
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
