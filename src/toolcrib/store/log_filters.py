"""A filter of the log, as SQL."""

from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, func, select

from toolcrib.core.log_records import WAITING, CallFilter
from toolcrib.store.tables import TROUBLED, calls

Conditions = list[ColumnElement[bool]]

IS_WAITING = (func.coalesce(calls.c.code, "") == WAITING) & calls.c.failed_inside.is_(None)
_OUTCOMES: dict[str | None, Conditions] = {
    None: [],
    "succeeded": [calls.c.successful, calls.c.failed_inside.is_(None)],
    "waiting": [TROUBLED, IS_WAITING],
    "failed": [TROUBLED, ~IS_WAITING],
}


def tool_names() -> Any:
    """A table of every tool in the log, found by stepping through the index."""
    tools = select(func.min(calls.c.tool).label("name")).cte("tools", recursive=True)
    following = select(func.min(calls.c.tool)).where(calls.c.tool > tools.c.name).scalar_subquery()
    return tools.union_all(select(following).where(tools.c.name.is_not(None)))


def in_any_case(connection: Connection, column: Column[Any], text: str) -> ColumnElement[bool]:
    """A database may know the case of ASCII letters alone."""
    if text.isascii() and column is not calls.c.tool:
        return func.lower(column) == text.lower()
    known = connection.scalars(select(tool_names()) if column is calls.c.tool else select(column).distinct())
    return column.in_([name for name in known if name and name.casefold() == text.casefold()])


def conditions(connection: Connection, wanted: CallFilter) -> Conditions:
    """All but its period."""
    named = ((calls.c.tool, wanted.tool), (calls.c.agent, wanted.agent), (calls.c.user_id, wanted.user))
    exact = ((calls.c.user_id, wanted.user_id), (calls.c.successful, wanted.successful))
    return [
        *(in_any_case(connection, column, text) for column, text in named if text is not None),
        *(column == value for column, value in exact if value is not None),
        *_OUTCOMES[wanted.outcome],
        *([calls.c.parent.is_(None)] if wanted.is_counted and wanted.tool is None else ()),
    ]
