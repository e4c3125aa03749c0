"""CPU of one call in process, with validation and the log on; the median of five rounds."""

from harness import SHOP, Figure, medians, probe, upstream


def measure():
    with upstream() as url:
        for method, target in (("GET", 5), ("POST", None)):
            asked = ("call", SHOP, url, method)
            ours = {"toolcrib": asked, "toolcrib with a secret": (*asked, "shop-key")}
            probes = {side: (side, *asked) for side in ("aiohttp", "fastmcp")}
            cost = medians(probe, probes | {name: ("toolcrib", *words) for name, words in ours.items()})
            for name, spent in cost.items():
                yield Figure(f"{method}, {name}", spent, "µs")
            for name in ours:
                yield Figure(f"{method}, {name}, times cheaper", cost["fastmcp"] / cost[name], "x", target)
