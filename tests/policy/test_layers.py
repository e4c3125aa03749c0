"""What import-linter cannot see: a door could reach past `app` through an attribute."""

import ast
from pathlib import Path

import pytest

import toolcrib
from toolcrib.app.app import App
from toolcrib.core.principal import as_owner
from toolcrib.store.audit import Audit

SOURCE = Path(toolcrib.__file__).parent


def test_only_app_touches_its_parts():
    outside = [path for path in SOURCE.rglob("*.py") if path.parent.name != "app"]
    nodes = [(path, node) for path in outside for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    foreign = [
        (path, node)
        for path, node in nodes
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self"
    ]
    assert [
        path.name for path, node in foreign if node.attr in ("_parts", "_live", "_database", "_audit")
    ] == []


@pytest.mark.anyio
async def test_a_change_that_cannot_be_audited_is_not_made(monkeypatch):
    app = App()
    monkeypatch.setattr(Audit, "add", lambda *_, **__: 1 / 0)
    for change in (
        lambda: app.secrets.set(as_owner(), "key", "bearer", "a-token", {}),
        lambda: app.keys.create(as_owner(), "key"),
    ):
        with pytest.raises(ZeroDivisionError):
            change()
    assert app.secrets.list(as_owner()) == app.keys.list(as_owner()) == []
    await app.close()
