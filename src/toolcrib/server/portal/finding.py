"""The portal's search boxes."""

from collections.abc import Callable, Sequence

from toolcrib.core.tool import Tool
from toolcrib.search.fulltext import FullText

_NEAREST = 20


def holds_words(query: str) -> Callable[..., bool]:
    words = query.lower().split()
    return lambda *texts: all(word in " ".join(texts).lower() for word in words)


def searched(tools: Sequence[Tool], query: str) -> Sequence[Tool]:
    """Those that hold every word, the ones with them in the slug first. Failing that, the nearest."""
    if not query:
        return tools
    holds = holds_words(query)
    found = [tool for tool in tools if holds(tool.slug, tool.name, tool.description[:400], tool.url or "")]
    if found:
        return sorted(found, key=lambda tool: not holds(tool.slug))
    # The index that models search holds far more text, and a page would wait for it after each change.
    index = FullText(((tool.slug, tool.description[:100]) for tool in tools), (2.0, 1.0))
    return [tools[position] for position, _ in index.rank(query, _NEAREST)]
