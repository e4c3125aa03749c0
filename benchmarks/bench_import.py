"""CPU from a description on disk to listed tools, with each side's modules already loaded."""

from harness import SHOP, STRIPE, Figure, github, probe


def measure():
    for name, path in (("Stripe", STRIPE), ("GitHub", github())):
        ours, theirs = (probe(side, "load", path, SHOP) for side in ("toolcrib", "fastmcp"))
        yield Figure(f"{name}, fastmcp, {theirs['tools']} tools", theirs["seconds"], "s")
        yield Figure(f"{name}, toolcrib, {ours['tools']} tools", ours["seconds"], "s")
        yield Figure(f"{name}, times faster", theirs["seconds"] / ours["seconds"], "x", at_least=10)
        yield Figure(f"{name}, fastmcp, peak memory", theirs["megabytes"], "MB")
        yield Figure(f"{name}, toolcrib, peak memory", ours["megabytes"], "MB", at_most=250)
