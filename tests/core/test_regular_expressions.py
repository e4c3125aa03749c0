"""Before 3.11.5, Python ends `(?:...)*+` where its last, failed try stopped. Debian 12 has 3.11.2.

`(?>...)*+` means the same, and is right in every version.
"""

import re
from pathlib import Path

import pytest

import toolcrib

_PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?>|\(|\)(?:(?:[*+?]|\{[\d,]+\})\+)?")


def repeats_a_plain_group_possessively(line):
    opened = []
    for piece in _PIECE.findall(line):
        if piece.startswith("("):
            opened.append(piece)
        elif piece.startswith(")") and (opened.pop() if opened else "(") == "(" and piece != ")":
            return True
    return False


@pytest.mark.parametrize(
    ("pattern", "is_found"),
    [
        (r"\{\{((?:(?!\}\}).)*+)\}\}", True),
        (r"(a|bc){2,}+", True),
        (r"\{\{((?>(?!\}\}).)*+)\}\}", False),
        (r"(?:[()*+]|\)++)*", False),
    ],
)
def test_the_scan_tells_the_two_apart(pattern, is_found):
    assert repeats_a_plain_group_possessively(pattern) == is_found


def test_every_possessive_group_is_atomic():
    lines = (
        line
        for file in Path(toolcrib.__file__).parent.rglob("*.py")
        for line in file.read_text().splitlines()
        if re.search(r"""\brf?["']""", line)
    )
    assert [line for line in lines if repeats_a_plain_group_possessively(line)] == []
