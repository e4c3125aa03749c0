"""What a running process reads from outside the catalog follows a change, with no restart."""

import pytest

from support.upstream import Answer
from toolcrib import UsageError


def test_retries_and_the_proxy_follow_a_sync(shop, upstream, other):
    upstream.on("GET /busy", Answer(status=503))
    crib = (
        shop.tools(busy={"toolkit": "shop", "api": "GET /busy"}).write({"toolcrib.yaml": "retries: 0"}).crib()
    )
    for settings, requests in (("retries: 0", 1), ("retries: 1", 3), (f"outbound_proxy: {other.url}", 3)):
        shop.write({"toolcrib.yaml": settings})
        crib.sync()
        crib.execute("busy")
        assert len(upstream.seen) == requests
    assert [seen.path for seen in other.seen] == [f"{upstream.url}/busy"]


def test_a_secret_that_is_kept_elsewhere_is_read_when_it_is_needed(
    workspace, upstream, tmp_path, monkeypatch
):
    monkeypatch.setattr("toolcrib.store.recent.FRESH_SECONDS", 0)
    monkeypatch.setattr("toolcrib.credentials.backends.LOCAL_SECONDS", 0)
    (file := tmp_path / "token").write_text("the-first-token\r\n")
    upstream.on("GET /me", lambda seen: {"echo": seen.headers["authorization"]})
    workspace.write({"tools/shop.yaml": {"toolkits": {"shop": {"base_url": upstream.url, "secret": "shop"}}}})
    workspace.tools(me={"toolkit": "shop", "api": "GET /me"}).run(
        "secret", "set", "shop", "--type", "bearer", "--from", f"file:{file}"
    )
    crib = workspace.crib()
    assert crib.execute("me").data == {"echo": "Bearer ***"}
    file.write_text("the-second-token")
    crib.execute("me")
    file.unlink()
    assert "No such file" in crib.execute("me").error
    monkeypatch.setenv("SHOP_TOKEN", "the-third-token")
    crib.set_secret("shop", "", "bearer", from_="env:SHOP_TOKEN")
    crib.execute("me")
    assert [seen.headers["authorization"].split("-")[1] for seen in upstream.seen] == [
        "first",
        "second",
        "third",
    ]
    with pytest.raises(UsageError, match="Did you mean env"):
        crib.set_secret("shop", "", "bearer", from_="evn:SHOP_TOKEN")


def test_such_a_reference_never_arrives_over_http(rest):
    assert (
        rest.put(
            "/secrets/x", json={"type": "bearer", "value": "", "fields": {"from": "env:PATH"}}
        ).status_code
        == 403
    )
