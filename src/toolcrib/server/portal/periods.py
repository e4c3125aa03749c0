"""The period that a list and its export cover."""

import re
import time
from typing import NamedTuple
from urllib.parse import urlencode

from toolcrib.core.exports import Format
from toolcrib.server.portal.request import PageRequest

# By name: the label, the seconds, and the steps of the chart.
PERIODS = {
    "hour": ("Last hour", 3600, 30),
    "day": ("Last 24 hours", 86400, 24),
    "week": ("Last 7 days", 7 * 86400, 28),
    "month": ("Last 30 days", 30 * 86400, 30),
    "all": ("All time", 0, 0),
}


class Period(NamedTuple):
    name: str
    since: float | None
    until: float
    steps: int


def period_of(request: PageRequest, default: str) -> Period:
    """An export's address says when its page was made, so that both cover the same."""
    name = request.query("period") if request.query("period") in labels(default) else default
    _, seconds, steps = PERIODS[name]
    is_given = re.fullmatch(r"[0-9]{1,11}(\.[0-9]{1,9})?", request.query("until"))
    until = float(request.query("until")) if is_given else time.time()
    return Period(name, until - seconds if seconds else None, until, steps)


def labels(default: str) -> dict[str, str]:
    """A list that is charted has a beginning."""
    return {name: label for name, (label, seconds, _) in PERIODS.items() if seconds or name == default}


def export_url(request: PageRequest, period: Period) -> str:
    filters = {name: text for name, text in request.raw.query_params.items() if text and name != "before"}
    return f"{request.path}/export?{urlencode(filters | {'until': repr(period.until)})}"


def format_of(request: PageRequest) -> Format:
    return "jsonl" if request.query("format") == "jsonl" else "csv"
