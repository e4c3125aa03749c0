"""CPU of a whole command, from the start of its process to its end; the median of nine."""

import resource
import tempfile

from harness import Figure, medians, upstream
from traffic import SLUG, write_shop

from support.server import command


def seconds(*words):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    command(*words)
    return spent() - before


def measure():
    with upstream() as url, tempfile.TemporaryDirectory() as root:
        write_shop(root, url)
        taken = medians(
            seconds, {"call": (root, "call", SLUG, "--args", '{"id": 7}'), "help": (root, "--help")}, 9
        )
    yield Figure("toolcrib call, with a secret", taken["call"], "s", at_most=0.5)
    yield Figure("toolcrib --help", taken["help"], "s")
