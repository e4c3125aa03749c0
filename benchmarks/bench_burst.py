"""Seconds on the clock for 1,000 calls at once, each on a new connection, to an API that takes 1 second."""

import time

from harness import Figure, upstream
from probes.measuring import allow_many_sockets
from traffic import cpu_seconds, over_rest, send, shop_server


def measure():
    allow_many_sockets()
    with (
        upstream() as url,
        shop_server(f"{url}/slow", {"toolcrib.yaml": "max_in_flight: 1000"}) as (server, key),
    ):
        request = over_rest(server.url, key)
        send(request, 1)
        began, before = time.monotonic(), cpu_seconds(server.process.pid)
        send(request, 1000, connections=1000)
        yield Figure("until the last reply", time.monotonic() - began, "s", at_most=3)
        yield Figure("the server's CPU", cpu_seconds(server.process.pid) - before, "s")
