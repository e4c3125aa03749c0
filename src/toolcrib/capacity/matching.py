"""Matches a long text against a pattern in another process, which can be stopped. That process runs this module."""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress

from toolcrib.core.errors import CallError
from toolcrib.core.patterns import match_here

SECONDS = 0.25  # of CPU, for one text
SECONDS_PER_CHARACTER = 1e-7

_idle: list["subprocess.Popen[bytes]"] = []  # at most one for each thread that has matched


def match_apart(source: str, text: str) -> bool | None:
    """A `SlowMatch`. It blocks, but without the interpreter's lock."""
    process = _process()
    assert process.stdin and process.stdout
    answer = b""
    with suppress(OSError):
        pickle.dump((source, text), process.stdin)
        process.stdin.flush()
        answer = process.stdout.read(1)
    if not answer:
        _end(process)
        return None
    _idle.append(process)
    return answer == b"1"


def _process() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (process := _idle.pop()).poll() is not None:
            _end(process)
        return process
    # It gets none of our secrets, and finds its modules where we do.
    environment = {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is for us. It ends when its input does.
        )
    except OSError as error:
        raise CallError(f"A process to check a long text against a pattern cannot start: {error}.") from None


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with suppress(OSError, ValueError):
        process.communicate()


@atexit.register
def _end_all() -> None:
    while _idle:
        _end(_idle.pop())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def _end_after(seconds: float) -> None:
    """Both ways work while the match holds the interpreter's lock. 0 calls it off."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(
            4 * seconds, exit=True
        )  # by the clock, so it allows for a busy machine
    else:
        faulthandler.cancel_dump_traceback_later()


def _serve() -> None:
    while True:
        source, text = pickle.load(sys.stdin.buffer)
        _end_after(SECONDS + SECONDS_PER_CHARACTER * len(text))
        matches = match_here(source, text)
        _end_after(0)
        del text
        os.write(sys.stdout.fileno(), b"%d" % matches)


if __name__ == "__main__":
    with suppress(EOFError):
        _serve()
