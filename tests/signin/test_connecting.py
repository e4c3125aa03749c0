"""Connect when needed."""

import re

import pytest
from mcp import types

from support.portal import Page, Person
from support.signin import PlainClient, official_client


def link_in(text):
    return re.search(r"http\S+/accounts/connect/[\w-]+", text)[0]


def allow(person, client):
    Page(person, person.http.get(client.link())).submit(do="allow")


def test_a_connect_link_opened_by_someone_else_is_refused(server, api, ann, stranger, admin):
    client = PlainClient(server)
    tokens, sent = client.sign_in(ann), len(api.seen)
    link = link_in(client.call(tokens, "myNotes").json()["result"]["content"][0]["text"])
    assert ann.name not in link
    assert Person(server).open(link).path == "/sign-in"
    for other in (stranger, admin):
        assert (other.open(link).status, other.post(link, token="planted-token").status) == (403, 403)
    assert client.call(tokens, "myNotes").json()["result"]["isError"]
    assert len(api.seen) == sent

    assert "Connected" in ann.open(link).submit(token="anns-own-token").ok().text
    assert not client.call(tokens, "myNotes").json()["result"]["isError"]
    assert api.seen[-1].headers["authorization"] == "Bearer anns-own-token"
    assert ann.open(f"{link}x").status == 404


def test_by_elicitation_the_call_goes_on_once_connected(server, api, ann):
    with official_client(f"{server.url}/mcp/desk") as client:
        calling = client.start("myNotes")
        allow(ann, client)
        ann.open(client.link()).submit(token="elicited-token").ok()
        assert not calling.result(60).is_error
    assert api.seen[-1].headers["authorization"] == "Bearer elicited-token"


def test_an_older_client_that_takes_urls_gets_the_error_meant_for_that(server, ann):
    with official_client(f"{server.url}/mcp/desk", mode="legacy") as client:
        calling = client.start("myNotes")
        allow(ann, client)
        error = calling.result(60).error
        assert error.code == types.URL_ELICITATION_REQUIRED
        (asked,) = error.data["elicitations"]
        assert (asked["mode"], asked["url"]) == ("url", link_in(error.message))
        ann.open(asked["url"]).submit(token="older-token").ok()
        assert not client.call("myNotes").is_error


async def decline(context, params):
    return types.ElicitResult(action="decline")


@pytest.mark.parametrize(("mode", "answer"), [("auto", None), ("legacy", None), ("auto", decline)])
def test_otherwise_the_link_is_in_the_text(server, ann, mode, answer):
    with official_client(f"{server.url}/mcp/desk", mode=mode, elicitation_callback=answer) as client:
        calling = client.start("myNotes")
        allow(ann, client)
        result = calling.result(60)
    assert result.is_error
    assert "Connect Notes" in ann.open(link_in(result.content[0].text)).ok().text


def test_ones_accounts_can_be_disabled_and_deleted_by_nobody_else(ann, stranger):
    page = ann.open("/toolkits/notes/connect").submit(token="a-token-of-hers").ok()
    assert "a-token-of-hers" not in page.html
    assert stranger.post(page.forms[0][0], do="delete").status == 404
    page = page.submit().ok()
    assert "Disabled" in page.text
    assert "Disabled" not in page.submit(do="delete").ok().text
