"""Gitea, Alertmanager and Mailpit, each a real program on loopback."""

import asyncio
import json
import smtplib
from contextlib import suppress

import httpx2
import pytest

from support.hooks import Subscriber
from support.manual import ROOT, examples
from support.outside import program
from support.programs import free_port, running
from support.server import eventually, running_server


def from_the_manual(page, file, **replaced):
    (text,) = [example.text for example in examples(ROOT / "docs" / page) if example.file == file]
    for old, new in replaced.values():
        text = text.replace(old, new)
    return {file: text}


def answers(url):
    def is_ready():
        with suppress(httpx2.TransportError):
            return httpx2.get(url, trust_env=False).is_success

    return is_ready


@pytest.mark.anyio
async def test_an_issue_in_gitea_reaches_a_subscriber_and_a_waiting_model(workspace, gitea, upstream):
    workspace.write(
        from_the_manual(
            "writing-triggers.md", "tools/forge.yaml", url=("https://forge.example.com", gitea.url)
        )
    )
    workspace.agent(triggers=["issueOpened"]).run(
        "secret", "set", "forge", "--type", "bearer", stdin=gitea.token
    )
    made = workspace.json("subscription", "add", f"{upstream.url}/in", "--allow-private")
    subscriber = Subscriber(upstream, "/in")
    subscriber.secret, repo = made["secret"], f"/repos/{gitea.user}/heard"
    with (
        running_server(workspace.root) as server,
        httpx2.Client(
            base_url=f"{gitea.url}/api/v1", auth=(gitea.user, gitea.password), trust_env=False
        ) as api,
    ):
        api.post("/user/repos", json={"name": "heard"}).raise_for_status()
        arguments = json.dumps({"owner": gitea.user, "repo": "heard"})
        one = workspace.json("trigger", "enable", "issueOpened", "--args", arguments)
        assert [hook["config"]["url"] for hook in api.get(f"{repo}/hooks").json()] == [
            server.url + one["path"]
        ]

        async with workspace.mcp("--agent", "support") as client:
            tool = next(tool for tool in (await client.list_tools()).tools if tool.name == "wait_for_event")
            assert "issueOpened(owner, repo): Someone opened an issue." in tool.description
            waiting = asyncio.create_task(
                client.call_tool("wait_for_event", {"trigger": "issueOpened", "timeout": 60})
            )
            await asyncio.sleep(2)
            api.post(f"{repo}/issues", json={"title": "It is broken"}).raise_for_status()
            (event,) = json.loads((await waiting).content[0].text)["events"]
        assert event["data"] == {"number": 1, "title": "It is broken", "repo": "heard"}
        assert eventually(lambda: subscriber.taken)[0]["id"] == event["id"]

        workspace.run("trigger", "disable", one["id"])
        assert api.get(f"{repo}/hooks").json() == []


def test_alertmanager_and_mailpit(workspace, tmp_path):
    alerts, mail, smtp = (f"127.0.0.1:{free_port()}" for _ in range(3))
    files = from_the_manual("triggers.md", "tools/alerts.yaml")
    files |= from_the_manual(
        "triggers.md", "tools/mail.yaml", url=("127.0.0.1:8025", mail), every=("30s", "1s")
    )
    assert all(len(text.splitlines()) < 15 for text in files.values())
    mailpit = [
        program("mailpit"),
        "--listen",
        mail,
        "--smtp",
        smtp,
        "--disable-version-check",
        "--smtp-disable-rdns",
    ]
    with (
        running_server(workspace.write(files).root),
        running(tmp_path, mailpit, answers(f"http://{mail}/livez")),
    ):
        one = workspace.json("trigger", "enable", "alertFired")
        hook = {"url": one["url"], "http_config": {"authorization": {"credentials": one["secret"]}}}
        settings = {
            "route": {"receiver": "crib", "group_wait": "1s"},
            "receivers": [{"name": "crib", "webhook_configs": [hook]}],
        }
        (tmp_path / "am.yml").write_text(json.dumps(settings))
        words = [
            program("prometheus-alertmanager"),
            f"--config.file={tmp_path}/am.yml",
            f"--storage.path={tmp_path}",
        ]
        words += [f"--web.listen-address={alerts}", "--cluster.listen-address="]
        with running(tmp_path, words, answers(f"http://{alerts}/-/ready")):
            fired = [
                {"labels": {"alertname": name}, "annotations": {"summary": "Look."}}
                for name in ("Disk", "Load")
            ]
            httpx2.post(f"http://{alerts}/api/v2/alerts", json=fired, trust_env=False).raise_for_status()
            eventually(lambda: len(workspace.json("events")) == 2, 30)
        assert sorted(event["data"]["name"] for event in workspace.json("events")) == ["Disk", "Load"]

        with smtplib.SMTP(*smtp.split(":"), local_hostname="localhost") as post:
            post.sendmail("ann@example.test", "bo@example.test", "From: ann@example.test\nSubject: Old\n\n.")
            workspace.run("trigger", "enable", "mailArrived")
            for n in range(120):  # more than two pages
                post.sendmail(
                    "ann@example.test", "bo@example.test", f"From: ann@example.test\nSubject: {n}\n\n."
                )
        crib = workspace.crib()
        eventually(lambda: len(list(crib.events(follow=False, trigger="mailArrived"))) >= 120)
        subjects = [event.data["subject"] for event in crib.events(follow=False, trigger="mailArrived")]
        assert sorted(subjects, key=int) == [str(n) for n in range(120)]
