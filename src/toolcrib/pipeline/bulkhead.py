"""A server's bound on calls in flight for each toolkit, so that one slow API starves no other."""

from toolcrib.core.errors import CallError
from toolcrib.pipeline.flight import Flight


def take_place(flight: Flight) -> None:
    """A call beyond the bound is refused at once. A queue would only move the wait to where nobody sees it."""
    counts, id, most = flight.services.in_flight, flight.toolkit.id, flight.catalog.settings.max_in_flight
    if counts is None:
        return
    if (running := counts.get(id, 0)) >= most:
        message = f"The toolkit {flight.toolkit.slug} has {most} calls in flight already. Try again shortly."
        raise CallError(message, "busy", {"retry_after": 1})
    counts[id], flight.place = running + 1, id


def leave_place(flight: Flight) -> None:
    if flight.place and (counts := flight.services.in_flight):
        counts[flight.place] -= 1
