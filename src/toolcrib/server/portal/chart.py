"""The geometry of the activity chart. Pure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from toolcrib.core.log_records import Bucket


@dataclass(frozen=True)
class Bar:
    """Lengths are percentages of the plot, so that it stretches with the page and its text does not."""

    bucket: Bucket
    left: float
    width: float
    calls: float
    errors: float
    median: float
    slow: float


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    most_calls: int
    most_ms: float


def _round_up(value: float) -> int:
    """To 2, 4 or 10 times a power of ten, whose half is round too."""
    power = 10 ** math.floor(math.log10(max(value, 1)))
    return int(next(step * power for step in (1, 2, 4, 10) if step * power >= max(value, 2)))


def chart_of(buckets: Sequence[Bucket]) -> Chart:
    slowest = max(bucket.p95_ms for bucket in buckets)
    most_calls, most_ms = _round_up(max(bucket.calls for bucket in buckets)), _round_up(slowest)
    step = 100 / len(buckets)

    def height(value: float, most: float) -> float:
        return round(max(100 * value / most, 1.5), 2) if value else 0

    bars = [
        Bar(
            bucket,
            round((index + 0.15) * step, 2),
            round(0.7 * step, 2),
            *(height(count, most_calls) for count in (bucket.calls, bucket.errors)),
            *(height(milliseconds, most_ms) for milliseconds in (bucket.p50_ms, bucket.p95_ms)),
        )
        for index, bucket in enumerate(buckets)
    ]
    return Chart(bars, most_calls, most_ms)
