"""Signed requests, signed tokens and client certificates, with no Python in the workspace."""

import base64
import hashlib
import hmac
import json
import time
from urllib.parse import parse_qsl

import boto3
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa

from support.leaks import assert_nowhere
from support.programs import MINIO_KEYS, minio, nginx_demanding_certificates
from support.tls import Identity, key_pem, new_key, write_certificate
from support.upstream import Answer, serve

S3_TOOLS = """
toolkits:
  s3: {base_url: "%s", secret: s3}
tools:
  makeBucket: {toolkit: s3, description: Make a bucket., api: "PUT /{bucket}"}
  put:
    toolkit: s3
    description: Store an object.
    api: "PUT /{bucket}/{key}"
    request_body: {content: {text/plain: {schema: {type: string}}}}
  get: {toolkit: s3, description: Read an object., api: "GET /{bucket}/{key}"}
  list: {toolkit: s3, description: List objects., api: "GET /{bucket}?list-type=2&prefix={prefix}"}
"""
KEYS = ["a b.txt", "a+b.txt", "a b/ü+客服/Привет ~(1)*=&%25?#.txt"]
AWS = ("--type", "aws-sigv4", "--region", "us-east-1", "--service", "s3")


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with minio(tmp_path_factory.mktemp("minio")) as url:
        yield url


@pytest.fixture(scope="module")
def rsa_key():
    return rsa.generate_private_key(65537, 2048)


def me(workspace, url, **keys):
    tools = {
        "me": {"toolkit": "shop", "description": "Me.", "api": "GET /me?b=2&a=x%20y"},
        "post": {
            "toolkit": "shop",
            "description": "Post.",
            "api": "POST /post",
            "parameters": [{"name": "text"}],
        },
    }
    return workspace.write(
        {"tools/shop.json": {"toolkits": {"shop": {"base_url": url, **keys}}, "tools": tools}}
    )


def test_objects_in_minio_with_awkward_keys(workspace, s3, no_aws_outside):
    workspace.write({"tools/s3.yaml": S3_TOOLS % s3})
    as_in_a_profile = "".join(f"{name.lower()} = {value}\r\n" for name, value in MINIO_KEYS.items())
    workspace.run("secret", "set", "s3", *AWS, stdin=as_in_a_profile)
    crib, results = workspace.crib(), []

    def call(slug, **arguments):
        results.append(crib.execute(slug, {"bucket": "things"} | arguments))
        assert results[-1].successful, results[-1]
        return json.dumps(results[-1].data, ensure_ascii=False)

    call("makeBucket")
    for key in KEYS:
        call("put", key=key, body=f"inside {key}")
    assert all(f"inside {key}" in call("get", key=key) for key in KEYS)
    listed = call("list", prefix="a b")
    assert "a b.txt" in listed and "客服" in listed and "a+b.txt" not in listed
    assert "a b.txt" not in call("list", prefix="a+")
    official = boto3.client(
        "s3", "us-east-1", endpoint_url=s3, **{k.lower(): v for k, v in MINIO_KEYS.items()}
    )
    assert {each["Key"] for each in official.list_objects_v2(Bucket="things")["Contents"]} == set(KEYS)
    dry = crib.execute("get", {"bucket": "things", "key": "k"}, dry_run=True)
    assert dry.data["requests"][0]["headers"]["Authorization"] == "***"

    crib.set_secret(
        "s3", MINIO_KEYS | {"AWS_SECRET_ACCESS_KEY": "wrong"}, "aws-sigv4", region="us-east-1", service="s3"
    )
    assert "SignatureDoesNotMatch" in str(crib.execute("get", {"bucket": "things", "key": "k"}))
    assert_nowhere(MINIO_KEYS.values(), workspace.root, results, crib.logs(), dry)


def test_the_standard_chain_is_followed_and_never_stored(workspace, s3, no_aws_outside):
    workspace.write({"tools/s3.yaml": S3_TOOLS % s3})
    assert "lack AWS_ACCESS_KEY_ID" in workspace.run("secret", "set", "s3", *AWS, status=2).output
    assert (
        "No AWS credentials were found"
        in workspace.run("secret", "set", "s3", *AWS, "--from", "aws-chain", status=2).output
    )
    no_aws_outside.write_text(
        "[work]\n" + "".join(f"{name.lower()}={key}\n" for name, key in MINIO_KEYS.items())
    )
    workspace.run("secret", "set", "s3", *AWS, "--from", "aws-chain:work")
    assert workspace.crib().execute("makeBucket", {"bucket": "chained"}).successful
    assert_nowhere(MINIO_KEYS.values(), workspace.root)


def test_an_api_behind_nginx_gets_the_certificate_beside_a_token(workspace, upstream, tmp_path):
    root = Identity("root", is_authority=True)
    middle = Identity("middle", root, is_authority=True)
    ann, bob = Identity("ann", middle), Identity("bob", root, days=5)
    (authority := tmp_path / "authority.pem").write_text(root.certificate)
    own = write_certificate(tmp_path / "server.pem")
    upstream.on(
        "GET /me", lambda seen: {name: seen.headers.get(name) for name in ("x-client", "authorization")}
    )
    upstream.on("POST /token", lambda seen: {"access_token": f"hidden-for-{seen.headers['x-client']}"})
    trusted = own.read_text().partition("-----BEGIN PRIVATE")[0]
    with nginx_demanding_certificates(tmp_path, own, authority, upstream.url) as url:
        workspace.write({"toolcrib.yaml": "ca_bundle: certs/ca.pem", "certs/ca.pem": trusted})
        assert "No required SSL certificate" in str(me(workspace, url).crib().execute("me", {}))
        crib = me(workspace, url, certificate="cert", secret="client").crib()
        crib.set_secret(
            "client", "hidden-secret", "client-credentials", token_url=f"{url}/token", client_id="a"
        )
        assert "secret set cert --type client-certificate" in crib.execute("me", {}).error
        # The key comes first and the issuer before its subject, with Windows line ends and openssl's remarks.
        pasted = f"Bag Attributes\n{key_pem(ann.key)}{middle.certificate}{ann.certificate}".replace(
            "\n", "\r\n"
        )
        crib.set_secret("cert", pasted, "client-certificate")
        assert crib.execute("me", {}).data == {"x-client": "CN=ann", "authorization": "Bearer ***"}
        assert upstream.seen[-1].headers["authorization"] == "Bearer hidden-for-CN=ann"
        assert (
            "expires on" in workspace.run("secret", "set", "cert", stdin=bob.pem.replace("\n", "\\n")).output
        )
        assert me(workspace, url, secret="cert").crib().execute("me", {}).data["x-client"] == "CN=bob"
        assert (
            "is not a client certificate"
            in me(workspace, url, certificate="client").crib().execute("me", {}).error
        )
    assert_nowhere([*key_pem(ann.key).split("\n")[1:3], "hidden-"], workspace.root, crib.logs())


def test_a_wrong_certificate_is_refused_when_it_is_set(workspace):
    ann = Identity("ann")
    workspace.run("init")
    for pem, cause in [
        (ann.certificate, "holds no private key"),
        (key_pem(ann.key), "and no certificate"),
        (ann.certificate + key_pem(new_key()), "does not match its certificate"),
        (ann.certificate + key_pem(ann.key, b"password"), "holds an encrypted key"),
        (ann.pem[:-60] + "\n-----END PRIVATE KEY-----", "private key that is damaged"),
        (ann.pem[:40] + ann.pem[90:], "certificate that is damaged"),
        (Identity("old", days=-1).pem, "expired on"),
        ("", "is empty"),
    ]:
        said = workspace.run(
            "secret", "set", "cert", "--type", "client-certificate", stdin=pem, status=2
        ).output
        assert cause in said and ann.pem[-80:-40] not in said
    assert workspace.json("secret", "list") == []


def test_a_google_service_accounts_key_file(shop, upstream, rsa_key):
    def token(seen):
        form = dict(parse_qsl(seen.body.decode()))
        assert form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer"
        assert jwt.get_unverified_header(form["assertion"])["kid"] == "key-1"
        claims.update(
            jwt.decode(form["assertion"], rsa_key.public_key(), ["RS256"], audience=file["token_uri"])
        )
        return {"access_token": "hidden-google-token", "expires_in": 3599}

    file = {"type": "service_account", "private_key_id": "key-1", "private_key": key_pem(rsa_key)}
    file |= {"client_email": "robot@project.example", "token_uri": f"{upstream.url}/token"}
    upstream.on("POST /token", token)
    upstream.on("GET /me", lambda seen: seen.headers["authorization"])
    claims, words, text = {}, ("secret", "set", "key", "--type", "jwt"), "\ufeff" + json.dumps(file, indent=2)
    assert (
        "scopes are missing" in me(shop, upstream.url, secret="key").run(*words, stdin=text, status=2).output
    )
    shop.run(*words, "--scope", "drive", "--scope", "mail", "--subject", "ann@example.com", stdin=text)
    crib = shop.crib()
    assert [crib.execute("me", {}).data for _ in range(2)] == [{"result": "Bearer ***"}] * 2
    assert [claims[name] for name in ("iss", "sub", "scope")] == [
        file["client_email"],
        "ann@example.com",
        "drive mail",
    ]
    assert [seen.path for seen in upstream.seen] == ["/token", "/me", "/me"]
    assert_nowhere([*file["private_key"].split("\n")[1:5], "hidden-google"], shop.root, crib.logs())


def test_a_github_app_gets_its_installations_token(workspace, upstream, rsa_key):
    def token(seen):
        signed = seen.headers["authorization"].removeprefix("Bearer ")
        claims = jwt.decode(signed, rsa_key.public_key(), ["RS256"], issuer="1234")
        assert claims["iat"] < time.time() and claims["exp"] - claims["iat"] <= 600
        return Answer({"token": f"ghs_hidden{len(upstream.seen)}", "expires_at": "2099-01-01T00:00:00Z"}, 201)

    upstream.on("POST /app/installations/7/access_tokens", token)
    upstream.on("GET /me", lambda seen: Answer({}, 401 if len(upstream.seen) == 2 else 200))
    crib, url = (
        me(workspace, upstream.url, secret="key").crib(),
        f"{upstream.url}/app/installations/7/access_tokens",
    )
    crib.set_secret("key", key_pem(rsa_key), "jwt", issuer="1234", installation="7", token_url=url)
    assert crib.execute("me", {}).successful
    assert upstream.seen[-1].headers["authorization"] == "Bearer ghs_hidden3"
    assert_nowhere("ghs_hidden", workspace.root, crib.logs())


def test_a_jwt_is_sent_itself_with_the_algorithm_of_its_key(workspace, upstream):
    crib, shared = me(workspace, upstream.url, secret="key").crib(), "hidden-" * 6
    for key, algorithm in (
        (new_key(), "ES256"),
        (ed25519.Ed25519PrivateKey.generate(), "EdDSA"),
        (None, "HS256"),
    ):
        fields = {
            "issuer": "me",
            "audience": "api",
            "claims": {"role": "x"},
            "algorithm": None if key else algorithm,
        }
        crib.set_secret("key", key_pem(key) if key else shared, "jwt", **fields)
        assert crib.execute("me", {}).successful
        signed = upstream.seen[-1].headers["authorization"].removeprefix("Bearer ")
        assert (
            jwt.decode(signed, key.public_key() if key else shared, [algorithm], audience="api")["role"]
            == "x"
        )
    for text, flags, cause in [
        (key_pem(new_key(), b"password"), (), "holds an encrypted key"),
        ("just words", (), "holds no private key"),
        ('{"installed": {}}', (), "not a complete service account key file"),
        (key_pem(new_key()), ("--algorithm", "RS256"), "cannot sign with RS256"),
        (key_pem(new_key()), ("--installation", "7"), "issuer is missing"),
    ]:
        assert (
            cause in workspace.run("secret", "set", "k", "--type", "jwt", *flags, stdin=text, status=2).output
        )


def test_an_hmac_in_headers_is_made_anew_for_each_attempt(workspace, upstream):
    key, nonces = b"hidden-signing-key", []

    def check(seen):
        nonces.append(nonce := seen.headers["x-nonce"])
        target = f"{seen.path}?{seen.raw_query}".rstrip("?")
        text = f"{seen.headers['x-time']}\n{nonce}\n{seen.method}{target}".encode() + seen.body
        assert (
            seen.headers["authorization"]
            == f"HMAC id-1:{base64.b64encode(hmac.digest(key, text, 'sha512')).decode()}"
        )
        return Answer({"key": base64.b64encode(key).decode()}, 503 if len(nonces) == 1 else 200)

    upstream.on("GET /me", check)
    upstream.on("POST /post", check)
    me(workspace, upstream.url, secret="key").run(
        *(
            "secret",
            "set",
            "key",
            "--type",
            "hmac",
            "--key-id",
            "id-1",
            "--digest",
            "sha512",
            "--key-as",
            "base64",
        ),
        *("--string-to-sign", r"{timestamp}\n{header:X-Nonce}\n{method}{path_and_query}{body}"),
        *(
            "--send-header",
            "X-Time={timestamp}",
            "--send-header",
            "X-Nonce={nonce}",
            "--signature-as",
            "base64",
        ),
        *("--send-header", "Authorization=HMAC {key_id}:{signature}"),
        stdin=base64.b64encode(key),
    )
    crib = workspace.crib()
    assert crib.execute("me", {}).data == crib.execute("post", {"text": "客服"}).data == {"key": "***"}
    assert len(set(nonces)) == 3
    assert_nowhere([key.decode(), base64.b64encode(key).decode()], workspace.root, crib.logs())


def test_an_hmac_in_the_query_does_not_follow_a_redirect_elsewhere(workspace, upstream):
    crib = me(workspace, upstream.url, secret="key").crib()
    sent = {"send_query": {"timestamp": "{timestamp_ms}", "signature": "{signature}"}}
    crib.set_secret("key", "hidden", "hmac", string_to_sign="{query}", **sent)
    assert crib.execute("me", {}).successful
    signed, _, signature = upstream.seen[-1].raw_query.rpartition("&signature=")
    assert signed.startswith("b=2&a=x%20y&timestamp=")
    assert signature == hmac.new(b"hidden", signed.encode(), hashlib.sha256).hexdigest()
    with serve() as other:
        upstream.on("GET /me", Answer(status=302, headers={"Location": f"{other.url}/file"}))
        assert (
            me(workspace, upstream.url, secret="key", origins=[other.url], allow_private=True)
            .crib()
            .execute("me", {})
        )
        assert other.seen[0].query == {}
    for flags, cause in [
        (("--string-to-sign", "{methd}", "--send-header", "S={signature}"), "Did you mean method"),
        (("--string-to-sign", "{method}"), "where the signature goes"),
    ]:
        assert (
            cause in workspace.run("secret", "set", "k", "--type", "hmac", *flags, stdin="k", status=2).output
        )


def test_two_keys_go_together_and_never_to_a_custom_base_url(workspace, upstream):
    upstream.on("POST /login", lambda seen: {"token": f"hidden-session-{len(upstream.seen)}"})
    upstream.on(
        "GET /me", lambda seen: Answer([seen.headers, seen.query], 401 if len(upstream.seen) == 2 else 200)
    )
    crib = me(workspace, upstream.url, per_user=True, extra_secrets=["app-key", "session"]).crib()
    crib.connect_account("shop", "ann", "hidden-ann")
    crib.set_secret(
        "session", {"password": "hidden"}, "login", url=f"{upstream.url}/login", header="X-Session"
    )
    assert "needs the secret app-key" in crib.execute("me", {}, user_id="ann").error
    crib.set_secret("app-key", "hidden-app", query="key")
    result, seen = crib.execute("me", {}, user_id="ann"), upstream.seen[-1]
    assert result.successful and "hidden" not in str(result)
    sent = seen.headers["authorization"], seen.headers["x-session"], seen.query["key"]
    assert sent == ("Bearer hidden-ann", "hidden-session-3", "hidden-app")
    assert crib.execute("me", {}, custom_auth_params={"base_url": upstream.url}).successful
    assert "hidden" not in str(upstream.seen[-1])


def test_a_key_file_with_text_around_it_is_not_taken_for_a_bare_key(workspace):
    file = json.dumps({"private_key": key_pem(new_key()), "client_email": "a@b.example"})
    words = ("secret", "set", "google", "--type", "jwt", "--scope", "a")
    assert "not valid JSON" in workspace.run(*words, stdin=f"```json\n{file}\n```", status=2).output
