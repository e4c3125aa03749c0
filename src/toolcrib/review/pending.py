"""A change that has been reviewed, and waits to be confirmed."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import ToolcribError
from toolcrib.core.inputs import digest
from toolcrib.review.change import Change


class ReviewNeeded(ToolcribError):
    """Nothing was changed. Asked again with `confirmed=stamp`, it is done, if the review is still the same."""

    def __init__(self, changes: list[Change], notes: list[str], stamp: str) -> None:
        super().__init__("This change has not been confirmed.")
        self.changes, self.notes, self.stamp = changes, notes, stamp


def need_confirmation(
    confirmed: str,
    changes: Sequence[Change],
    notes: Iterable[str],
    seen: Iterable[Catalog],
    viewer: str | None,
    content: str = "",
) -> None:
    """Other people's personal agents are counted, and not named. `content` stands for what is to be published."""
    visible = {agent.id for catalog in seen for agent in catalog.agents_of(viewer)}
    hidden = {id for change in changes for id in change.agents} - visible
    shown = [
        replace(change, agents=tuple(id for id in change.agents if id in visible))
        for change in changes
        if change.slug.removeprefix("agent ") not in hidden
    ]
    notes = [*notes, *[f"Personal agents of other people are affected too: {len(hidden)}."] * bool(hidden)]
    if confirmed != (stamp := digest(msgspec.json.encode([shown, notes, content]).decode())):
        raise ReviewNeeded(shown, notes, stamp)
