"""A form finds the field at fault by a phrase of the error, so rewording an error can unmark that field."""

import ast
from pathlib import Path

import toolcrib

SOURCE = Path(toolcrib.__file__).parent
PAGES = SOURCE / "server" / "portal" / "pages"


def nodes(paths):
    return [node for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]


def text_of(node):
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def test_every_phrase_that_marks_a_field_is_in_some_error():
    phrases = {
        text_of(key)
        for node in nodes(PAGES.glob("*.py"))
        if isinstance(node, ast.Dict)
        for key, field in zip(node.keys, node.values, strict=True)
        if " " in text_of(key) and text_of(field).isidentifier() and text_of(field).islower()
    }
    elsewhere = (path for path in SOURCE.rglob("*.py") if PAGES not in path.parents)
    texts = "\n".join(map(text_of, nodes(elsewhere)))
    assert "private address" in phrases
    assert [phrase for phrase in phrases if phrase not in texts] == []
