"""Sets the interpreter up for a process that serves many callers for a long time."""

import ctypes
import gc
import sys
import threading
import time
from contextlib import suppress

from toolcrib.core.large_json import SERVING

SWITCH_SECONDS = 0.0005
FULL_COLLECTION_SECONDS = 10

_M_MMAP_THRESHOLD, _M_TRIM_THRESHOLD, _M_ARENA_MAX = -3, -1, -8  # from glibc's malloc.h


def set_up() -> None:
    # What start-up made lives as long as the process: the collector need not look at it again.
    SERVING.set()
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000, 3)
    # After each read or write of a socket, the event loop waits this long for a thread that is computing.
    sys.setswitchinterval(SWITCH_SECONDS)
    # Left to itself, glibc keeps the largest buffers that each thread has ever freed.
    for option, value in ((_M_MMAP_THRESHOLD, 2**17), (_M_TRIM_THRESHOLD, 2**21), (_M_ARENA_MAX, 2)):
        _call_glibc("mallopt", option, value)


def _call_glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):  # another C library
            getattr(ctypes.CDLL(None), function)(*arguments)


class FullCollections:
    """One stops every thread while it looks at every object. So it is put off while a very large value is held."""

    def __init__(self) -> None:
        self._usual = gc.get_threshold()
        self._due = 0.0

    def put_off(self, is_put_off: bool) -> None:
        if is_put_off:
            threading.Thread(
                target=_call_glibc, args=("malloc_trim", 0), daemon=True
            ).start()  # to make room for it
            self._usual = gc.get_threshold()
            gc.set_threshold(*self._usual[:2], 2**30)
            return
        gc.set_threshold(*self._usual)
        if time.monotonic() > self._due:  # now, since the next such value may follow at once
            self._due = time.monotonic() + FULL_COLLECTION_SECONDS
            gc.collect()
