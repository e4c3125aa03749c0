"""Tool search on the pooled public set (ToolE, BFCL and RestBench), and the cost of a query over 10,000 tools."""

import hashlib
import json
import os
import statistics
import time
from unittest.mock import patch

from harness import HERE, Figure, github

from toolcrib import Tool, Toolcrib
from toolcrib.providers import OpenAIChat

DATA = HERE.parents[1] / "shared" / "search"
MODEL = "Xenova/all-MiniLM-L6-v2"


def with_model():
    return patch.dict(os.environ, TOOLCRIB_SEARCH_MODEL=MODEL, HF_HUB_DISABLE_TELEMETRY="1")


def read(kind):
    files = [DATA / f"{name}.{kind}.jsonl" for name in ("toole", "bfcl", "tmdb")]
    return [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]


def public_queries():
    return sorted(read("queries"), key=lambda q: hashlib.sha256(f"pool{q['query']}".encode()).digest())


def filled(crib, definitions):
    """Registers each, and gives the name behind each slug."""
    names = {}
    for definition in definitions:
        slug = "".join(c if c.isascii() and c.isalnum() else "_" for c in definition["name"])[:55]
        slug += f"_{len(names)}" * (slug.lower() in names)
        names[slug.lower()] = definition["name"]
        schema = {**definition["parameters"], "type": "object"}
        crib.register(
            Tool(slug=slug, description=definition["description"], input_parameters=schema),
            lambda **arguments: arguments,
        )
    return names


def recall(definitions, queries):
    with Toolcrib() as crib:
        names, shares = filled(crib, definitions), []
        for query in queries:
            found = {names[tool.slug.lower()] for tool in crib.search_tools(query["query"], limit=5)}
            shares.append(len(found & set(query["gold"])) / len(query["gold"]))
    return 100 * statistics.mean(shares)


def query_milliseconds(definitions, queries):
    copies = [{**one, "name": f"{one['name']}_v{n}"} for n in range(9) for one in definitions][:10_000]
    with Toolcrib() as crib:
        filled(crib, copies)
        crib.search_tools("build the index")
        times = []
        for query in queries:
            started = time.process_time()
            crib.search_tools(query["query"])
            times.append((time.process_time() - started) * 1000)
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def measure():
    definitions = read("tools")
    queries = public_queries()[:1000]
    yield Figure("recall@5, default", recall(definitions, queries), "%", at_least=64.3)
    median, slow = query_milliseconds(definitions, queries)
    yield Figure("a query over 10,000 tools, median", median, "ms")
    yield Figure("a query over 10,000 tools, 95th percentile", slow, "ms", at_most=10)
    with Toolcrib() as crib:
        count = len(crib.import_openapi(github(), "github").tools)
        size = len(json.dumps(OpenAIChat(crib, discovery=True).tools()))
    yield Figure(f"definitions for GitHub's {count} tools, discovery", size, "bytes", at_most=4000)
    with with_model():
        yield Figure("recall@5, with embeddings", recall(definitions, queries), "%", at_least=74.4)
        _, slow = query_milliseconds(definitions, queries[:200])
        yield Figure("a query with embeddings, 95th percentile", slow, "ms", at_most=150)
