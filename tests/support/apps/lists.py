"""The lists that the apps' triggers poll, as each service spells them.

Each entry makes an item from its name and revision, and a page from items and the cursor of the next page.
"""


def _page(key, cursor_key=None):
    return lambda items, cursor: {key: items} | ({cursor_key: cursor} if cursor and cursor_key else {})


def _twilio(key):
    return lambda items, cursor: {
        key: items,
        "next_page_uri": cursor and f"/x.json?PageToken={cursor}&Page=1",
    }


def _time(revision):
    return f"2026-01-05T10:0{revision}:00Z"


def _notion(name, revision):
    properties = {"Name": {"type": "title", "title": [{"plain_text": f"Notes {revision}"}]}}
    return {"object": "page", "id": name, "last_edited_time": _time(revision), "properties": properties}


def _linear(items, cursor):
    return {
        "data": {"issues": {"nodes": items, "pageInfo": {"hasNextPage": bool(cursor), "endCursor": cursor}}}
    }


def _jira(name, revision):
    return {"key": name, "fields": {"summary": "The logo", "updated": _time(revision)}}


LISTS = {
    "airtable": (lambda name, n: {"id": name, "fields": {"Total": n}}, _page("records", "offset")),
    "asana": (
        lambda name, n: {"gid": name, "completed": n > 0 or name != "old"},
        lambda items, cursor: {"data": items, "next_page": cursor and {"offset": cursor}},
    ),
    "discord": (lambda name, _: {"id": name, "author": {"username": "ann"}}, lambda items, _: items),
    "gmail": (lambda name, _: {"id": name, "threadId": name}, _page("messages", "nextPageToken")),
    "google_calendar": (lambda name, n: {"id": name, "updated": _time(n)}, _page("items", "nextPageToken")),
    "google_drive": (lambda name, n: {"id": name, "modifiedTime": _time(n)}, _page("files", "nextPageToken")),
    "google_sheets": (lambda name, _: [name, "3"], _page("values")),
    "hubspot": (
        lambda name, n: {"id": name, "properties": {"amount": str(n)}},
        lambda items, cursor: {"results": items, "paging": cursor and {"next": {"after": cursor}}},
    ),
    "jira": (_jira, _page("issues", "nextPageToken")),
    "jira_dc": (_jira, _page("issues")),
    "linear": (lambda name, _: {"identifier": name}, _linear),
    "notion": (_notion, _page("results", "next_cursor")),
    "outlook": (lambda name, n: {"id": name, "lastModifiedDateTime": _time(n)}, _page("value")),
    "salesforce": (
        lambda name, _: {"attributes": {"type": "Lead"}, "Id": name, "CreatedDate": "page-2"},
        _page("records", "nextRecordsUrl"),
    ),
    "slack": (
        lambda name, _: {"ts": name},
        lambda items, cursor: {
            "ok": True,
            "messages": items,
            "response_metadata": {"next_cursor": cursor or ""},
        },
    ),
    "twilio": (
        lambda name, _: {"sid": name, "direction": "inbound"},
        lambda items, cursor: _twilio("messages")(items, cursor) | {"calls": items},
    ),
    "zendesk": (lambda name, n: {"id": name, "updated_at": _time(n)}, _page("results")),
}
