"""The manual's examples run, its commands and links exist, and its references are current."""

import json
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import click
import pytest

from generate import generated
from support.manual import PAGES, ROOT, examples
from support.models import calling
from support.server import running_server
from toolcrib.cli import main

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
SHOP = """
import asyncio, sys
from toolcrib.example.shop import open_shop
async def keep():
    async with open_shop() as url:
        print(url, flush=True)
        await asyncio.to_thread(sys.stdin.read)
asyncio.run(keep())
"""


@contextmanager
def sample_shop():
    with subprocess.Popen(
        [sys.executable, "-c", SHOP], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as shop:
        yield shop.stdout.readline().decode().strip()


def model(seen):
    """It looks up order 7, and says what it found."""
    last = seen.json["messages"][-1]
    if "response_format" in seen.json:
        message = {"content": '{"id": 7}'}
    elif last["role"] == "tool":
        message = {"content": f"Order 7 has {json.loads(last['content'])['state']}."}
    else:
        message = calling(("getOrder", {"id": 7}))
    return {"choices": [{"index": 0, "message": {"role": "assistant", **message}}]}


def run_console(text, workspace):
    """`...` stands for any output."""
    for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        output = workspace.run(*shlex.split(line, comments=True)[1:], status=int("# exits 1" in line)).output
        pattern = ".*".join(re.escape(part.strip()) for part in shown.split("..."))
        assert re.fullmatch(pattern, output.strip(), re.DOTALL), f"{line}\n{output}"


@pytest.mark.parametrize(
    "page",
    [
        p
        for p in PAGES
        if any(e.is_run and (e.file or e.language in ("python", "console")) for e in examples(p))
    ],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, workspace, upstream, monkeypatch, capsys):
    run, namespace = [example for example in examples(page) if example.is_run], {"__name__": "manual"}
    upstream.on("POST /v1/chat/completions", model)
    for prefix in ("OPENAI", "TOOLCRIB_LLM"):
        for name, value in {"BASE_URL": f"{upstream.url}/v1", "API_KEY": "none", "MODEL": "scripted"}.items():
            monkeypatch.setenv(f"{prefix}_{name}", value)
    monkeypatch.chdir(workspace.root)
    with ExitStack() as running:
        workspace.run("init", "--example")
        toolkit = workspace.root / "tools/shop/shop.yaml"
        toolkit.write_text(re.sub(r"http://\S+", running.enter_context(sample_shop()), toolkit.read_text()))
        if any("TOOLCRIB_URL" in example.text for example in run):
            server = running.enter_context(running_server(workspace.root))
            monkeypatch.setenv("TOOLCRIB_URL", server.url)
            monkeypatch.setenv("TOOLCRIB_API_KEY", server.key(admin=True))
        for example in run:
            if example.file:
                workspace.write({example.file: example.text})
            elif example.language == "console":
                run_console(example.text, workspace)
            elif example.language == "python":
                exec(compile(example.text, page.name, "exec"), namespace)
                printed, shown = capsys.readouterr().out.splitlines(), re.findall(r"# ?> (.*)", example.text)
                assert not shown or printed == shown
        workspace.run("sync", "--check")


@every_page
def test_each_command_and_flag_exists(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    for line in re.findall(r"(?m)(?:^|`|\$ |\| )(?:    )?toolcrib ([a-z][^`\n]*)", text):
        command, words = main, re.split(r" (?:[|#]|&&|--) ", line)[0].split()
        while isinstance(command, click.Group) and words and words[0].islower():
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        flags = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= flags | {"--help"}, line


@every_page
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_each_promise_names_tests_that_exist():
    rows = re.findall(r"(?m)^\|.*\| (`.*`) \|$", (ROOT / "docs/security.md").read_text(encoding="utf-8"))
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/*/test_*.py"))
    tests = " ".join(re.findall(r"def (test_\w+)", source))
    assert len(rows) > 15
    assert [name for row in rows for name in re.findall(r"`(\w+)`", row) if name not in tests] == []


def test_the_generated_files_are_current():
    for path, content in generated().items():
        assert (ROOT / path).read_text(encoding="utf-8") == content, "Run scripts/generate.py."


def test_the_overview_lists_every_page():
    listed = set(re.findall(r"\]\(([\w-]+\.md)", (ROOT / "docs/README.md").read_text(encoding="utf-8")))
    assert {page.name for page in (ROOT / "docs").glob("*.md")} - listed == {"README.md"}


def test_the_site_builds_without_a_warning_and_loads_nothing_from_elsewhere(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0 and "WARNING" not in built.stderr, built.stderr
    pages = {page.name: page.read_text(encoding="utf-8") for page in tmp_path.glob("*.html")}
    assert "start.html" in pages
    for name, html in pages.items():
        assert not re.search(r'<(?:script|link|img)[^>]+(?:src|href)="(?:https?:)?//', html), name
        assert not re.search(r"<p>\|", html), f"A table of {name} is shown as text."
