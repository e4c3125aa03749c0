"""A catalog in which some toolkits stand at earlier versions, under today's rules."""

from collections.abc import Mapping

from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import NotFoundError
from toolcrib.policy.pins import under_todays_rules
from toolcrib.publishing.published import Published

_KEPT_CATALOGS = 32


def pinned(catalog: Catalog, published: Published, pins: Mapping[str, str]) -> Catalog:
    """`pins` maps toolkit ids to versions. Raises NotFoundError for one that is unknown or withdrawn."""
    for toolkit_id, version in pins.items():
        if any(known.version == version and known.withdrawn for known in published.versions(toolkit_id)):
            newest = catalog.toolkits[toolkit_id].version
            raise NotFoundError(f"Version {version} of {toolkit_id} was withdrawn. Move to {newest}.")
    kept: dict[frozenset[tuple[str, str]], Catalog] = catalog.memo.setdefault("pinned", {})
    if (found := kept.get(key := frozenset(pins.items()))) is None:
        toolkits = [under_todays_rules(published.toolkit(id, pin), catalog) for id, pin in pins.items()]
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
