"""Time to fetch each page of the portal over loopback, with GitHub's description imported through it."""

import re
import tempfile
import time
from statistics import median

from harness import Figure, github, upstream

from support.portal import first_admin
from support.server import running_server

KIT = "/toolkits/github"
TOOL = f"{KIT}/tools/GITHUB_ISSUES_CREATE"
CALLS = 2000
VISITS = 9


def milliseconds(person, path):
    began = time.perf_counter()
    response = person.http.get(path)
    taken = (time.perf_counter() - began) * 1000
    assert response.status_code == 200, path
    return taken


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
        first = {name: milliseconds(admin, path) for name, path in pages.items()}
        for name, path in pages.items():
            typical = median(milliseconds(admin, path) for _ in range(VISITS))
            yield Figure(f"{name} (first visit {first[name]:.0f} ms)", round(typical), "ms", at_most=200)
        shared = [path for path in pages.values() if member.http.get(path).status_code == 200]
        slowest = max(median(milliseconds(member, path) for _ in range(VISITS)) for path in shared)
        yield Figure("a member's slowest page", round(slowest), "ms", at_most=200)
        yield Figure("the slowest first visit", round(max(first.values())), "ms", at_most=200)
