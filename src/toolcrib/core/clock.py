"""Stored times come from the wall clock, which may have been wrong, and may be set back."""

import time

SKEW_SECONDS = 60  # how far the clocks of two servers may differ


def latest_end(lifetime: float) -> float:
    """What lasts this long and ends later still was begun under a clock that has since been set back."""
    return time.time() + lifetime + SKEW_SECONDS
