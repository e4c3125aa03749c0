"""Credentials as people paste them, and APIs that want them otherwise than the standard says."""

import json
import re
import shlex
from base64 import b64encode

import pytest

from support.upstream import Answer
from support.workspace import description
from toolcrib.core.errors import UsageError
from toolcrib.core.inputs import read_pairs


@pytest.fixture
def sent(shop, upstream):
    """The request that a toolkit with these keys sends."""

    def call(**keys):
        shop.write({"tools/shop.yaml": {"toolkits": {"shop": {"base_url": upstream.url, **keys}}}})
        shop.tools(probe={"toolkit": "shop", "api": "GET /orders"}).run("call", "probe")
        return upstream.seen[-1]

    return call


@pytest.mark.parametrize(
    ("flags", "pasted"),
    [
        *(
            ("bearer", text)
            for text in ("Bearer abc-123", "bearer  abc-123", "Authorization: Bearer abc-123")
        ),
        *(("bearer", text) for text in ('"Bearer abc-123"', "“abc-123”")),
        ("api-key --header Authorization --prefix Bearer", "Bearer abc-123"),
    ],
)
def test_a_scheme_that_was_pasted_with_the_token_is_sent_once(shop, sent, flags, pasted):
    shop.run("secret", "set", "shop", "--type", *flags.split(), stdin=f"{pasted}\n")
    assert sent(secret="shop").headers["authorization"] == "Bearer abc-123"


def test_so_is_one_in_a_variable(sent, monkeypatch):
    monkeypatch.setenv("TOKEN", "Bearer abc-123")
    assert sent(headers={"Authorization": "Bearer ${TOKEN}"}).headers["authorization"] == "Bearer abc-123"


def test_an_env_file_is_read_as_dotenv_and_compose_read_it(monkeypatch):
    monkeypatch.setenv("OURS", "never")
    lines = [
        "\ufeff# keys",
        "export A = one # a comment",
        'B="two # \\"2\\"\\n" # another',
        "C='${A}\\n'",
        "D=${A}/x#y==${OURS}",
        'E="first',
        'second"',
        "F=",
    ]
    pairs = {
        "A": "one",
        "B": 'two # "2"\n',
        "C": "${A}\\n",
        "D": "one/x#y==${OURS}",
        "E": "first\nsecond",
        "F": "",
    }
    assert read_pairs("\n".join(lines)) == read_pairs("\r\n".join(lines)) == pairs


@pytest.mark.parametrize("text", ["A=1\nsecret-value", "A=1\n=secret-value"])
def test_a_line_that_is_no_pair_is_refused_and_not_repeated(text):
    with pytest.raises(UsageError, match=r"^Pair 2 is not written as KEY=value\.$"):
        read_pairs(text)


def test_a_line_that_dotenv_cannot_read_is_kept_with_a_warning(caplog):
    assert read_pairs('A=1\nB="hush\nC=3') == {"A": "1", "B": '"hush', "C": "3"}
    assert "Pair 2 has a stray quote" in caplog.text and "hush" not in caplog.text
    assert read_pairs("claim=a #b", is_env_file=False) == {"claim": "a #b"}


def test_pairs_cannot_multiply_without_end():
    with pytest.raises(UsageError, match="too large"):
        read_pairs("A=x\n" + "A=${A}${A}\n" * 60)


@pytest.mark.parametrize("flags", [[], ["--client-auth", "basic"]])
def test_a_token_endpoint_that_wants_the_basic_pair_unencoded(shop, upstream, sent, flags):
    wanted = "Basic " + b64encode(b"till:k9+Tz/4w=").decode()
    refusal = Answer({"error": "invalid_client"}, 401)
    upstream.on(
        "POST /token",
        lambda seen: {"access_token": "issued"} if seen.headers.get("authorization") == wanted else refusal,
    )
    flags = [
        "--type",
        "client-credentials",
        "--token-url",
        f"{upstream.url}/token",
        "--client-id",
        "till",
        *flags,
    ]
    shop.run("secret", "set", "shop", *flags, stdin="k9+Tz/4w=")
    assert sent(secret="shop").headers["authorization"] == "Bearer issued"


def key(place, name):
    return {"type": "apiKey", "in": place, "name": name}


def imported(workspace, upstream, schemes, security):
    api = description(upstream.url, list=("GET /orders", {"security": security}))
    workspace.write({"api.json": api | {"components": {"securitySchemes": schemes}}})
    return workspace.run("import", workspace.root / "api.json", "--name", "shop", "--allow-private").stdout


@pytest.mark.parametrize(
    ("schemes", "headers", "query"),
    [
        ([key("header", "X-Account"), key("header", "X-App")], {"x-account": "one", "x-app": "two"}, {}),
        ([key("query", "key"), key("query", "token")], {}, {"key": "one", "token": "two"}),
        (
            [{"type": "http", "scheme": "bearer"}, key("cookie", "id")],
            {"authorization": "Bearer one", "cookie": "id=two"},
            {},
        ),
    ],
)
def test_following_imports_advice_sends_both_keys(workspace, upstream, schemes, headers, query):
    said = imported(workspace, upstream, dict(zip("ab", schemes, strict=True)), [{"a": [], "b": []}])
    first, second = re.findall(r"(\w+)=\.\.\.", said)
    workspace.run(*shlex.split(re.search("toolcrib (.*)", said)[1]), stdin=f"{first}=one\n{second}=two")
    with (workspace.root / "tools/shop/shop.yaml").open("a") as file:
        file.writelines(f"  {line}\n" for line in said.partition("shop.yaml:\n")[2].splitlines())
    workspace.run("call", "SHOP_LIST")
    assert upstream.seen[0].query == query and upstream.seen[0].headers.items() >= headers.items()


def test_advice_for_a_login_beside_a_key_and_for_a_choice_of_keys(workspace, upstream):
    schemes = {"a": {"type": "http", "scheme": "basic"}, "b": key("header", "X-App")}
    said = imported(workspace, upstream, schemes, [{"a": [], "b": []}])
    assert "--type basic" in said and json.dumps({"X-App": "${X_APP}"}) in said
    assert "needs a credential" in imported(workspace, upstream, schemes, [{"a": [], "b": []}, {"b": []}])
