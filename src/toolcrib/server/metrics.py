"""Prometheus metrics, and a line in the server's log for each call where that is asked for."""

import asyncio
import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from toolcrib.app.app import App
from toolcrib.capacity.shares import Places
from toolcrib.core.errors import StoreError
from toolcrib.core.log_records import CallRecord
from toolcrib.policy.identity import need_backend
from toolcrib.server.api_request import ApiRequest

BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_LOGGED = ("id", "tool", "toolkit", "agent", "user_id", "key_id", "via", "code", "status", "duration_ms")
_COUNTED = {
    "webhook": ("webhooks", "Webhook requests received, by outcome."),
    "poll": ("polls", "Polls, by outcome."),
    "delivery": ("delivery_attempts", "Attempts to send an event to a subscriber, by outcome."),
}
_LAGS = {"poll": "How late each poll began.", "delivery": "The time from storing an event to delivering it."}
_OF_THE_STORE = {
    "deliveries_pending": "Deliveries that are still being retried.",
    "deliveries_failed": "Deliveries that failed for good. They can be resent.",
    "delivery_backlog_seconds": "The age of the oldest pending delivery.",
    "events_failed": "Payloads on which `when` or `mapping` failed.",
    "polls_failing": "Enabled polls whose last run failed.",
    "poll_overdue_seconds": "How overdue the most overdue poll is.",
}

logger = logging.getLogger("toolcrib.calls")


class Metrics(Collector):
    def __init__(self, app: App) -> None:
        self._app = app
        self._registry = CollectorRegistry()
        has_workers = "PROMETHEUS_MULTIPROC_DIR" in os.environ
        self._seconds = Histogram(
            "toolcrib_call_duration_seconds",
            "Calls, by toolkit, interface and outcome.",
            ("toolkit", "via", "outcome"),
            buckets=BUCKETS,
            registry=None if has_workers else self._registry,
        )
        registry = None if has_workers else self._registry
        self._outcomes = {
            what: Counter(f"toolcrib_{name}", text, ("outcome",), registry=registry)
            for what, (name, text) in _COUNTED.items()
        }
        self._lags = {
            what: Histogram(
                f"toolcrib_{what}_lag_seconds", text, buckets=(*BUCKETS, 300, 3600), registry=registry
            )
            for what, text in _LAGS.items()
        }
        self._series: dict[tuple[str | None, ...], Any] = {}
        if has_workers:
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
        else:
            ProcessCollector(registry=self._registry)
        self._registry.register(self)
        self.in_flight: dict[str, Places] = {}

    def observe(self, call: CallRecord) -> None:
        # No label is a caller's to choose, so the number of series is bounded.
        labels = (call.toolkit, call.via, call.code)
        if (series := self._series.get(labels)) is None:
            series = self._series[labels] = self._seconds.labels(
                call.toolkit or "", call.via, call.code or "ok"
            )
        series.observe(call.duration_ms / 1000)
        if logger.isEnabledFor(logging.INFO):
            fields = {name: getattr(call, name) for name in _LOGGED}
            logger.info("%r %s in %.0f ms", call.tool, call.code or "ok", call.duration_ms, extra=fields)

    def observe_trigger(self, what: str, outcome: str, lag: float | None) -> None:
        if (series := self._series.get((what, outcome))) is None:
            series = self._series[what, outcome] = self._outcomes[what].labels(outcome)
        series.inc()
        if lag is not None:
            self._lags[what].observe(lag)

    def describe(self) -> list[Metric]:
        return []

    def collect(self) -> Iterator[Metric]:
        """Of the worker that answers."""
        tools = sum(len(toolkit.tools) for toolkit in self._app.catalog.toolkits.values())
        yield GaugeMetricFamily("toolcrib_tools", "Tools in the catalog.", tools)
        yield CounterMetricFamily(
            "toolcrib_log_dropped", "Calls that the log lost.", self._app.storage.dropped_calls
        )
        in_flight = GaugeMetricFamily(
            "toolcrib_calls_in_flight", "Calls that are running.", labels=["toolkit"]
        )
        for toolkit, places in dict(self.in_flight).items():
            in_flight.add_metric([toolkit], places.taken)
        yield in_flight
        with suppress(StoreError):  # the other figures matter most while the store is away
            for name, value in self._app.events.health().items():
                yield GaugeMetricFamily(f"toolcrib_{name}", _OF_THE_STORE[name], value)

    async def __call__(
        self, api: ApiRequest, headers: object, body: bytes, scope: Scope, receive: Receive, send: Send
    ) -> None:
        need_backend(api.principal, "read metrics")
        text = await asyncio.to_thread(generate_latest, self._registry)
        await Response(text, media_type=CONTENT_TYPE_LATEST)(scope, receive, send)
