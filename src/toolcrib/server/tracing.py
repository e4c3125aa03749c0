"""Sending spans to the collector that OpenTelemetry's own environment variables name."""

import os
from collections.abc import Callable

from toolcrib.core.errors import UsageError
from toolcrib.core.release import RELEASE

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


def export_spans() -> Callable[[], None]:
    """Gives the function that sends the last ones. With no collector named, nothing is set up or sent."""
    if not any(map(os.environ.get, _ENDPOINTS)):
        return lambda: None
    from opentelemetry import trace

    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        raise UsageError("Sending spans needs an exporter: pip install 'toolcrib[tracing]'") from None
    name = os.environ.get("OTEL_SERVICE_NAME") or "toolcrib"
    provider = TracerProvider(resource=Resource.create({"service.name": name, "service.version": RELEASE}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    return provider.shutdown
