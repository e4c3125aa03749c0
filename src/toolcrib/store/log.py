"""The record of calls: adding to it, searching it and summing it up."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, literal_column, select

from toolcrib.core.errors import StoreError, UsageError
from toolcrib.core.log_records import Bucket, CallRecord, ToolStats, new_log_id
from toolcrib.store.log_writer import LogWriter
from toolcrib.store.tables import FAILED, SAMPLED, SAMPLED_SHARE, calls

__all__ = ["Bucket", "CallLog", "CallRecord", "ToolStats", "new_log_id"]

# Counts are always exact. Percentiles and sizes are too up to this many calls, and then come from a sample.
EXACT_ROWS = 20_000
SMALLEST_SAMPLE = 100
MAX_BUCKETS = 1000

_FIELDS = [calls.c[name] for name in CallRecord.__struct_fields__]


def _matching(**wanted: Any) -> list[ColumnElement[bool]]:
    return [calls.c[name] == value for name, value in wanted.items() if value is not None]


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
    tools = select(func.min(calls.c.tool).label("name")).cte("tools", recursive=True)
    following = select(func.min(calls.c.tool)).where(calls.c.tool > tools.c.name).scalar_subquery()
    tools = tools.union_all(select(following).where(tools.c.name.is_not(None)))
    counted = select(func.count()).where(calls.c.tool == tools.c.name, *window).scalar_subquery()
    return {tool: count for tool, count in connection.execute(select(tools.c.name, counted)) if count}


class CallLog(LogWriter):
    def get(self, id: str) -> CallRecord | None:
        with self._reading() as connection:
            row = connection.execute(select(*_FIELDS).where(calls.c.id == id)).first()
        return CallRecord(**row._asdict()) if row else None

    def find(
        self,
        *,
        tool: str | None = None,
        agent: str | None = None,
        user_id: str | None = None,
        successful: bool | None = None,
        since: float | None = None,
        before: str | None = None,
        limit: int = 50,
    ) -> list[CallRecord]:
        """Newest first. For the next page, `before` is the id of this page's last call."""
        query = select(*_FIELDS).where(
            *_matching(tool=tool, agent=agent, user_id=user_id, successful=successful),
            calls.c.at >= self._kept_since(since),
        )
        if before is not None:
            mark = calls.alias()
            at = select(mark.c.at).where(mark.c.id == before).scalar_subquery()
            query = query.where(calls.c.at <= at, (calls.c.at < at) | (calls.c.id < before))
        with self._reading() as connection:
            rows = connection.execute(query.order_by(calls.c.at.desc(), calls.c.id.desc()).limit(limit))
            return [CallRecord(**row._asdict()) for row in rows]

    def stats(
        self, since: float | None = None, *, agent: str | None = None, user_id: str | None = None
    ) -> list[ToolStats]:
        """One row a tool, the busiest first."""
        window = [calls.c.at >= self._kept_since(since), *_matching(agent=agent, user_id=user_id)]
        name = calls.c.tool.concat(literal_column("''"))  # or SQLite reads a whole index to save sorting
        failures = select(name, func.count()).where(*window, FAILED).group_by(name)
        measures = select(calls.c.tool, calls.c.duration_ms, calls.c.output_bytes).where(*window)
        samples: dict[str, Any] = defaultdict(list)
        found = []
        with self._reading() as connection:
            counts, errors = _counts(connection, window), dict(connection.execute(failures).all())
            total = sum(counts.values())
            common = EXACT_ROWS / max(total, 1)
            for row in connection.execute(measures.where(*_drawn(common))).all():
                samples[row[0]].append(row)
            for tool, count in counts.items():
                sample = samples[tool]
                if common < min(share := _share(count, total), 1):  # too rare for the common sample
                    sample = connection.execute(
                        measures.where(calls.c.tool == tool, calls.c.lot < share)
                    ).all()
                size = sum(row[2] for row in sample) / max(len(sample), 1)
                p50, p95 = _percentiles([row[1] for row in sample])
                found.append(ToolStats(tool, count, errors.get(tool, 0), p50, p95, size))
        return sorted(found, key=lambda stats: (-stats.calls, stats.tool))

    def series(
        self,
        since: float,
        bucket_seconds: float,
        *,
        until: float | None = None,
        tool: str | None = None,
        agent: str | None = None,
        user_id: str | None = None,
        successful: bool | None = None,
    ) -> list[Bucket]:
        """Even steps from `since` to `until` (now), oldest first, the empty ones too."""
        until = time.time() if until is None else until
        if bucket_seconds <= 0 or (until - since) / bucket_seconds > MAX_BUCKETS:
            raise UsageError(f"A series has at most {MAX_BUCKETS} steps: choose longer ones.")
        starts = [
            since + step * bucket_seconds for step in range(math.ceil((until - since) / bucket_seconds))
        ]
        kept = self._kept_since(since)
        spans = [{"start": max(start, kept), "end": min(start + bucket_seconds, until)} for start in starts]
        within = [
            calls.c.at >= bindparam("start"),
            calls.c.at < bindparam("end"),
            *_matching(tool=tool, agent=agent, user_id=user_id, successful=successful),
        ]
        counting, sample = select(func.count()).where(*within), select(calls.c.duration_ms).where(*within)
        found = []
        with self._reading() as connection:
            counts = [connection.execute(counting, span).scalar_one() for span in spans]
            total = sum(counts)
            for start, span, count in zip(starts, spans, counts, strict=True):
                errors, durations = 0, []
                if count:
                    errors = connection.execute(counting.where(FAILED), span).scalar_one()
                    durations = list(connection.scalars(sample.where(*_drawn(_share(count, total))), span))
                found.append(Bucket(start, count, errors, *_percentiles(durations)))
        return found

    def _kept_since(self, since: float | None) -> float:
        return max(since or 0.0, self._kept_from())

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        with suppress(StoreError):  # a full disk can still be read
            self.flush()
        with self._database.read() as connection:
            yield connection
