"""CPU of one call in process, with validation and the log on; the median of three rounds."""

from statistics import median

from harness import HERE, Figure, probe, upstream

SIDES = ("aiohttp", "fastmcp", "toolcrib")


def measure():
    with upstream() as url:
        for method, target in (("GET", 5), ("POST", None)):
            rounds = [
                {side: probe(side, "call", HERE / "shop.yaml", url, method) for side in SIDES}
                for _ in range(3)
            ]
            cost = {side: median(entry[side] for entry in rounds) for side in SIDES}
            for side in SIDES:
                yield Figure(f"{method}, {side}", cost[side], "µs")
            yield Figure(f"{method}, times cheaper", cost["fastmcp"] / cost["toolcrib"], "x", at_least=target)
