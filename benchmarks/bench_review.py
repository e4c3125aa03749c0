"""GitHub's description against a changed copy, by the clock."""

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import Figure, github

from support.portal import first_admin
from support.server import command, running_server
from toolcrib.review.catalogs import review
from toolcrib.workspace.compiler import compile_folder, open_folder


def changed(description):
    """Each summary is reworded, every fiftieth path is gone, and two parts that many operations share differ."""
    copy = json.loads(description)
    copy["paths"] = {path: item for number, (path, item) in enumerate(copy["paths"].items()) if number % 50}
    for operation in (each for item in copy["paths"].values() for each in item.values() if "summary" in each):
        operation["summary"] += " now"
    copy["components"]["parameters"]["per-page"]["required"] = True
    del copy["components"]["schemas"]["simple-user"]["properties"]["gravatar_id"]
    return json.dumps(copy).encode()


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def in_files(root, old, new):
    (root / "tools").mkdir()
    (root / "tools/github.yaml").write_text("toolkits: {github: {openapi: _github.json}}")
    (root / "tools/_github.json").write_bytes(old)
    for words in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=b", "-c", "user.email=b@example.com", "commit", "-m."],
    ):
        subprocess.run(["git", "-C", root, *words], check=True, capture_output=True)

    def catalog(content):
        (root / "tools/_github.json").write_bytes(content)
        return compile_folder(*open_folder(root)).catalog

    pairs = ((catalog(old), catalog(new)) for _ in range(3))
    runs = [timed(lambda pair=pair: review(*pair)) for pair in pairs]
    yield Figure(
        f"the review, {len(runs[0][1]):,} changes", statistics.median(s for s, _ in runs), "s", at_most=2
    )
    runs = [timed(lambda: command(root, "diff", "--base", "HEAD", check=False)) for _ in range(3)]
    assert {done.returncode for _, done in runs} == {1}
    yield Figure("toolcrib diff --base, which compiles both", statistics.median(s for s, _ in runs), "s")


def in_the_portal(root, old, new):
    with running_server(root) as server:
        admin = first_admin(server)
        importing = f"{admin.toolkit()}/import"
        admin.open(importing).submit(files={"files": ("api.json", old)}).submit(do="add").ok()
        chosen = admin.open(importing).submit(files={"files": ("api.json", new)})
        runs = [timed(lambda: chosen.submit(do="add")) for _ in range(3)]
        assert all("Nothing has changed yet" in page.text for _, page in runs)
        yield Figure(
            "the portal's page, which compiles the edition", statistics.median(s for s, _ in runs), "s"
        )


def measure():
    old = github().read_bytes()
    for where in (in_files, in_the_portal):
        with tempfile.TemporaryDirectory() as root:
            yield from where(Path(root), old, changed(old))
