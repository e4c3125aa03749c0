"""Changing toolkits and agents. What is saved here is the portal's: what files define is changed in the files."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from toolcrib.app.toolkit_edits import ToolkitEdit
from toolcrib.core.apps import AppChoices
from toolcrib.core.drafts import toolkit_keys
from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.media import ZIP
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import IMPORTED_DESCRIPTION
from toolcrib.publishing.portal_export import zipped
from toolcrib.review.pending import ReviewNeeded
from toolcrib.server.api_request import Api
from toolcrib.server.rest.agents import AgentShown, shown_agent
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Done, Strict
from toolcrib.server.rest.toolkits import ToolkitShown, shown_toolkit
from toolcrib.sources.base import source_in

router = APIRouter(tags=["publishing"], route_class=Route)


class ToolkitChange(Strict):
    toolkit: Json = Field(
        {},
        description="The toolkit's keys, as in a tool file. "
        "A key that you leave out stays as it is, and null removes a key.",
    )
    tools: Json | None = Field(
        None, description="Tools, as in a tool file. They replace the toolkit's hand-written tools."
    )
    triggers: Json | None = Field(
        None, description="Triggers, as in a tool file. They replace the toolkit's triggers."
    )
    openapi: Json | None = Field(
        None, description="An OpenAPI or Swagger spec. Each operation becomes a tool."
    )
    referenced: dict[str, Json] = Field(
        {}, description="The files that the spec refers to, keyed by their path relative to the spec."
    )
    schema_file: str | None = Field(
        None,
        description="For a toolkit with the key `graphql`: the schema, as SDL or introspection JSON. "
        "By default it is fetched from the API.",
    )


class AppAddition(Strict):
    name: str | None = Field(None, description="The toolkit's slug. Defaults to the app's name.")
    base_url: str | None = Field(
        None, description="The base URL of a self-hosted installation of the service."
    )
    variables: dict[str, str] = Field({}, description="Values that all accounts share.")
    per_user: bool | None = Field(None, description="Have each user connect their own account.")
    oauth: bool | None = Field(None, description="Connect through the OAuth app in the secret `<name>-app`.")


class ToolkitSaved(BaseModel):
    toolkit: ToolkitShown
    warnings: list[str]


class Review(BaseModel):
    changes: list[Json] = Field(
        description="Each change has `kind`, `slug`, `message`, `tools` and `agents`."
    )
    notes: list[str]


DryRun = Annotated[bool, Query(description="Return the review of the change without making it.")]


def _confirmed(dry_run: bool) -> str | None:
    return "" if dry_run else None


async def answer_with_review(_: Request, pending: Exception) -> Response:
    assert isinstance(pending, ReviewNeeded)
    return JSONResponse({"changes": msgspec.to_builtins(pending.changes), "notes": pending.notes})


class Sync(Strict):
    check: bool = False


@router.put("/toolkits/{slug}")
def save_toolkit(api: Api, slug: str, asked: ToolkitChange, dry_run: DryRun = False) -> ToolkitSaved | Review:
    """Create or change a toolkit, and publish it. Python code and `${ENV}` are not accepted here.

    An MCP server's tools are listed again on every save. A GraphQL API or a database is contacted when the
    body has its key.
    """
    toolkits, slug = api.app.toolkits, slug.lower()
    stored = toolkits.document(api.principal, "toolkit", slug)
    keys = (toolkit_keys(stored.draft) if stored else {}) | asked.toolkit
    tools = asked.tools if asked.tools is not None else stored.draft.file.get("tools", {}) if stored else {}
    edit = ToolkitEdit(
        {key: value for key, value in keys.items() if value is not None}, tools, triggers=asked.triggers
    )
    if asked.openapi is not None:
        edit.describe_by(
            stored,
            {
                name: msgspec.json.encode(each)
                for name, each in (asked.referenced | {IMPORTED_DESCRIPTION: asked.openapi}).items()
            },
        )
    source = source_in(edit.keys)[0]
    relist = bool(source and (source.is_listed or source.toolkit_key in asked.toolkit))
    if asked.schema_file is not None:
        if not (source and source.kept_file):
            raise UsageError('With schema_file, the toolkit also needs the key "graphql": "_schema.graphql".')
        edit.keep_file(source, source.kept_form(asked.schema_file.encode(errors="replace"), "schema_file"))
        relist = False
    edit.confirmed, revision = _confirmed(dry_run), stored.revision if stored else 0
    try:
        saved = toolkits.save(api.principal, slug, edit, revision=revision, relist=relist)
    except CallError as error:
        if dry_run or not (source and source.is_listed):
            raise UsageError(f"The tools of {slug} could not be read. {error}") from error
        toolkits.save(api.principal, slug, edit, revision=revision)
        raise UsageError(f"{slug} is saved, but its tools could not be read. {error}") from error
    toolkit = api.app.catalog.toolkit(slug)
    return ToolkitSaved(
        toolkit=shown_toolkit(api, toolkit, len(toolkit.tools)), warnings=list(map(str, saved.warnings))
    )


@router.delete("/toolkits/{slug}")
def delete_toolkit(api: Api, slug: str, dry_run: DryRun = False) -> Done | Review:
    """Delete a toolkit and its versions. Its connected accounts are kept, but disabled."""
    api.app.toolkits.delete(api.principal, slug.lower(), confirmed=_confirmed(dry_run))
    return Done()


@router.get("/apps")
def list_apps(api: Api, search: Annotated[str, Query(max_length=200)] = "") -> Json:
    """The ready apps, each with the slugs of its tools and triggers."""
    return {"items": msgspec.to_builtins(api.app.apps.search(search))}


@router.post("/apps/{app}")
def add_app(api: Api, app: str, asked: AppAddition, dry_run: DryRun = False) -> ToolkitSaved | Review:
    """Add a ready app as a toolkit. Adding it again updates it, and keeps what has been edited since."""
    choices = AppChoices(**asked.model_dump(exclude={"name"}))
    added = api.app.apps.add_to_portal(
        api.principal, app, asked.name, choices, confirmed=_confirmed(dry_run), reviews_new=True
    )
    shown = shown_toolkit(api, added.toolkit, len(added.toolkit.tools))
    return ToolkitSaved(toolkit=shown, warnings=list(map(str, added.warnings)))


@router.get("/toolkits/{slug}/export", response_class=Response, responses={200: {"content": {ZIP: {}}}})
def export_toolkit(api: Api, slug: str) -> Response:
    """Download the toolkit's files as a ZIP, laid out as in a workspace."""
    return Response(zipped(api.app.toolkits.export(api.principal, slug.lower())), media_type=ZIP)


@router.put("/agents/{slug}")
def save_agent(
    api: Api, slug: str, definition: Annotated[Json, Body()], dry_run: DryRun = False
) -> AgentShown | Review:
    """Create or replace an agent, and publish it. The body has the keys of agent.yaml."""
    api.app.agents.save(api.principal, slug, definition, revision=None, confirmed=_confirmed(dry_run))
    return shown_agent(api, api.app.catalog.agent(slug))


@router.delete("/agents/{slug}")
def delete_agent(api: Api, slug: str, dry_run: DryRun = False) -> Done | Review:
    """Delete an agent, and revoke its keys and sign-ins."""
    api.app.agents.delete(api.principal, slug, confirmed=_confirmed(dry_run))
    return Done()


@router.get("/review")
def review_workspace(api: Api) -> Review:
    """List what a sync of the server's own workspace would change."""
    changes, warnings = api.app.workspace.review(api.principal)
    return Review(changes=msgspec.to_builtins(changes), notes=list(map(str, warnings)))


@router.post("/sync")
def sync_workspace(api: Api, asked: Sync) -> Json:
    """Publish the files in the server's own workspace."""
    shown: Json = msgspec.to_builtins(api.app.workspace.sync(api.principal, check=asked.check))
    return shown
