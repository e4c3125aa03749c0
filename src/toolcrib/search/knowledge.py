"""Cuts text and Markdown into passages, and finds the best ones."""

import re
import textwrap
from collections.abc import Iterator, Mapping

from toolcrib.core.tool import Json
from toolcrib.search.fulltext import FullText

PASSAGE_CHARACTERS = 1200
_HEADING = re.compile(r"#{1,6} +(.*)")


def _sections(text: str) -> Iterator[tuple[str, str]]:
    heading, lines, in_code = "", list[str](), False
    for line in text.split("\n"):
        in_code ^= line.startswith("```")
        if not in_code and (found := _HEADING.fullmatch(line)):
            yield heading, "\n".join(lines)
            heading, lines = found[1].strip(" #"), []
        else:
            lines.append(line)
    yield heading, "\n".join(lines)


def _passages(section: str) -> Iterator[str]:
    passage = ""
    for paragraph in re.split(r"\n\s*\n", section.strip()):
        is_long = len(paragraph) > PASSAGE_CHARACTERS
        for piece in (
            textwrap.wrap(paragraph, PASSAGE_CHARACTERS, replace_whitespace=False) if is_long else [paragraph]
        ):
            if passage and len(passage) + len(piece) > PASSAGE_CHARACTERS:
                yield passage
                passage = ""
            passage = f"{passage}\n\n{piece}".strip()
    if passage:
        yield passage


class Knowledge:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._passages = [
            {"source": source, "heading": heading, "text": passage}
            for source, text in sorted(texts.items())
            for heading, section in _sections(text)
            for passage in _passages(section)
        ]
        self._index = FullText(((p["heading"], p["text"]) for p in self._passages), weights=(2, 1))

    def find(self, query: str, limit: int) -> list[Json]:
        return [dict(self._passages[position]) for position, _ in self._index.rank(query, limit)]
