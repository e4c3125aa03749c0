"""The audit trail, the exports, and the numbers in Activity."""

import csv
import io
import json
import math
import re
import time
from datetime import datetime
from html import unescape
from random import Random
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.portal import first_admin
from support.server import command, running_server
from support.upstream import Answer
from toolcrib import Toolcrib
from toolcrib.core.field_changes import field_changes
from toolcrib.core.log_records import CallRecord, new_log_id
from toolcrib.store.log import CallLog


def changes(row):
    return {each.field: (each.before, each.after) for each in row.changes}


def test_a_sync_says_what_changed_and_shows_no_credential(pay):
    workspace = pay(headers={"X-Api-Key": "typed-in-1"}).agent(tools=["refund"], require_approval="refund")
    workspace.run("sync")
    pay({"refund": {"timeout": 5}, "more": {"api": "GET /more"}}, headers={"X-Api-Key": "typed-in-2"})
    workspace.agent(tools=["refund", "more"]).write(
        {"toolcrib.yaml": {"approval_webhook": "https://chat.example/hooks/typed-in-3"}}
    )
    (crib := workspace.crib()).sync()
    second, first = crib.audit(action="catalog")
    assert (first.via, second.via) == ("command", "library") and "typed-in" not in str([first, second])
    expected = {
        "settings.approval_webhook": (None, "https://chat.example/***"),
        "agents.support.tools": (["refund"], ["refund", "more"]),
        "agents.support.require_approval": (["refund"], None),
        "toolkits.pay.headers.X-Api-Key": ("***", "***"),
        "tools.refund.timeout": (None, 5),
    }
    assert {field: changes(second).get(field) for field in expected} == expected


values = st.recursive(
    st.integers(0, 2) | st.lists(st.integers(0, 2), max_size=2),
    lambda inner: st.dictionaries(st.sampled_from("abc"), inner, min_size=1),
)


@given(*[st.dictionaries(st.sampled_from("abc"), values)] * 2)
def test_the_changes_lead_from_before_to_after(before, after):
    def flat(value, path=""):
        if not isinstance(value, dict):
            return {path: value}
        return {
            name: leaf
            for key, item in value.items()
            for name, leaf in flat(item, f"{path}.{key}".lstrip(".")).items()
        }

    leaves = flat(before)
    for change in field_changes(before, after):
        for name, leaf in ({} if change.before is None else flat(change.before, change.field)).items():
            assert leaves.pop(name) == leaf
        leaves |= {} if change.after is None else flat(change.after, change.field)
    assert leaves == flat(after)


def test_refused_keys_are_in_the_trail_by_name_and_cannot_fill_it(pay):
    workspace = pay()
    key = workspace.run("key", "create", "old-ci").stdout.strip()
    workspace.run("key", "revoke", "old-ci")
    with running_server(workspace.root) as server:
        tokens = [key, key, *(f"someone-elses-{number}" for number in range(30))]
        assert {server.rest(token).get("/tools").status_code for token in tokens} == {401}
        with Toolcrib(url=server.url, api_key=server.key(admin=True)) as remote:
            rows = remote.audit(action="key.refuse")
            assert [row.action for row in remote.audit(target="OLD-CI")] == [
                "key.refuse",
                "key.revoke",
                "key.create",
            ]
            assert remote.audit(actor="Old-CI") == rows[-1:]
    assert len(rows) == 5 and "someone" not in str(rows) and rows[-2].detail["refused_before_this"] == 1
    assert (rows[-1].name, rows[-1].via, rows[-1].detail) == (
        "old-ci",
        "rest",
        {"why": "revoked", "address": "127.0.0.1"},
    )
    assert "old-ci (key_" in workspace.run("audit", "--since", "1h", "--via", "command").stdout


def test_an_export_is_whole_and_safe_and_a_cut_list_says_so(pay):
    crib = (workspace := pay(require_approval="refund")).crib()
    for number in range(420):
        crib.execute("=cmd|x" if number else "refund", user_id="+Émile")
    crib.execute("refund")
    crib.close()
    whole = workspace.run("logs", "--csv", "--user", "+émile")
    rows = list(csv.DictReader(io.StringIO(whole.stdout)))
    assert (len(rows), whole.stderr, rows[0]["tool"], rows[0]["user_id"]) == (420, "", "'=cmd|x", "'+Émile")
    assert json.loads(workspace.run("logs", "--jsonl").stdout.splitlines()[1])["tool"] == "=cmd|x"
    for words in ("logs", "logs --json", "logs --csv --limit 420", "approvals list --limit 1"):
        assert "and there are more" in workspace.run(*words.split()).stderr, words
    assert not workspace.run("logs", "--limit", "421").stderr
    assert (
        len(workspace.json("logs", "--limit", "0", "--failed")) == 419
        and workspace.json("logs", "--tool", "x") == []
    )


def nearest_rank(rows, share):
    return sorted(row["duration_ms"] for row in rows)[math.ceil(len(rows) * share) - 1]


def as_number(text):
    return float(text.split()[0].replace(",", "")) * (1000 if text.endswith(" s") else 1)


def check_activity(admin, **filters):
    page = admin.open("/activity", **filters).ok()
    link = unescape(re.search(r'href="([^"]+jsonl)"', page.html)[1])
    exported = [json.loads(line) for line in admin.http.get(link).text.splitlines()]
    as_csv = list(
        csv.DictReader(io.StringIO(admin.http.get(link.replace("jsonl", "csv")).content.decode("utf-8-sig")))
    )
    assert [row["id"] for row in as_csv] == [row["id"] for row in exported]
    counted = [row for row in exported if "tool" in filters or not row["parent"]]

    def numbers(rows):
        errors = sum(
            row["code"] not in (None, "approval_required") or bool(row["failed_inside"]) for row in rows
        )
        return [
            len(rows),
            errors,
            *(pytest.approx(nearest_rank(rows, share), abs=0.6, rel=0.05) for share in (0.5, 0.95)),
        ]

    figures = [as_number(text) for text in re.findall(r"<dd>([^<]+)", page.html)]
    assert figures.pop(2) == sum(row["outcome"] == "waiting" for row in counted) and figures == numbers(
        counted
    )
    start, steps = float(parse_qs(urlsplit(link).query)["until"][0]) - 86400, {}
    for row in counted:
        steps.setdefault((datetime.fromisoformat(row["at"]).timestamp() - start) // 3600, []).append(row)
    bars = re.findall(r"UTC: ([\d,]+) calls?, ([\d,]+) errors?, median (.*?), 95% within (.*?)<", page.html)
    assert [list(map(as_number, bar)) for bar in bars] == [
        numbers(rows) for _, rows in sorted(steps.items())
    ] * 2
    return counted


@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
def test_every_number_in_activity_is_a_count_of_the_export(pay, upstream, store, request):
    env = {} if store == "sqlite" else request.getfixturevalue("postgres").new_environment()
    upstream.on("POST /notes", Answer("", 503))
    workspace, chance = pay(require_approval="refund").agent(tools=["*"]), Random(0)
    command(workspace.root, "sync", env=env)
    slugs = ["listOrders", "listOrders", "refund", "addNote", "missing"]
    with running_server(workspace.root, env=env) as server:
        admin, rest = first_admin(server), server.rest(admin=True)
        for _ in range(500):
            batch = {"tools": [{"tool_slug": slug} for slug in chance.choices(slugs, k=chance.randint(1, 3))]}
            slug, arguments = ("call_tools", batch) if chance.random() < 0.3 else (chance.choice(slugs), {})
            who = {"user_id": chance.choice(["Ann", "bo"]), "agent": chance.choice(["support", None])}
            rest.post(f"/tools/execute/{slug}", json={"arguments": arguments, **who})
        with server.database() as database:
            earlier = CallLog(database)
            for hours in (3.5, 3.6, 23.9, 24.1):
                earlier.add(
                    CallRecord(id=new_log_id(), at=time.time() - hours * 3600, tool="old", duration_ms=hours)
                )
            earlier.close()
        everything = check_activity(admin)
        assert len(everything) == 503 and {row["outcome"] for row in everything} == {
            "succeeded",
            "waiting",
            "failed",
            "failed_inside",
        }
        parts = [check_activity(admin, outcome=outcome) for outcome in ("succeeded", "waiting", "failed")]
        assert sum(map(len, parts)) == 503 and any(
            row["parent"] for row in check_activity(admin, tool="ADDNOTE")
        )
        assert {row["user_id"] for row in check_activity(admin, user="ann", agent="SUPPORT")} == {"Ann"}
        assert "inner call failed" in admin.open("/activity", tool="call_tools").text
        stats = json.loads(server.command("monitor", "--json").stdout)
        assert [sum(each[name] for each in stats) for name in ("calls", "errors")] == [503, len(parts[2])]
        assert rest.get("/logs/export", params={"user_id": "ann"}).text == ""
        assert rest.get("/audit/export", params={"format": "csv"}).text.startswith("id,at,actor,action")
        assert server.rest(agent="support").get("/logs/export").status_code == 403
