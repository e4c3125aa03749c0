"""Spans, logs, metrics, TLS, and moving the store."""

import json
import socket
import ssl

import httpx2
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from support.crashes import repeating
from support.depot import SECRET, running_depot
from support.server import command, running_server
from support.tls import write_certificate

ORDER = {"arguments": {"id": 7}}
TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"


def test_spans_logs_and_metrics(tmp_path, upstream):
    upstream.on("POST /v1/traces", b"")
    with running_depot(
        tmp_path, "--json-logs", "--log-calls", env={"OTEL_EXPORTER_OTLP_ENDPOINT": upstream.url}
    ) as server:
        rest = server.rest()
        headers = {"traceparent": f"00-{TRACE}-{PARENT}-01", "baggage": "customer=ann"}
        log_id = rest.post("/tools/execute/getOrder", json=ORDER, headers=headers).json()["log_id"]
        rest.post("/tools/execute/getBroken")
        rest.post("/tools/execute/invented")
        families = text_string_to_metric_families(rest.get(f"{server.url}/metrics").text)
        samples = [
            sample
            for family in families
            for sample in family.samples
            if sample.name == "toolcrib_call_duration_seconds_count"
        ]
        assert {(sample.labels["toolkit"], sample.labels["outcome"], sample.value) for sample in samples} == {
            *(("depot", "ok", 1), ("depot", "upstream_error", 1), ("", "unknown_tool", 1))
        }
        sent = server.upstream.seen[0].headers
        server.process.terminate()
        server.process.wait()
        lines = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
        assert SECRET not in server.output

    batches = [ExportTraceServiceRequest.FromString(seen.body) for seen in upstream.seen]
    spans = {
        s.name: s for batch in batches for r in batch.resource_spans for c in r.scope_spans for s in c.spans
    }
    span = spans["execute_tool getOrder"]
    attributes = {pair.key: pair.value.string_value for pair in span.attributes}
    assert (span.trace_id.hex(), span.parent_span_id.hex()) == (TRACE, PARENT)
    assert (
        attributes.items() >= {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.id": log_id}.items()
    )
    assert spans["execute_tool getBroken"].status.code == 2
    assert (sent["traceparent"], "baggage" in sent) == (f"00-{TRACE}-{span.span_id.hex()}-01", False)
    assert [(line["tool"], line["status"]) for line in lines if line.get("id") == log_id] == [
        ("getOrder", 200)
    ]


def test_tls_and_a_public_url(tmp_path):
    file = write_certificate(tmp_path / "tls.pem")
    trust = ssl.create_default_context(cafile=file)
    flags = ("--tls-certificate", file, "--public-url", "https://tools.example/", "--allowed-host", "inner")
    with running_server(tmp_path, *flags, verify=trust) as server:
        headers = {"x-api-key": server.key(), "origin": "https://tools.example"}
        with httpx2.Client(base_url=server.url, headers=headers, verify=trust, trust_env=False) as client:
            replies = [
                client.post("/api/v3/files/upload/request", headers={"host": h})
                for h in ("tools.example", "inner", "other")
            ]
    assert [reply.status_code for reply in replies] == [200, 200, 421]
    assert replies[1].json()["new_presigned_url"].startswith("https://tools.example/files/")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "Address already in use"),
        (["--public-url", "tools"], "--public-url"),
        (["--tls-certificate", __file__], "PEM"),
    ],
)
def test_a_server_that_cannot_start_says_why(tmp_path, flags, words):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = command(tmp_path, "serve", "--port", taken.getsockname()[1], *flags, check=False)
    assert (done.returncode > 0, words in done.stderr, "Traceback" in done.stderr) == (True, True, False)


def test_a_store_moves_to_postgresql_and_comes_back_from_a_backup(tmp_path, postgres):
    root, url = tmp_path / "depot", postgres.new_database()
    with running_depot(root) as server:
        rest = server.rest(key := server.key(admin=True))
        log_id = rest.post("/tools/execute/refund", json=ORDER).json()["log_id"]
        with repeating(lambda: rest.post("/tools/execute/refund", json=ORDER), 1):
            assert "secret.key" in command(root, "store", "copy", url).stdout
        assert "is in use" in command(root, "store", "copy", url, check=False).stderr
        env = {"TOOLCRIB_SECRET_KEY": (root / ".toolcrib" / "secret.key").read_text().strip()}

        def check(moved):
            client = moved.rest(key)
            assert client.get(f"/logs/{log_id}").json()["tool"] == "refund"
            assert client.post("/tools/execute/getOrder", json=ORDER).json()["successful"]
            assert server.upstream.seen[-1].headers["x-key"] == SECRET
            assert client.post("/tools/execute/gross", json={"arguments": {"net": 4}}).json()["data"] == {
                "gross": 5
            }
            assert client.post("/keys", json={"name": "after"}).is_success  # the audit trail's numbers go on

        (empty := tmp_path / "empty").mkdir()
        with running_server(empty, env=env | {"TOOLCRIB_DATABASE_URL": url}) as moved:
            check(moved)
            moved.command("store", "backup", file := tmp_path / "backup.db")
            assert "never replaces" in moved.command("store", "backup", file, check=False).stderr
        env |= {"TOOLCRIB_DATABASE_URL": postgres.new_database()}
        assert (
            "is not a Toolcrib store"
            in command(empty, "store", "restore", __file__, env=env, check=False).stderr
        )
        command(empty, "store", "restore", file, env=env)
        with running_server(empty, env=env) as restored:
            check(restored)
