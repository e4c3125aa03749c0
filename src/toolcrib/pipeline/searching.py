"""Keeps a search index for each view of the catalog, and embeddings for each version of a toolkit."""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from toolcrib.core.catalog import Catalog, ToolsBySlug
from toolcrib.core.documents import whole_characters
from toolcrib.core.tool import Tool

if TYPE_CHECKING:
    from toolcrib.store.expiring import ExpiringValues
from toolcrib.search.fulltext import MAX_QUERY_CHARACTERS
from toolcrib.search.tools import ToolIndex, searched_text
from toolcrib.search.words import spaced

VECTOR_SECONDS = 90 * 86400
_KIND = "embeddings"
_building = threading.Lock()


def _vectors(kept: "ExpiringValues", model: str, tools: Sequence[Tool]) -> bytes:
    """Stored under the hash of what was embedded, so each version is embedded once for all processes."""
    from toolcrib.net.embeddings import embedder

    texts = [f"{spaced(name)}: {about} {arguments}" for name, about, arguments in map(searched_text, tools)]
    key = hashlib.sha256("\0".join((model, *texts)).encode()).hexdigest()
    if (stored := kept.get(_KIND, key)) is None:
        stored = embedder(model).embed(texts)
        kept.put(_KIND, key, stored, VECTOR_SECONDS)
    return stored


def is_indexed(catalog: Catalog, view: ToolsBySlug) -> bool:
    return ("search", id(view)) in catalog.memo


def ranked(
    catalog: Catalog,
    view: ToolsBySlug,
    among: list[Tool],
    query: str,
    limit: int | None,
    kept: Callable[[], "ExpiringValues"],
    root: Path | None,
) -> list[Tool]:
    """Blocks. `among` is part of `view`, which belongs to the catalog."""
    if not among:
        return []
    model = os.environ.get("TOOLCRIB_SEARCH_MODEL") or catalog.settings.search_model
    if model and root and (root / model).is_dir():
        model = str(root / model)
    if (key := ("search", id(view))) not in catalog.memo:
        with _building:
            if key not in catalog.memo:
                tools = sorted(view.values(), key=lambda tool: tool.toolkit)
                groups = groupby(tools, lambda tool: tool.toolkit)
                vectors = model and b"".join(_vectors(kept(), model, list(group)) for _, group in groups)
                catalog.memo[key] = (ToolIndex(tools), vectors)
    index: ToolIndex = catalog.memo[key][0]
    query, likeness = whole_characters(query[:MAX_QUERY_CHARACTERS]), None
    if model and catalog.memo[key][1]:
        from toolcrib.net.embeddings import embedder

        likeness = embedder(model).likeness(query, catalog.memo[key][1])
    if len(among) == len(view):
        return index.rank(query, limit or len(view), likeness)
    wanted = {tool.slug for tool in among}
    return [tool for tool in index.rank(query, len(view), likeness) if tool.slug in wanted]
