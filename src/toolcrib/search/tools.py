"""Ranks tools by need: by their words, and by their meaning too where embeddings are given."""

from collections.abc import Sequence

from toolcrib.core.tool import Tool
from toolcrib.search.fulltext import FullText

_DESCRIPTION_CHARACTERS = 1000  # what follows is detail, and would drown the tool's purpose
_ARGUMENT_CHARACTERS = 160
_MOST_ARGUMENTS = 30
_WEIGHTS = (2.0, 1.0, 0.5)  # what a tool is called says most, and its arguments least
_MEANING_SHARE = 0.7


def searched_text(tool: Tool) -> tuple[str, str, str]:
    """Its names, its description and its arguments."""
    properties = list(tool.input_parameters.get("properties", {}).items())[:_MOST_ARGUMENTS]
    arguments = (
        f"{name} {str(schema.get('description', ''))[:_ARGUMENT_CHARACTERS] if isinstance(schema, dict) else ''}"
        for name, schema in properties
    )
    is_titled = tool.name not in (tool.slug, "") and not tool.description.startswith(tool.name)
    about = (tool.name * is_titled, tool.description[:_DESCRIPTION_CHARACTERS], *tool.tags)
    return tool.slug, " ".join(filter(None, about)), " ".join(arguments)


class ToolIndex:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools = tools
        self._words = FullText(map(searched_text, tools), _WEIGHTS)
        self._by_slug = {tool.slug.lower(): position for position, tool in enumerate(tools)}

    def rank(self, query: str, limit: int, likeness: Sequence[float] | None = None) -> list[Tool]:
        """`likeness` is each tool's to the query, from 0 to 1. A tool named exactly comes first."""
        found = self._words.rank(query, limit if likeness is None else max(limit, 200))
        scores = {position: score / found[0][1] for position, score in found}
        if likeness is not None:
            scores = {
                position: _MEANING_SHARE * alike + (1 - _MEANING_SHARE) * scores.get(position, 0.0)
                for position, alike in enumerate(likeness)
            }
        if (named := self._by_slug.get(query.strip().lower())) is not None:
            scores[named] = 2.0
        return [
            self.tools[position] for position in sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
        ]
