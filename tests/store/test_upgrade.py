"""Revision 0005 fills its columns from what an earlier store still tells."""

import json

import pytest
from sqlalchemy import select

from support.earlier_store import store_at
from toolcrib.core.records import Signature
from toolcrib.store.approvals import Approvals
from toolcrib.store.catalogs import Catalogs
from toolcrib.store.database import Database
from toolcrib.store.tables import metadata

FILLERS = {str: "", float: 0.0, int: 0, bool: False, bytes: b""}
ROWS = {
    "people": [{"name": "member-1"}],
    "audit": [
        {"actor": "member-1", "action": "key.create", "target": "for-a-service"},
        {"actor": "root (local)", "action": "key.create", "target": "by-command"},
        {"actor": "member-1", "action": "secret.set", "target": "secret diary of member-1"},
        {"actor": "member-1", "action": "approval.approve", "target": "in-portal"},
    ],
    "api_keys": [
        {"id": "own", "hash": "1", "owner": "member-1"},
        {"id": "for-a-service", "hash": "2"},
        {"id": "by-command", "hash": "3"},
    ],
    "secrets": [{"id": name, "name": name, "owner": "member-1"} for name in ("diary", "by-command")],
    "approvals": [
        {"id": id, "status": "approved", "decided_by": "member-1"} for id in ("in-portal", "by-command")
    ],
    "versions": [{"toolkit": id, "version": "1"} for id in ("shop", "member-1/diary")],
    "blobs": [{"hash": "shop", "content": json.dumps({"slug": "shop"}).encode()}],
    "catalogs": [{"generation": 1, "body": json.dumps({"toolkits": ["shop"]}).encode()}],
    "calls": [
        {
            "id": "personal",
            "user_id": "member-1",
            "toolkit": "diary",
            "parent": "batch",
            "successful": False,
            "code": "timeout",
        },
        {"id": "batch", "user_id": "member-1", "toolkit": "toolcrib"},
        {"id": "unknown", "user_id": "member-1"},
        {"id": "shared", "user_id": "member-1", "toolkit": "shop"},
        {"id": "strangers", "user_id": "user-1"},
    ],
}


@pytest.fixture
def upgraded(database_url):
    with store_at(database_url, "0004") as (connection, tables):
        for table, rows in ((tables[name], rows) for name, rows in ROWS.items()):
            needed = {
                c.name: FILLERS[c.type.python_type] for c in table.c if not (c.nullable or c.primary_key)
            }
            for row in rows:
                connection.execute(table.insert().values(needed | row))
    yield (database := Database(database_url))
    database.close()


def test_an_earlier_store_learns_who_made_what_and_what_is_private(upgraded):
    def filled(table, column):
        with upgraded.read() as connection:
            return {
                id: value
                for id, value in connection.execute(select(*metadata.tables[table].c["id", column]))
                if value
            }

    assert filled("api_keys", "made_by") == {"own": "member-1", "for-a-service": "member-1"}
    assert filled("secrets", "personal") == {"diary": True}
    assert filled("api_keys", "created_by").items() >= filled("api_keys", "made_by").items()
    assert {each.id: each.signatures for each in Approvals(upgraded).find()} == {
        "in-portal": (Signature("member-1", "person:member-1"),),
        "by-command": (Signature("member-1"),),
    }
    assert filled("calls", "failed_inside") == {"batch": 1}
    assert filled("calls", "private_to").keys() == {"personal", "batch", "unknown"}
    assert [version.toolkit for version in Catalogs(upgraded).retired()] == ["member-1/diary"]
