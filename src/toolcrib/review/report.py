"""A review as text for a terminal, and as Markdown for a pull request."""

from collections import Counter
from collections.abc import Sequence

from toolcrib.review.change import KINDS, Change, listed

MOST_ROWS = 100  # of each kind, on a page or in a pull request's comment
HEADINGS = {
    "breaking": "Breaking: a caller may stop working",
    "widens": "Widens: someone may do more than before",
    "safe": "Safe",
}


def tally(changes: Sequence[Change]) -> str:
    if not changes:
        return "No changes."
    counts = Counter(change.kind for change in changes)
    widening = f", {counts['widens']:,} widening" * bool(counts["widens"])
    return f"{len(changes):,} change{'s' * (len(changes) != 1)}, {counts['breaking']:,} breaking{widening}."


def _subject(change: Change) -> str:
    return change.slug + f" in {change.environment}" * bool(change.environment)


def as_text(changes: Sequence[Change]) -> str:
    def line(change: Change) -> str:
        is_agents = change.slug.startswith("agent ")
        agents = f" (agents: {listed(change.agents)})" if change.agents and not is_agents else ""
        return f"{change.kind:<9} {_subject(change)}: {change.message}{agents}"

    return "\n".join([*map(line, changes), tally(changes)])


def _cell(text: str) -> str:
    """Names come from descriptions, so none may become a link, a tag, a mention or a column."""
    return "`" + " ".join(text.replace("`", "'").replace("|", "¦").split()) + "`" if text else ""


def as_markdown(changes: Sequence[Change]) -> str:
    lines = ["## Toolcrib review", "", tally(changes)]
    for kind in KINDS:
        if not (found := [change for change in changes if change.kind == kind]):
            continue
        lines += [
            "",
            f"### {HEADINGS[kind]}",
            "",
            "| What | Change | Agents | Tools |",
            "| --- | --- | --- | --- |",
        ]
        for change in found[:MOST_ROWS]:
            cells = (_subject(change), change.message, listed(change.agents), listed(change.tools))
            lines.append(f"| {' | '.join(map(_cell, cells))} |")
        lines += ["", f"There are {len(found) - MOST_ROWS:,} more."] * (len(found) > MOST_ROWS)
    return "\n".join(lines)
