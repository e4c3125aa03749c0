"""Listing and reading toolkits."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from toolcrib.core.auth_schemes import connect_fields, schemes_of
from toolcrib.core.errors import NotFoundError
from toolcrib.core.form_fields import FormField
from toolcrib.core.pins import LATEST
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.policy.calls import toolkits_of
from toolcrib.server.api_request import Api, ApiRequest
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Name, Page, Paged, Paging, Strict, iso
from toolcrib.server.rest.tools import chosen_version

router = APIRouter(tags=["toolkits"], route_class=Route)


class Meta(BaseModel):
    description: str
    logo: str = ""
    categories: list[Json] = []
    tools_count: int
    triggers_count: int = 0
    version: str
    available_versions: list[str]
    created_at: str
    updated_at: str


class ToolkitShown(BaseModel):
    slug: str
    name: str
    enabled: bool = True
    is_local_toolkit: bool = False
    no_auth: bool
    auth_schemes: list[str]
    composio_managed_auth_schemes: list[str]
    base_url: str
    meta: Meta
    auth_config_details: list[Json]


def _fields(asked: list[FormField]) -> Json:
    fields = [
        {
            "name": each.name.removeprefix("var."),
            "displayName": each.label,
            "description": each.hint or each.label,
        }
        | {
            "type": "string",
            "required": each.required or each.control == "secret",
            "is_secret": each.control == "secret",
        }
        for each in asked
    ]
    return {
        "required": [each for each in fields if each["required"]],
        "optional": [each for each in fields if not each["required"]],
    }


def _auth_details(toolkit: Toolkit, scheme: str) -> Json:
    application = [
        FormField("Client id", name="client_id"),
        FormField("Client secret", "", "secret", name="client_secret"),
    ]
    fields = {
        "auth_config_creation": _fields(application if scheme == "OAUTH2" else []),
        "connected_account_initiation": _fields(connect_fields(toolkit, scheme)),
    }
    return {"name": scheme.lower(), "mode": scheme, "fields": fields}


def shown_toolkit(api: ApiRequest, toolkit: Toolkit, count: int) -> ToolkitShown:
    """It blocks."""
    versions = api.app.toolkits.recent_versions(toolkit.id)
    schemes = [] if toolkit.no_auth and not toolkit.security_schemes else schemes_of(toolkit)
    meta = Meta(
        description=toolkit.description,
        tools_count=count,
        triggers_count=len(toolkit.triggers),
        version=toolkit.version,
        available_versions=[version.version for version in versions if not version.withdrawn],
        created_at=iso(versions[-1].created_at if versions else 0),
        updated_at=iso(versions[0].created_at if versions else 0),
    )
    return ToolkitShown(
        slug=toolkit.slug,
        name=toolkit.name or toolkit.slug,
        no_auth=toolkit.no_auth,
        auth_schemes=schemes,
        composio_managed_auth_schemes=schemes[:1],
        base_url=toolkit.base_url or "",
        meta=meta,
        auth_config_details=[_auth_details(toolkit, scheme) for scheme in schemes],
    )


def _page(api: ApiRequest, paging: Paging, found: list[tuple[Toolkit, int]]) -> Page[ToolkitShown]:
    return paging.page(
        found, lambda pair: f"{pair[0].slug} {pair[0].id}", lambda pair: shown_toolkit(api, *pair)
    )


@router.get("/toolkits")
def list_toolkits(
    api: Api,
    paging: Paged,
    search: Annotated[str, Query(description="Part of a name or a description.")] = "",
    category: Annotated[
        str | None, Query(description="Toolkits have no categories, so none matches.")
    ] = None,
    managed_by: Literal["all", "composio", "project"] = "all",
) -> Page[ToolkitShown]:
    """List the toolkits that the key may use, ordered by slug."""
    found = [
        (toolkit, count)
        for toolkit, count in toolkits_of(api.principal, api.app.catalog)
        if not category and search.lower() in f"{toolkit.slug} {toolkit.name} {toolkit.description}".lower()
    ]
    return _page(api, paging, found)


class ManyToolkits(Strict):
    toolkits: list[Name] | None = Field(None, description="The toolkits' slugs. Defaults to all toolkits.")
    category: Name | None = None
    managed_by: Literal["all", "composio", "project"] = "all"
    sort_by: Literal["usage", "alphabetically"] | None = Field(
        None, description="Ignored. Toolkits are always ordered by slug."
    )
    limit: int | None = Field(None, ge=1, le=10**9)
    cursor: str | None = None


@router.post("/toolkits/multi")
def list_many_toolkits(api: Api, asked: ManyToolkits) -> Page[ToolkitShown]:
    """Get several toolkits by slug. Toolkits that the key may not use are left out."""
    wanted = None if asked.toolkits is None else {slug.lower() for slug in asked.toolkits}
    found = [
        pair
        for pair in toolkits_of(api.principal, api.app.catalog)
        if not asked.category and (wanted is None or pair[0].slug in wanted)
    ]
    return _page(api, Paging(asked.limit, asked.cursor), found)


@router.get("/toolkits/categories")
async def list_categories(paging: Paged) -> Page[Json]:
    """Return an empty list. This route exists for Composio's clients."""
    return paging.page(list[Json](), None, dict)


@router.get("/toolkits/{slug}")
def get_toolkit(api: Api, slug: str, version: str | None = None) -> ToolkitShown:
    """Get one toolkit, with its versions and the ways to connect to it."""
    for toolkit, count in sorted(
        toolkits_of(api.principal, api.app.catalog), key=lambda pair: pair[0].owner is not None
    ):
        if toolkit.slug == slug.lower():
            shown, version = shown_toolkit(api, toolkit, count), chosen_version(version) or LATEST
            if version != LATEST:
                if version not in shown.meta.available_versions:
                    raise NotFoundError(f"The toolkit {toolkit.slug} has no version {version[:40]!r}.")
                shown.meta.version = version
            return shown
    raise NotFoundError(f"There is no toolkit {slug[:80]!r}.")
