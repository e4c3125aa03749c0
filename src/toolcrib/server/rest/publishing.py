"""Changing toolkits and agents. What is saved here is the portal's: what files define is changed in the files."""

import os
from typing import Annotated

import msgspec
from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.tool import Json
from toolcrib.openapi.bundle import ENTRY
from toolcrib.publishing.mcp_import import read_portal_tools
from toolcrib.publishing.portal import Portal
from toolcrib.publishing.portal_trust import Author, toolkit_keys
from toolcrib.server.asker import Admin, Asker
from toolcrib.server.rest.agents import AgentShown, shown_agent
from toolcrib.server.rest.shapes import Done, Strict
from toolcrib.server.rest.toolkits import ToolkitShown, shown_toolkit

router = APIRouter(tags=["publishing"])


class ToolkitChange(Strict):
    toolkit: Json = Field(
        {}, description="Keys as in a tool file. Those left out stay, and null takes one away."
    )
    tools: Json | None = Field(
        None, description="Tools as in a tool file. They replace those written before."
    )
    openapi: Json | None = Field(
        None, description="An OpenAPI or Swagger description: one tool an operation."
    )
    referenced: dict[str, Json] = Field({}, description="The files that it refers to, by their path from it.")


class ToolkitSaved(BaseModel):
    toolkit: ToolkitShown
    warnings: list[str]


class Sync(Strict):
    check: bool = False


def _portal(asker: Asker) -> tuple[Portal, Author]:
    return Portal(asker.services.published), Author(asker.actor, is_admin=True)


def _published(asker: Asker, action: str, target: str, detail: object = None) -> None:
    asker.audit(action, target, detail)
    asker.runtime.refresh()  # this caller's next request sees it


@router.put("/toolkits/{slug}")
def save_toolkit(asker: Admin, slug: str, asked: ToolkitChange) -> ToolkitSaved:
    """Make or change a toolkit, and publish it. Python and `${ENV}` cannot arrive this way.

    An MCP server's tools are read anew each time.
    """
    (portal, author), slug = _portal(asker), slug.lower()
    stored = portal.documents.get("toolkit", slug)
    keys = (toolkit_keys(stored.draft) if stored else {}) | asked.toolkit
    attachments: dict[str, bytes | None] = {}
    if asked.openapi is not None:
        keys["openapi"] = ENTRY
        attachments = dict.fromkeys(
            n for n in (stored.draft.attachments if stored else ()) if n.startswith("_")
        )
        documents = asked.referenced | {ENTRY: asked.openapi}
        attachments |= {name: msgspec.json.encode(document) for name, document in documents.items()}
    tools = asked.tools if asked.tools is not None else stored.draft.file.get("tools", {}) if stored else {}
    file = {
        "toolkits": {slug: {key: value for key, value in keys.items() if value is not None}},
        "tools": tools,
    }
    saved = portal.save_toolkit(
        author, slug, file, revision=stored.revision if stored else 0, attachments=attachments
    )
    _published(asker, "toolkit.save", slug, saved.version)
    catalog = asker.runtime.catalog
    if keys.get("mcp"):
        try:
            lister = asker.runtime.lister(catalog.settings)
            saved = read_portal_tools(portal, lister, author, catalog.toolkit(slug), catalog)
        except CallError as error:
            raise UsageError(f"{slug} is saved, but its tools could not be read. {error}") from error
        _published(asker, "toolkit.save", slug, saved.version)
    toolkit = asker.runtime.catalog.toolkit(slug)
    return ToolkitSaved(
        toolkit=shown_toolkit(asker, toolkit, len(toolkit.tools)), warnings=list(map(str, saved.warnings))
    )


@router.delete("/toolkits/{slug}")
def delete_toolkit(asker: Admin, slug: str) -> Done:
    """Its connected accounts stay."""
    portal, author = _portal(asker)
    portal.delete(author, "toolkit", slug.lower())
    _published(asker, "toolkit.delete", slug.lower())
    return Done()


@router.put("/agents/{slug}")
def save_agent(asker: Admin, slug: str, definition: Annotated[Json, Body()]) -> AgentShown:
    """Make or replace an agent, and publish it. The body has the keys of agent.yaml."""
    portal, author = _portal(asker)
    stored = portal.documents.get("agent", slug)
    portal.save_agent(author, slug, definition, revision=stored.revision if stored else 0)
    _published(asker, "agent.save", slug)
    return shown_agent(asker, asker.runtime.catalog.agent(slug))


@router.delete("/agents/{slug}")
def delete_agent(asker: Admin, slug: str) -> Done:
    """Keys that are bound to it can do nothing from then on."""
    portal, author = _portal(asker)
    portal.delete(author, "agent", slug)
    _published(asker, "agent.delete", slug)
    return Done()


@router.post("/sync")
def sync_workspace(asker: Admin, asked: Sync) -> Json:
    """Publish the files in the server's own workspace."""
    if os.environ.get("TOOLCRIB_DATABASE_URL"):
        raise UsageError(
            "This server has a shared store and no files. Run `toolcrib sync` where the files are."
        )
    shown: Json = msgspec.to_builtins(asker.runtime.sync(check=asked.check, by=asker.actor))
    return shown
