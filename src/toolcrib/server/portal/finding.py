"""The portal's search boxes."""

from collections.abc import Callable, Sequence

from toolcrib.core.catalog import Catalog
from toolcrib.core.tool import Tool
from toolcrib.search.tools import index_of

_NEAREST = 20
_KEPT_INDEXES = 4


def holds_words(query: str) -> Callable[..., bool]:
    words = query.lower().split()
    return lambda *texts: all(word in " ".join(texts).lower() for word in words)


def searched(tools: Sequence[Tool], query: str, catalog: Catalog) -> Sequence[Tool]:
    """Those that hold every word, or failing that the nearest, in the order in which a model would find them."""
    if not query:
        return tools
    holds = holds_words(query)
    found = [tool for tool in tools if holds(tool.slug, tool.name, tool.description[:400], tool.url or "")]
    found.sort(key=lambda tool: not holds(tool.slug))
    if len(found) == 1 or (found and len(query.split()) == 1):  # a part of a name, which needs no index
        return found
    kept, key = catalog.memo.get("portal search", {}), tuple(map(id, tools))
    index = kept.get(key) or index_of(tools, catalog)
    catalog.memo["portal search"] = dict(list((kept | {key: index}).items())[-_KEPT_INDEXES:])
    places = {tool.slug: place for place, tool in enumerate(index.rank(query, _NEAREST))}
    best = min(places, key=places.__getitem__, default=None)
    # The best tool may say `add` where the query says `create`.
    shown = (
        found if any(tool.slug == best for tool in found) else [t for t in tools if t.slug in places] + found
    )
    return sorted(
        {id(tool): tool for tool in shown}.values(), key=lambda tool: places.get(tool.slug, _NEAREST)
    )
