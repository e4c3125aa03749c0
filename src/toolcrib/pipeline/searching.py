"""Keeps a search index for each view of the catalog, and embeddings for each version of a toolkit."""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from toolcrib.core.catalog import Catalog, ToolsBySlug
from toolcrib.core.documents import whole_characters
from toolcrib.core.tool import Tool

if TYPE_CHECKING:
    from toolcrib.store.expiring import ExpiringValues
from toolcrib.search.fulltext import MAX_QUERY_CHARACTERS
from toolcrib.search.profile import embedded_texts
from toolcrib.search.tools import ToolIndex, index_of

VECTOR_SECONDS = 90 * 86400
_KIND = "embeddings"
_building = threading.Lock()


def _vectors(kept: "ExpiringValues", model: str, tools: Sequence[Tool]) -> bytes:
    """Stored under the hash of what was embedded, so each version is embedded once for all processes."""
    from toolcrib.net.embeddings import embedder

    texts = [embedded_texts(tool) for tool in tools]
    key = hashlib.sha256(msgspec.json.encode((model, texts))).hexdigest()
    if (stored := kept.get(_KIND, key)) is None:
        stored = embedder(model).embed(texts)
        kept.put(_KIND, key, stored, VECTOR_SECONDS)
    return stored


def is_indexed(catalog: Catalog, view: ToolsBySlug) -> bool:
    return ("search", id(view)) in catalog.memo


def ranked(
    catalog: Catalog,
    view: ToolsBySlug,
    among: list[Tool] | None,
    query: str,
    limit: int | None,
    kept: Callable[[], "ExpiringValues"],
    root: Path | None,
) -> list[Tool]:
    """Blocks. `among` is part of `view`, which belongs to the catalog, or None for all of it."""
    if not view or among == []:
        return []
    model = os.environ.get("TOOLCRIB_SEARCH_MODEL") or catalog.settings.search_model
    if model and root and (root / model).is_dir():
        model = str(root / model)
    if (key := ("search", id(view))) not in catalog.memo:
        with _building:
            if key not in catalog.memo:
                made = index_of(view.values(), catalog)
                groups = groupby(made.tools, lambda tool: tool.toolkit)
                vectors = model and b"".join(_vectors(kept(), model, list(group)) for _, group in groups)
                catalog.memo[key] = (made, vectors)
    index: ToolIndex = catalog.memo[key][0]
    query, likeness = whole_characters(query[:MAX_QUERY_CHARACTERS]), None
    if model and catalog.memo[key][1]:
        from toolcrib.net.embeddings import embedder

        likeness = embedder(model).likeness(query, catalog.memo[key][1])
    slugs = None if among is None or len(among) == len(view) else [tool.slug for tool in among]
    return index.rank(query, limit or len(view), likeness, slugs)
