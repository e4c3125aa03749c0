import tracemalloc
from contextlib import contextmanager

import pytest


@pytest.fixture
def peak():
    """`with peak() as most:` leaves in `most[0]` the most bytes that Python held meanwhile."""

    @contextmanager
    def measuring():
        most = [0]
        tracemalloc.start()
        try:
            yield most
        finally:
            most[0] = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()

    return measuring
