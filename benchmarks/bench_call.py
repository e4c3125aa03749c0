"""CPU of one call in process, with validation and the log on; the median of nine rounds."""

from harness import SHOP, Figure, cpu_per_call, upstream


def measure():
    with upstream() as url:
        for method, target in (("GET", 6), ("POST", 3.5)):
            asked = ("call", SHOP, url, method)
            others = {"aiohttp's session": (1000, "aiohttp", *asked), "fastmcp": (200, "fastmcp", *asked)}
            ours = {
                "toolcrib": (1000, "toolcrib", *asked),
                "toolcrib with a secret": (1000, "toolcrib", *asked, "shop-key"),
            }
            cost = cpu_per_call(others | ours)
            for name, spent in cost.items():
                yield Figure(f"{method}, {name}", round(spent), "µs")
            for name in ours:
                yield Figure(f"{method}, {name}, times cheaper", cost["fastmcp"] / cost[name], "x", target)
