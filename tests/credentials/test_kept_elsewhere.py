"""Secrets that stay in a real Vault, or in an imitation of AWS Secrets Manager."""

import json
import time

import pytest

from support.leaks import assert_nowhere
from support.programs import VAULT_ROOT_TOKEN, free_port
from support.programs import vault as start_vault
from support.server import eventually
from support.upstream import Answer, serve


@pytest.fixture(scope="module")
def running_vault(tmp_path_factory):
    with start_vault(tmp_path_factory.mktemp("vault")) as client:
        yield client


@pytest.fixture
def vault(running_vault, monkeypatch):
    monkeypatch.setenv("VAULT_ADDR", running_vault.url)
    monkeypatch.setenv("VAULT_TOKEN", VAULT_ROOT_TOKEN)
    return running_vault


@pytest.fixture
def shop(workspace, upstream):
    upstream.on("GET /me", lambda seen: {"key": seen.headers["x-key"]})
    tool = {"toolkit": "shop", "description": "Me.", "api": "GET /me"}
    file = {"toolkits": {"shop": {"base_url": upstream.url, "secret": "key"}}, "tools": {"me": tool}}
    return workspace.write({"tools/shop.json": file, "toolcrib.yaml": "secret_cache_seconds: 0.3"})


def keep_at(shop, location, status=0):
    return shop.run("secret", "set", "key", "--header", "X-Key", "--from", location, status=status).output


def sent(crib, upstream):
    assert (result := crib.execute("me", {})).data == {"key": "***"}, result
    return upstream.seen[-1].headers["x-key"]


def test_a_rotation_in_vault_is_followed_and_a_seal_expires_nothing(shop, upstream, vault):
    vault.post("/secret/data/apps/shop", json={"data": {"key": "hidden-one", "other": "hidden-other"}})
    keep_at(shop, "vault:secret/apps/shop#key")
    crib = shop.crib()
    assert sent(crib, upstream) == "hidden-one"
    vault.post("/secret/data/apps/shop", json={"data": {"key": "hidden-two"}})
    time.sleep(0.3)
    assert sent(crib, upstream) == "hidden-two"

    vault.put("/sys/seal").raise_for_status()
    try:
        time.sleep(0.3)
        failed = crib.execute("me", {})
    finally:
        vault.put("/sys/unseal", json={"key": vault.unseal_key}).raise_for_status()
    assert (failed.code, len(upstream.seen)) == ("credential", 2) and "is sealed" in failed.error
    assert [secret.status for secret in crib.list_secrets()] == ["ACTIVE"]
    eventually(lambda: crib.execute("me", {}).successful)
    assert_nowhere("hidden-", shop.root, crib.logs(), failed)


def test_a_cached_value_is_read_again_as_soon_as_the_api_refuses_it(shop, upstream, vault):
    vault.post("/secret/data/early", json={"data": {"key": "hidden-old"}})
    keep_at(shop.write({"toolcrib.yaml": ""}), "vault:secret/early#key")
    crib = shop.crib()
    assert sent(crib, upstream) == "hidden-old"
    vault.post("/secret/data/early", json={"data": {"key": "hidden-new"}})
    time.sleep(1)
    assert sent(crib, upstream) == "hidden-old"
    upstream.on("GET /me", lambda seen: Answer({}, 200 if seen.headers["x-key"] == "hidden-new" else 401))
    assert crib.execute("me", {}).successful
    upstream.on("GET /me", Answer({}, 401))
    assert not crib.execute("me", {}).successful
    assert len(upstream.seen) == 5  # an unchanged value is not sent twice


def test_version_one_with_an_approle_whose_token_runs_out(shop, upstream, vault, monkeypatch):
    vault.post("/sys/mounts/old/kv", json={"type": "kv", "options": {"version": "1"}}).raise_for_status()
    vault.post("/old/kv/my shop", json={"key": "hidden-kv1"}).raise_for_status()
    vault.post("/sys/auth/approle", json={"type": "approle"}).raise_for_status()
    vault.put("/sys/policy/reader", json={"policy": 'path "old/kv/*" { capabilities = ["read"] }'})
    vault.post("/auth/approle/role/crib", json={"token_policies": ["reader"]}).raise_for_status()
    monkeypatch.delenv("VAULT_TOKEN")
    monkeypatch.setenv(
        "VAULT_ROLE_ID", vault.get("/auth/approle/role/crib/role-id").json()["data"]["role_id"]
    )
    monkeypatch.setenv("VAULT_SECRET_ID", "hidden-wrong")
    assert "invalid role or secret" in keep_at(shop, "vault:old/kv/my shop#key", 2)
    monkeypatch.setenv(
        "VAULT_SECRET_ID", vault.post("/auth/approle/role/crib/secret-id").json()["data"]["secret_id"]
    )
    assert "denies access" in keep_at(shop, "vault:secret/apps/shop#key", 2)
    keep_at(shop, "vault:old/kv/my shop#key")
    crib = shop.crib()
    assert sent(crib, upstream) == "hidden-kv1"
    vault.put("/sys/leases/revoke-prefix/auth/approle", json={"sync": True}).raise_for_status()
    time.sleep(0.3)
    assert sent(crib, upstream) == "hidden-kv1"


def test_a_wrong_reference_is_refused_when_it_is_set(shop, vault, monkeypatch):
    vault.post("/secret/data/two", json={"data": {"a": "hidden-a", "b": "hidden-b"}})
    for location, cause in [
        ("vault:secret/two#c", "It has: a, b"),
        ("vault:secret/two", "Name one, as in secret/two#KEY"),
        ("vault:secret/none#a", "has no secret at"),
        ("vault:secret", "vault:MOUNT/PATH#KEY"),
        ("valt:secret/two#a", "Did you mean vault"),
    ]:
        assert cause in (said := keep_at(shop, location, 2)) and "hidden" not in said
    shop.run("secret", "set", "pairs", "--type", "key-value", "--from", "vault:secret/two")
    monkeypatch.setenv("VAULT_ADDR", f"http://127.0.0.1:{free_port()}")
    assert "Vault did not answer" in keep_at(shop, "vault:secret/two#a", 2)
    assert [each["name"] for each in shop.json("secret", "list")] == ["pairs"]


def test_importing_vaults_own_description_sends_the_credential(workspace, vault):
    workspace.run("init")
    words = ("import", f"{vault.url}/v1/sys/internal/specs/openapi", "--name", "vault")
    assert (
        "--header" in workspace.run(*words, status=1).output and not (workspace.root / "tools/vault").exists()
    )
    workspace.run("secret", "set", "vault", "--header", "X-Vault-Token", stdin=VAULT_ROOT_TOKEN)
    assert workspace.json(*words, "--secret", "vault", "--no-sync")["tools"] > 100
    assert_nowhere(VAULT_ROOT_TOKEN, workspace.root)


def test_aws_secrets_manager(shop, upstream, no_aws_outside, monkeypatch):
    kept = {"prod/shop": json.dumps({"key": "hidden-one"}), "plain": "hidden-plain"}

    def answer(seen):
        assert seen.headers["x-amz-target"] == "secretsmanager.GetSecretValue"
        assert "/eu-west-1/secretsmanager/aws4_request" in seen.headers["authorization"]
        if (id := seen.json["SecretId"]) not in kept:
            return Answer({"__type": "ResourceNotFoundException", "message": "It cannot be found."}, 400)
        return {"Name": id, "SecretString": kept[id]}

    no_aws_outside.write_text("[default]\naws_access_key_id=id\naws_secret_access_key=hidden-aws\n")
    with serve() as aws:
        aws.on("POST /", answer)
        monkeypatch.setenv("AWS_ENDPOINT_URL", aws.url)
        monkeypatch.setenv("AWS_REGION", "eu-west-1")
        assert "ResourceNotFoundException" in keep_at(shop, "aws:none", 2)
        assert "is not a JSON object" in keep_at(shop, "aws:plain#key", 2)
        keep_at(shop, "aws:plain")
        keep_at(shop, "aws:prod/shop#key")
        crib = shop.crib()
        assert sent(crib, upstream) == "hidden-one"
        kept["prod/shop"] = json.dumps({"key": "hidden-two"})
        time.sleep(0.3)
        assert sent(crib, upstream) == "hidden-two"
    assert_nowhere("hidden-", shop.root, crib.logs())


def test_a_header_cannot_name_a_file(workspace):
    workspace.write({"tools/a.yaml": 'toolkits:\n  a:\n    headers:\n      X-Key: "${file:/run/key}"'})
    said = workspace.run("sync", status=1).output
    assert "tools/a.yaml:3" in said and "secret set NAME --from file:" in said
