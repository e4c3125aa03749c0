"""Changing a server's catalog. It takes an admin key."""

import msgspec

from toolcrib.core.errors import Problem
from toolcrib.core.selection import Selection
from toolcrib.core.settings import Settings
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.net.client import HttpClient
from toolcrib.publishing.importing import ImportReport, checked_keys, import_keys, read_source
from toolcrib.publishing.sync import SyncReport
from toolcrib.remote.client import Client, segment
from toolcrib.remote.definitions import Definitions


async def import_openapi(client: Client, source: str, name: str, given: Json) -> ImportReport:
    """The description is read here, with what it refers to, so the server opens no path and fetches nothing."""
    keys, http = import_keys(source, name, given), HttpClient(Settings())
    try:
        description = await read_source(source, keys, http)
    finally:
        await http.close()
    documents = {path: msgspec.json.decode(content) for path, content in description.export().items()}
    asked = {"toolkit": keys, "openapi": documents.pop(next(iter(documents))), "referenced": documents}
    return await _save(client, name, asked)


async def import_mcp(client: Client, name: str, given: Json) -> ImportReport:
    return await _save(client, name, {"toolkit": checked_keys(name, given)})


async def _save(client: Client, name: str, asked: Json) -> ImportReport:
    saved = await client.ask("PUT", f"/toolkits/{segment(name)}", asked)
    shown = saved["toolkit"]
    toolkit = Toolkit(
        slug=shown["slug"],
        name=shown["name"],
        description=shown["meta"]["description"],
        version=shown["meta"]["version"],
        base_url=shown["base_url"] or None,
        secret=asked["toolkit"].get("secret"),
        in_portal=True,
        tools=tuple(await Definitions(client).list(Selection(toolkits=(shown["slug"],)))),
    )
    return ImportReport(toolkit, [], [], [Problem(warning) for warning in saved["warnings"]])


async def sync(client: Client, check: bool) -> SyncReport:
    return msgspec.convert(await client.ask("POST", "/sync", {"check": check}), SyncReport)
