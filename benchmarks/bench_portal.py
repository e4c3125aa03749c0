"""Time to fetch each page of the portal over loopback, with GitHub's description imported through it."""

import re
import tempfile
import time
from statistics import median

from harness import Figure, github, upstream
from traffic import cpu_seconds

from support.portal import first_admin
from support.server import running_server

KIT = "/toolkits/github"
TOOL = f"{KIT}/tools/GITHUB_ISSUES_CREATE"
CALLS = 2000
VISITS = 9


def visit(person, path):
    """Milliseconds by the clock, and of the server's CPU, which other work on the machine disturbs less."""
    pid = person.server.process.pid
    began, used = time.perf_counter(), cpu_seconds(pid)
    response = person.http.get(path)
    assert response.status_code == 200, path
    return (time.perf_counter() - began) * 1000, (cpu_seconds(pid) - used) * 1000


def typical(person, path):
    return round(median(visit(person, path)[0] for _ in range(VISITS)))


def fill(server, admin, url):
    """The pages to visit, by name."""
    admin.toolkit(name="github")
    files = {"files": ("github.json", github().read_bytes())}
    admin.open(f"{KIT}/import").submit(files=files).submit(do="add", base_url=url).ok()
    admin.attach(KIT).ok()
    admin.open(f"{TOOL}/definition").submit(description="Open an issue.").ok()
    admin.agent("GITHUB_*", name="everything", users="*").ok()
    rest = server.rest()
    for _ in range(CALLS):
        call = rest.post("/tools/execute/GITHUB_META_ROOT", json={}).json()["log_id"]
    versions = list(dict.fromkeys(re.findall(rf"{KIT}/versions/\w+", admin.open(f"{KIT}/versions").html)))
    return {
        "toolkits": "/toolkits",
        "a toolkit's tools": KIT,
        "their last page": f"{KIT}?page=99",
        "search by words": f"{KIT}?q=pull+review",
        "search with no exact match": f"{KIT}?q=reporting+bugs",
        "choose operations": admin.post(f"{KIT}/import", again="on").ok().path,
        "authentication": f"{KIT}/authentication",
        "try a tool": TOOL,
        "edit a tool": f"{TOOL}/definition",
        "transformation": f"{TOOL}/transformation",
        "differences, one tool": versions[0],
        "differences, every tool": versions[1],
        "agents": "/agents",
        "new agent": "/new/agent",
        "an agent with every tool": "/agents/everything",
        "its tools and limits": "/agents/everything/tools",
        "activity": "/activity",
        "a call": f"/activity/{call}",
    }


def measure():
    with upstream() as url, tempfile.TemporaryDirectory() as root, running_server(root) as server:
        admin = first_admin(server)
        pages, member = fill(server, admin, url), admin.invite("member")
        yield Figure("tools", len(server.rest().get("/tools/enum").json()), "", at_least=1200)
        first = [visit(admin, path) for path in pages.values()]
        for name, path in pages.items():
            yield Figure(name, typical(admin, path), "ms", at_most=200)
        shared = [path for path in pages.values() if member.http.get(path).status_code == 200]
        yield Figure("a member's slowest page", max(typical(member, p) for p in shared), "ms", at_most=200)
        for measured, times in zip(("by the clock", "CPU"), zip(*first, strict=True), strict=True):
            yield Figure(f"the slowest first visit, {measured}", round(max(times)), "ms", at_most=200)
