"""Tool search on real APIs, for model-labelled requests, beside FastMCP's search."""

import json
import statistics
import tempfile
import tracemalloc
from collections import defaultdict

from bench_search import with_model
from harness import Figure, probe
from real_apis import FRESH, REQUESTS, imported, labelled, operation

from toolcrib.search.tools import ToolIndex

STYLES = ("plain", "worded")
TARGETS = {
    ("plain", "first", "Toolcrib"): 85,
    ("plain", "in five", "Toolcrib"): 97,
    ("worded", "in five", "Toolcrib"): 60,
    ("worded", "in five", "with embeddings"): 75,
}


def ours(api, asks):
    with imported(api) as crib:
        return [[tool.slug for tool in crib.search_tools(ask)] for ask in asks], crib.list_tools()


def fastmcps(tools, asks):
    """It is given the same definitions."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump([[(tool.slug, tool.description, tool.input_parameters) for tool in tools], asks], file)
        file.flush()
        return probe("fastmcp", "search", file.name)


def measure():
    marks, every = defaultdict(list), []
    for api in REQUESTS | FRESH:
        asked = [
            (name, style, *one)
            for name, batch in (("tuning", REQUESTS), ("held out", FRESH))
            for style in STYLES
            for one in labelled(batch, api, style)
        ]
        asks = [text for _, _, text, _ in asked]
        by_words, tools = ours(api, asks)
        with with_model():
            by_meaning, _ = ours(api, asks)
        every += tools
        operations = {tool.slug: operation(tool) for tool in tools}
        sides = {"Toolcrib": by_words, "with embeddings": by_meaning, "FastMCP": fastmcps(tools, asks)}
        for side, results in sides.items():
            for (batch, style, text, right), found in zip(asked, results, strict=True):
                assert right & set(operations.values()), f"{api} has no operation for {text!r}"
                hits = [operations[slug] in right for slug in found]
                marks[batch, style, "first", side].append(any(hits[:1]))
                marks[batch, style, "in five", side].append(any(hits))
    for (batch, *rest), hits in sorted(marks.items()):
        label = f"{len(hits)} {batch}, {', '.join(rest)}"
        target = TARGETS.get(tuple(rest)) if batch == "held out" else None
        yield Figure(label, 100 * statistics.mean(hits), "%", at_least=target)
    tracemalloc.start()
    index = ToolIndex(every)
    yield Figure(f"the index of {len(index.tools):,} tools", tracemalloc.get_traced_memory()[0] / 1e6, "MB")
    tracemalloc.stop()
