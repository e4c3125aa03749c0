"""A catalog in which some toolkits stand at earlier versions, under today's rules."""

from collections.abc import Mapping

from msgspec.structs import replace

from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import NotFoundError
from toolcrib.core.tool import Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.publishing.published import Published
from toolcrib.workspace.codec import base_origin

_KEPT_CATALOGS = 32


def under_todays_rules(old: Toolkit, today: Toolkit) -> Toolkit:
    """Schemas, requests and code are the version's. Origins, secrets and `fixed` are today's."""
    then, now = base_origin(old), base_origin(today)
    current = {(tool.slug.lower(), tool.only_for): tool for tool in today.tools}

    def moved(url: str) -> str:
        return now + url.removeprefix(then) if then and now and f"{url}/".startswith(f"{then}/") else url

    def ruled(tool: Tool) -> Tool:
        rules = current.get((tool.slug.lower(), tool.only_for), tool)
        api = {name: replace(endpoint, server=moved(endpoint.server)) for name, endpoint in tool.api.items()}
        return replace(tool, api=api, fixed=rules.fixed, secrets=rules.secrets)

    return replace(
        today,
        version=old.version,
        base_url=old.base_url and moved(old.base_url),
        logo=old.logo,
        openapi=old.openapi,
        files=old.files,
        tools=tuple(ruled(tool) for tool in old.tools if tool.slug.lower() not in today.disabled),
    )


def pinned(catalog: Catalog, published: Published, pins: Mapping[str, str]) -> Catalog:
    """`pins` maps toolkit ids to versions. Raises NotFoundError for one that is unknown or withdrawn."""
    for toolkit_id, version in pins.items():
        if any(known.version == version and known.withdrawn for known in published.versions(toolkit_id)):
            newest = catalog.toolkits[toolkit_id].version
            raise NotFoundError(f"Version {version} of {toolkit_id} was withdrawn. Move to {newest}.")
    kept: dict[frozenset[tuple[str, str]], Catalog] = catalog.memo.setdefault("pinned", {})
    if (found := kept.get(key := frozenset(pins.items()))) is None:
        toolkits = [
            under_todays_rules(published.toolkit(id, pin), catalog.toolkits[id]) for id, pin in pins.items()
        ]
        stored = {digest for toolkit in toolkits for digest in toolkit.files.values()}
        # A slug that another toolkit holds today stays with that toolkit.
        others = [toolkit for toolkit in catalog.toolkits.values() if toolkit.id not in pins]
        found = Catalog(
            [*toolkits, *others],
            catalog.agents.values(),
            catalog.settings,
            lambda digest: (published.read_blob if digest in stored else catalog.read_blob)(digest),
        )
        if len(kept) >= _KEPT_CATALOGS:
            kept.clear()
        kept[key] = found
    return found
