"""Tools whose plain arguments become a service's encoded request, or whose encoded reply becomes plain text."""

import base64
import email
import email.policy

import pytest

from support.apps.rig import body_of


def encoded(text, charset="utf-8"):
    return base64.urlsafe_b64encode(text.encode(charset)).decode().rstrip("=")


def part(kind, text, charset="utf-8", **more):
    headers = [{"name": "Content-Type", "value": f"{kind}; charset={charset}"}]
    return {"mimeType": kind, "headers": headers, "body": {"data": encoded(text, charset)}, **more}


@pytest.mark.parametrize(
    "to", ["Zoë <zoe@example.com>, bo@example.com", ["Zoë <zoe@example.com>", "bo@example.com"]]
)
def test_gmail_sends_a_message_that_a_mail_program_reads(rig, to):
    asked = {"to": to, "subject": "Grüße", "body": "Line 1\n" + "long " * 400}
    raw = rig.call("GMAIL_SEND_EMAIL", asked)[1].json["raw"]
    message = email.message_from_bytes(base64.urlsafe_b64decode(raw), policy=email.policy.default)
    assert (message["to"], message["subject"]) == ("Zoë <zoe@example.com>, bo@example.com", "Grüße")
    assert message.get_content().split() == asked["body"].split() and "cc" not in message


def test_a_subject_cannot_add_a_header(rig):
    rig.connect("gmail")
    asked = {"to": "ann@example.com", "subject": "Hi\r\nBcc: eve@example.com", "body": "."}
    result = rig.crib.execute("GMAIL_SEND_EMAIL", asked)
    assert result.code == "invalid_arguments" and "`subject` must be one line" in result.error


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ([{"parts": [part("text/html", "<b>No</b>"), part("text/plain", "Größe\r\n2")]}], "Größe\n2"),
        ([part("text/plain", "Привет", "koi8-r")], "Привет"),
        ([part("text/plain", "A file", filename="a.txt")], None),
        (
            [part("text/html", '<style>p {}</style><p>A &amp; B</p><a href="https://example.com/x">Pay</a>')],
            "A & B\nPay (https://example.com/x)",
        ),
    ],
)
def test_gmail_reads_a_mail_as_text(rig, parts, text):
    file = {"filename": "bill.pdf", "body": {"attachmentId": "A1", "size": 9}}
    payload = {"headers": [{"name": "SUBJECT", "value": "Bill"}], "parts": [*parts, file]}
    data = rig.call("GMAIL_GET_EMAIL", {"message_id": "1"}, {"id": "1", "payload": payload})[0].data
    assert (data["subject"], data["text"]) == ("Bill", text)
    assert data["attachments"][-1] == {"id": "A1", "name": "bill.pdf", "size": 9}


def test_notion_gives_plain_values(rig):
    properties = {
        "Name": {"type": "title", "title": [{"plain_text": "Launch "}, {"plain_text": "plan"}]},
        "Done": {"type": "checkbox", "checkbox": False},
        "Cost": {"type": "number", "number": 0},
        "Stage": {"type": "status", "status": {"name": "Open"}},
        "Tags": {"type": "multi_select", "multi_select": [{"name": "web"}]},
        "Notes": {"type": "rich_text", "rich_text": []},
        "Late": {"type": "formula", "formula": {"type": "boolean", "boolean": True}},
    }
    page = {"object": "page", "id": "1", "properties": properties}
    values = {
        "Name": "Launch plan",
        "Done": False,
        "Cost": 0,
        "Stage": "Open",
        "Tags": ["web"],
        "Notes": None,
    }
    rows = rig.call("NOTION_QUERY_DATABASE", {"data_source_id": "1"}, {"results": [page]})[0].data["rows"]
    assert rows[0]["values"] == values | {"Late": True}
    table = {"object": "data_source", "properties": {"Name": {"type": "title", "title": {}}}}
    reply = {"results": [page, table | {"title": [{"plain_text": "Plans"}]}, table | {"title": []}]}
    found = rig.call("NOTION_SEARCH", {}, reply)[0].data["results"]
    assert [each["title"] for each in found] == ["Launch plan", "Plans", ""]


SENT = [
    ("GOOGLE_DRIVE_LIST_FILES", {}, "q", "trashed = false"),
    ("GOOGLE_DRIVE_LIST_FILES", {"name": "a' or '"}, "q", r"trashed = false and name contains 'a\' or \''"),
    ("OUTLOOK_SEARCH_EMAILS", {"query": 'subject:"a b"'}, "$search", r'"subject:\"a b\""'),
    ("SALESFORCE_SEARCH_RECORDS", {"text": "a} RETURNING User"}, "q", r"FIND {a\} RETURNING User} IN ALL"),
    ("TWILIO_MAKE_CALL", {"say": "<Dial>&"}, "Twiml", "<Response><Say>&lt;Dial>&amp;</Say></Response>"),
    ("OUTLOOK_FORWARD_EMAIL", {"to": "a@example.com"}, "ToRecipients", "[{'emailAddress': {'address': 'a@e"),
    ("GOOGLE_CALENDAR_CREATE_EVENT", {"start": "2026-03-02"}, "start", "{'date': '2026-03-02'}"),
    ("GOOGLE_SHEETS_DELETE_ROWS", {}, "requests", "'startIndex': 1, 'endIndex': 2}"),
    ("JIRA_CREATE_ISSUE", {"fields": {"customfield_1": 3}}, "fields", "{'customfield_1': 3, 'project'"),
]


@pytest.mark.parametrize(("slug", "arguments", "name", "text"), SENT)
def test_an_argument_is_sent_as_the_service_spells_it(rig, slug, arguments, name, text):
    seen = rig.call(slug, rig.crib.get_tool(slug).args_fixture | arguments)[1]
    assert text in str((seen.query | (body_of(seen) or {}))[name])


@pytest.mark.parametrize(
    ("slug", "reply", "said"),
    [
        ("SLACK_SEND_MESSAGE", {"ok": False, "error": "channel_not_found"}, "channel_not_found"),
        ("LINEAR_ARCHIVE_ISSUE", {"data": {"issueArchive": {"success": False}}}, "success"),
        ("LINEAR_GET_ISSUE", {"data": None, "errors": [{"message": "Entity not found"}]}, "Entity not found"),
    ],
)
def test_a_failure_inside_a_200_fails_the_call(rig, slug, reply, said):
    result = rig.call(slug, rig.crib.get_tool(slug).args_fixture, reply)[0]
    assert not result.successful and said in result.error
