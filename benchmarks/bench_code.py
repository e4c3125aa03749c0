"""Code mode: what a model reads for one job on a real Gitea, what a run costs, and what bad code costs others."""

import json
import statistics
import time
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness import SHOP, Figure, github, upstream

from support.gitea import gitea
from toolcrib import Toolcrib
from toolcrib.providers import OpenAIChat

ISSUES, LABELS, PEOPLE = 300, ("bug", "feature", "docs", "question"), ("demo", "ana", "ben")
LISTING = {"owner": "demo", "repo": "shop", "state": "open", "limit": 50}
JOB = f"""\
from collections import Counter
counts, page = Counter(), 1
while issues := (await call("GITEA_ISSUE_LIST_ISSUES", {LISTING} | {{"page": page}}))["result"]:
    for issue in issues:
        for label in issue["labels"]:
            for person in issue["assignees"] or [{{"login": "nobody"}}]:
                counts[label["name"], person["login"]] += 1
    page += 1
counts
"""
BAD_CODE = (
    "while True: pass",
    "x = [str(n) * 1000 for n in range(10**9)]",
    "while True: print('a' * 100)",
    "await asyncio.gather(*[call('nothing') for _ in range(100_000)])",
    "list(range(3_000_000))",
)


def filled(server):
    """Makes the issues, and gives the right answer."""

    def send(method, path, **body):
        headers = {"Authorization": f"token {server.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            f"{server.url}/api/v1{path}", json.dumps(body).encode(), headers, method=method
        )
        with urllib.request.urlopen(request) as reply:
            return json.loads(reply.read() or "null")

    send("POST", "/user/repos", name="shop")
    for name in PEOPLE[1:]:
        send("POST", "/admin/users", username=name, email=f"{name}@example.test", password=server.password)
        send("PUT", f"/repos/demo/shop/collaborators/{name}", permission="write")
    ids = {name: send("POST", "/repos/demo/shop/labels", name=name, color="#336699")["id"] for name in LABELS}
    pairs = [(LABELS[n % len(LABELS)], PEOPLE[n % len(PEOPLE)]) for n in range(ISSUES)]
    for number, (label, person) in enumerate(pairs):
        send(
            "POST",
            "/repos/demo/shop/issues",
            title=f"Issue {number}",
            labels=[ids[label]],
            assignees=[person],
        )
    return Counter(map(", ".join, pairs))


def one_job():
    with gitea() as server, Toolcrib() as crib:
        expected = filled(server)
        crib.import_openapi(f"{server.url}/swagger.v1.json", "gitea")
        pages = [
            crib.execute("GITEA_ISSUE_LIST_ISSUES", LISTING | {"page": n + 1}) for n in range(ISSUES // 50)
        ]
        assert sum(len(page.data["result"]) for page in pages) == ISSUES
        model = OpenAIChat(crib, code_mode=True)
        steps = [
            model.call("search_tools", {"query": "list issues in a repository"}),
            model.call("get_tool_schemas", {"tool_slugs": ["GITEA_ISSUE_LIST_ISSUES"]}),
            model.call("run_code", {"code": JOB}),
        ]
        assert steps[-1].data == {"result": expected}, steps[-1]
    plain, coded = (sum(len(result.to_text().encode()) for result in results) for results in (pages, steps))
    yield Figure(f"{ISSUES} issues, read with plain calls", plain, "bytes")
    yield Figure("the search, the signature and one run_code", coded, "bytes")
    yield Figure("plain calls / code mode", plain / coded, "times", at_least=50)


def milliseconds(work, count):
    times = []
    for _ in range(count):
        started = time.perf_counter()
        assert work().successful
        times.append((time.perf_counter() - started) * 1000)
    return times


def costs():
    with upstream() as url, Toolcrib() as crib:
        crib.import_openapi(SHOP, "shop", base_url=url)
        slug, arguments = "SHOP_GET_ORDER", {"id": 7}

        def plain():
            return crib.execute(slug, arguments)

        def coded():
            return crib.execute("run_code", {"code": f"await call({slug!r}, {arguments})"})

        alone, inside = (statistics.median(milliseconds(work, 300)[50:]) for work in (plain, coded))
        yield Figure("what a run adds to one call, median", inside - alone, "ms", at_most=5)
        with ThreadPoolExecutor(1) as thread:
            bad = thread.submit(lambda: [crib.execute("run_code", {"code": code}) for code in BAD_CODE])
            beside = []
            while not bad.done():
                beside += milliseconds(plain, 1)
                time.sleep(0.002)
        assert not any(result.successful for result in bad.result())
        yield Figure(
            "a plain call beside bad code, 99th percentile", statistics.quantiles(beside, n=100)[-1], "ms"
        )
        yield Figure("a plain call beside bad code, slowest", max(beside), "ms")


def measure():
    yield from one_job()
    with Toolcrib() as crib:
        count = len(crib.import_openapi(github(), "github").tools)
        size = len(json.dumps(OpenAIChat(crib, code_mode=True).tools()))
    yield Figure(f"definitions for GitHub's {count} tools", size, "bytes", at_most=4000)
    yield from costs()
