"""The record of calls: adding to it, searching it and summing it up."""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, literal_column, select

from toolcrib.core.errors import StoreError, UsageError
from toolcrib.core.log_records import Bucket, CallFilter, CallRecord, Series, ToolStats, new_log_id
from toolcrib.store.log_filters import IS_WAITING, Conditions, conditions, tool_names
from toolcrib.store.log_writer import LogWriter
from toolcrib.store.tables import INNER, SAMPLED, SAMPLED_SHARE, TROUBLED, calls

__all__ = ["Bucket", "CallLog", "CallRecord", "ToolStats", "new_log_id"]

# Counts are always exact. Percentiles and sizes are too up to this many calls, and then come from a sample.
EXACT_ROWS = 20_000
SMALLEST_SAMPLE = 100
MAX_BUCKETS = 1000
PAGE_ROWS = 250  # of an export: at most 16 MB, as the log's payloads are by default
EVERY_CALL = CallFilter()

_FIELDS = [calls.c[name] for name in CallRecord.__struct_fields__]


def _percentiles(durations: list[float]) -> tuple[float, float]:
    """The 50th and 95th, by nearest rank."""
    durations = sorted(durations) or [0.0]
    return durations[math.ceil(len(durations) * 0.5) - 1], durations[math.ceil(len(durations) * 0.95) - 1]


def _share(count: int, total: int) -> float:
    """How much of a group to read for its percentiles."""
    return max(EXACT_ROWS / total, SMALLEST_SAMPLE / count)


def _drawn(share: float) -> list[ColumnElement[bool]]:
    return [calls.c.lot < share, SAMPLED] if share <= SAMPLED_SHARE else [calls.c.lot < share]


def _counts(connection: Connection, window: list[ColumnElement[bool]]) -> dict[str, int]:
    """By tool. PostgreSQL groups on several cores. In SQLite, stepping through the index costs half of that."""
    if connection.dialect.name == "postgresql":
        return dict(
            connection.execute(select(calls.c.tool, func.count()).where(*window).group_by(calls.c.tool)).all()
        )
    tools = tool_names()
    counted = select(func.count()).where(calls.c.tool == tools.c.name, *window).scalar_subquery()
    return {tool: count for tool, count in connection.execute(select(tools.c.name, counted)) if count}


def _older(at: Any, id: str) -> Conditions:
    return [calls.c.at <= at, (calls.c.at < at) | (calls.c.id < id)]


def _newest(connection: Connection, where: Conditions, limit: int) -> list[CallRecord]:
    query = select(*_FIELDS).where(*where).order_by(calls.c.at.desc(), calls.c.id.desc()).limit(limit)
    return [
        CallRecord(**dict(zip(CallRecord.__struct_fields__, row, strict=True)))
        for row in connection.execute(query)
    ]


class CallLog(LogWriter):
    def get(self, id: str) -> CallRecord | None:
        with self._reading() as connection:
            row = connection.execute(select(*_FIELDS).where(calls.c.id == id)).first()
        return CallRecord(**row._asdict()) if row else None

    def find(
        self, wanted: CallFilter = EVERY_CALL, *, before: str | None = None, limit: int = 50
    ) -> list[CallRecord]:
        """Newest first. For the next page, `before` is the id of this page's last call."""
        with self._reading() as connection:
            where = self._where(connection, wanted)
            if before is not None:
                mark = calls.alias()
                where += _older(select(mark.c.at).where(mark.c.id == before).scalar_subquery(), before)
            return _newest(connection, where, limit)

    def pages(self, wanted: CallFilter) -> Iterator[list[CallRecord]]:
        """All that match, newest first. No connection is held between two pages."""
        with self._reading() as connection:
            where = self._where(connection, wanted, is_paged=True)
        older = [] if wanted.until is None else [calls.c.at < wanted.until]
        while True:
            with self._database.read() as connection:
                page = _newest(connection, [*where, *older], PAGE_ROWS)
            if not page:
                return
            yield page
            older = _older(page[-1].at, page[-1].id)

    def inside(self, parents: Collection[str], limit: int) -> list[CallRecord]:
        """The calls that these made, oldest first."""
        query = select(*_FIELDS).where(INNER, calls.c.parent.in_(parents)).order_by(calls.c.id).limit(limit)
        with self._reading() as connection:
            return [CallRecord(**row._asdict()) for row in connection.execute(query)]

    def values(self, wanted: CallFilter) -> dict[str, list[str]]:
        """The tools, agents and users of the newest calls, for a filter to offer."""
        with self._reading() as connection:
            newest = select(*calls.c["tool", "agent", "user_id"]).where(*self._where(connection, wanted))
            rows = connection.execute(
                select(newest.order_by(calls.c.at.desc()).limit(EXACT_ROWS).subquery()).distinct()
            ).all()
        return {
            name: sorted({row[index] for row in rows if row[index]}, key=str.lower)
            for index, name in enumerate(("tool", "agent", "user"))
        }

    def _where(self, connection: Connection, wanted: CallFilter, *, is_paged: bool = False) -> Conditions:
        """With two ends to choose from, a database may start each page at the far one."""
        until = [] if wanted.until is None or is_paged else [calls.c.at < wanted.until]
        return [calls.c.at >= self._kept_since(wanted.since), *until, *conditions(connection, wanted)]

    def stats(self, wanted: CallFilter = EVERY_CALL) -> list[ToolStats]:
        """One row a tool, the busiest first."""
        name = calls.c.tool.concat(literal_column("''"))  # or SQLite reads a whole index to save sorting
        samples: dict[str, Any] = defaultdict(list)
        found = []
        with self._reading() as connection:
            window = self._where(connection, wanted)
            counts = _counts(connection, window)
            inner = dict(
                connection.execute(select(name, func.count()).where(*window, INNER).group_by(name)).all()
            )
            failures = select(name, func.count(), func.count(calls.c.parent)).where(
                *window, TROUBLED, ~IS_WAITING
            )
            errors = {
                tool: (both - inside, inside)
                for tool, both, inside in connection.execute(failures.group_by(name))
            }
            total = sum(counts.values())
            common = EXACT_ROWS / max(total, 1)
            measures = select(calls.c.tool, calls.c.duration_ms, calls.c.output_bytes).where(*window)
            for row in connection.execute(measures.where(*_drawn(common))).all():
                samples[row[0]].append(row)
            for tool, count in counts.items():
                sample = samples[tool]
                if common < min(share := _share(count, total), 1):  # too rare for the common sample
                    sample = connection.execute(
                        measures.where(calls.c.tool == tool, calls.c.lot < share)
                    ).all()
                size = sum(row[2] for row in sample) / max(len(sample), 1)
                (failed, failed_inside), inside = errors.get(tool, (0, 0)), inner.get(tool, 0)
                latency = _percentiles([row[1] for row in sample])
                found.append(ToolStats(tool, count - inside, failed, *latency, size, inside, failed_inside))
        return sorted(found, key=lambda stats: (-stats.calls - stats.inner_calls, stats.tool))

    def series(self, wanted: CallFilter, steps: int) -> Series:
        """Its period in even steps, oldest first, the empty ones too."""
        since, until = wanted.since or 0.0, wanted.until or time.time()
        if not 0 < steps <= MAX_BUCKETS:
            raise UsageError(f"A series may have at most {MAX_BUCKETS} steps. Choose a longer step.")
        starts, kept = (
            [since + step * (until - since) / steps for step in range(steps)],
            self._kept_since(since),
        )
        spans = [
            {"start": max(start, kept), "end": end}
            for start, end in zip(starts, [*starts[1:], until], strict=True)
        ]
        found, common = [], list[float]()
        with self._reading() as connection:
            within = [
                calls.c.at >= bindparam("start"),
                calls.c.at < bindparam("end"),
                *conditions(connection, wanted),
            ]
            counting, sample = (
                select(func.count()).where(*within),
                select(calls.c.duration_ms, calls.c.lot).where(*within),
            )
            troubles = select(func.count(), func.count().filter(IS_WAITING)).where(*within, TROUBLED)
            counts = [connection.execute(counting, span).scalar_one() for span in spans]
            total = sum(counts)
            for start, span, count in zip(starts, spans, counts, strict=True):
                troubled, waiting = connection.execute(troubles, span).one() if count else (0, 0)
                rows = (
                    connection.execute(sample.where(*_drawn(_share(count, total))), span).all()
                    if count
                    else ()
                )
                common += [duration for duration, lot in rows if lot < EXACT_ROWS / total]
                found.append(
                    Bucket(start, count, troubled - waiting, *_percentiles([row[0] for row in rows]), waiting)
                )
        errors, waiting = sum(step.errors for step in found), sum(step.waiting for step in found)
        return Series(found, Bucket(since, total, errors, *_percentiles(common), waiting))

    def _kept_since(self, since: float | None) -> float:
        return max(since or 0.0, self._kept_from())

    def catch_up(self) -> None:
        with suppress(StoreError):  # a full disk can still be read
            self.flush()

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        self.catch_up()
        with self._database.read() as connection:
            yield connection
