"""Pasted curl commands: each shell's quoting, curl's options, and the real curl as the judge."""

import json
import shlex
import subprocess
from base64 import b64encode
from email import message_from_bytes
from urllib.parse import parse_qsl, quote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.outside import program
from support.upstream import serve
from toolcrib.core.errors import DefinitionError
from toolcrib.core.validation import Validator
from toolcrib.openapi.request import build_request
from toolcrib.sources.http.curl import parse_curl
from toolcrib.sources.http.handwritten import compile_api
from toolcrib.sources.http.shell_words import split_command

URL = "https://shop.test/cards"


def body_of(tool):
    ((media_type, media),) = tool["request_body"]["content"].items()
    return media_type, media["schema"]


def notes_of(command):
    return " ".join(parse_curl(command).get("notes", ()))


@pytest.mark.parametrize(
    "command",
    [
        f"""curl {URL} -H 'X-Shop: a b' --json '{{"title":"it is","rank":5}}'""",
        f"""curl {URL} \\ \r\n\r\n  -H 'X-Shop: a b' \\ # the shop\n  --json '{{"title":"it is","rank":5}}'""",
        f"""curl {URL}\n  -H 'X-Shop: a b'\n  --json '{{"title":"it is",\n"rank":5}}'""",
        f"""curl {URL} \\ -H 'X-Shop: a b' \\ --json '{{"title":"it is","rank":5}}' > out.json 2>&1""",
        f"```bash\n# curl makes one\nme@box:~$ curl {URL} \\\n"
        f"""> -H X-Shop:a\\ b --json '{{"title":"","rank":5}}';\n```""",
        f"""`curl {URL} --head"er" 'X-Shop: a b' --json='{{"title":"","rank":5}}'`""",
        f"""curl {URL} -H 'X-Shop: a b' --json @- <<'END'\n{{"title": "it's",\n "rank": 5}}\nEND""",
        f"""curl {URL} --json @- <<< '{{"title":"","rank":5}}' -H 'X-Shop: a b'""",
        f"""id=$(curl {URL} -H 'X-Shop: a b' --json '{{"title":"","rank":5}}')""",
        f"curl “{URL}” –H “X-Shop: a b” —json ‘{{“title”: “it is”, “rank”: 5}}’",
        f"curl {URL} -H ”X-Shop: a b” --json '{{“title”: “it is”, “rank”: 5}}'",
        rf'curl "{URL}" -H "X-Shop: a b" --json "^{{^\^"title^\^":^\^"a ^& b^\^",^\^"rank^\^":5^}}" --compressed',
        f'curl ^"{URL}^" ^\n -H ^"X-Shop: a b^" ^\n'
        f' --json ^"^{{^\\^"title^\\^":^\\^"a|b^\\^",^\n\n^\\^"rank^\\^":5^}}^"',
        f'curl "{URL}" -H "X-Shop: a b" --json "{{""title"":""it is"",""rank"":5}}"',
        f'C:\\Users\\me> curl {URL} ^\r\n -H "X-Shop: a b" ^\r\n --json "{{\\"title\\":\\"it is\\",\\"rank\\":5}}"',
        f'curl.exe {URL} `\n -H "X-Shop: a b" `\n --json "{{`"title`":`"it is`",`"rank`":5}}"',
        f"""curl.exe {URL} -H 'X-Shop: a b' --json '{{\\"title\\":\\"it''s\\",\\"rank\\":5}}'""",
        f"""PS C:\\> curl.exe {URL} -H 'X-Shop: a b' --json @'\n{{"title":"","rank":5}}\n'@""",
        f'curl.exe --% {URL} -H "X-Shop: a b" --json "{{\\"title\\":\\"it is\\",\\"rank\\":5}}"',
    ],
)
def test_every_way_to_write_one_command_gives_one_tool(command):
    tool = parse_curl(command)
    fields = {"title": {"type": "string"}, "rank": {"type": "number"}}
    assert tool["api"] == f"POST {URL}"
    assert tool["headers"] == {"Accept": "application/json", "X-Shop": "a b"}
    assert body_of(tool) == ("application/json", {"type": "object", "properties": fields})


def test_carets_that_are_no_escapes_are_kept():
    assert parse_curl(f"curl {URL} -H 'X-Match: ^\"a ^\"'")["headers"] == {"X-Match": '^"a ^"'}
    assert parse_curl(f'curl {URL} ^\n -H "X-Match: ^a^b"')["headers"] == {"X-Match": "^a^b"}
    assert parse_curl(f"curl {URL} -H 'X-Say: “hi”'")["headers"] == {"X-Say": "“hi”"}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        *(
            (f"curl {URL}{between}curl -X DELETE {URL}/7", "more than one command")
            for between in (
                "\n",
                "\r\n\r\n# Delete it\r\n$ ",
                " && ",
                "; ",
                ";",
                " | ",
                " &\n",
                '\n{"a": "it\'s"}\n',
            )
        ),
        (f'curl ^"{URL}^" ^\n -H ^"a: b^" &\ncurl ^"{URL}/7^"', "more than one command"),
        (f"curl {URL} --next -X DELETE {URL}/7", "more than one request"),
        (f"curl {URL} {URL}/7", "more than one request"),
        (f"curl {URL}/[1-3]", "several requests"),
        (f"curl {URL} -H X-Shop: north", "Check the quotes"),
        (f"curl --colour red {URL}", "Remove --colour"),
        (f"curl {URL} -H “X-Shop: north", "typographic quotes"),
        (f"curl {URL} ^\n -d 'a=1'", "written for cmd"),
        (f"curl {URL} -H", "-H has no value"),
        (f"curl {URL} -d a=1 -F b=2", "one body"),
        (f"curl -Uri {URL} -Method POST", "Invoke-WebRequest"),
        (f'Invoke-WebRequest -UseBasicParsing -Uri "{URL}"', "Invoke-WebRequest"),
    ],
)
def test_what_has_no_one_reading_is_refused_with_its_cause(command, cause):
    with pytest.raises(DefinitionError, match=cause):
        parse_curl(command)


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("-k --cert me.pem -x proxy.test:3128 --digest", "--insecure, --cert, --proxy, --digest"),
        ("--brand-new", "--brand-new"),
        ("-H @headers.txt", "names a file"),
        ("-H 'X-Shop north'", "Name: value"),
        ("-b jar.txt", "--cookie"),
        ("-H 'Host: other.test' -H 'X-HTTP-Method-Override: DELETE'", "Host, X-HTTP-Method-Override"),
        ("-H 'sec-fetch-mode: cors' -H 'origin: https://a.test'", "sec-fetch-mode, origin"),
        ('-H "X-Team: $TEAM"', "X-Team"),
        ("-d @order.json", "from a file"),
        ("-d '{}'", "labels it application/json"),
        ("-d 'cpu,host=a load=1'", "one text"),
        ("-d client_secret=x", "client_secret"),
        ("-F 'a=b;headers=\"X: y\"'", ";headers="),
        ("-F 'a=@one.txt,two.txt'", "files after the first"),
        ("-d ‘a=1’", "Typographic quotes"),
        ("| jq .", "after the curl command"),
    ],
)
def test_what_is_not_taken_over_is_named(words, named):
    assert named in notes_of(f"curl {URL} {words}")
    assert notes_of(f"curl -sSL --compressed -o out {URL}") == ""


@pytest.mark.parametrize(
    ("given", "taken"),
    [
        ("127.0.0.1:8080/a", "http://127.0.0.1:8080/a"),
        ("localhost/a?next=https://b.test", "http://localhost/a"),
        ("'[::1]:9200/a'", "http://[::1]:9200/a"),
        ("shop.example.com:9200/a", "http://shop.example.com:9200/a"),
        ("shop.example.com/a", "https://shop.example.com/a"),
        ('"$BASE_URL/a/$ID/${part}/<the name>/\\$count"', "/a/{ID}/{part}/{the_name}/$count"),
    ],
)
def test_a_url_with_no_scheme_says_what_was_filled_in(given, taken):
    tool = parse_curl(f"curl {given}")
    assert tool["api"] == f"GET {taken}"
    assert ("base URL" if taken.startswith("/") else f"{taken.partition(':')[0]}://") in tool["notes"][0]


@pytest.mark.parametrize(
    "name",
    [
        "Idempotency-Key",
        "X-Idempotency-Token",
        "X-Request-ID",
        "PayPal-Request-Id",
        "traceparent",
        "If-Match",
    ],
)
def test_a_value_for_one_request_is_a_parameter(name):
    tool = parse_curl(f"curl {URL} -H '{name}: 6f1c-example' -d sku=MUG")
    assert [(row["name"], row["in"]) for row in tool["parameters"]] == [(name, "header")]
    assert "6f1c" not in str(tool)
    assert name in tool["notes"][0]


def test_names_that_only_resemble_a_credential_are_parameters():
    ordinary = [
        *(
            "project_key",
            "sort_key",
            "issueKey",
            "partition-key",
            "pageToken",
            "continuation_token",
            "max_tokens",
        ),
        *(
            "token_type",
            "token_id",
            "session_id",
            "author",
            "secret_name",
            "secretary",
            "keyword",
            "custom_key",
        ),
    ]
    secret = [
        "key",
        "api_key",
        "hapikey",
        "access_token",
        "token",
        "client_secret",
        "subscription-key",
        "sig",
    ]
    query = "&".join(f"{name}=abc" for name in ordinary + secret)
    tool = parse_curl(f"curl '{URL}?{query}&acme_key={'a1' * 16}' -H 'X-Acme-Key: k' -H 'X-Partition-Key: p'")
    assert [row["name"] for row in tool["parameters"]] == ordinary
    assert [each["name"] for each in tool["credentials"]] == ["X-Acme-Key", *secret, "acme_key"]
    assert tool["headers"] == {"X-Partition-Key": "p"}


def test_a_field_name_may_hold_a_space():
    assert list(body_of(parse_curl(f"curl {URL} -d 'meta[order id]=7' -d n=1"))[1]["properties"]) == [
        "meta[order id]",
        "n",
    ]


def test_a_multipart_body_that_a_browser_wrote_out():
    part = r"------b\r\nContent-Disposition: form-data; name="
    data = rf'{part}"note"\r\n\r\nhi\r\n{part}"scan"; filename="a.png"\r\nContent-Type: image/png\r\n\r\n\r\n------b--'
    tool = parse_curl(
        f"curl {URL} -H 'content-type: multipart/form-data; boundary=----b' --data-raw $'{data}'"
    )
    media = tool["request_body"]["content"]["multipart/form-data"]
    assert media["schema"]["properties"] == {
        "note": {"type": "string"},
        "scan": {"type": "string", "format": "binary"},
    }
    assert media["encoding"] == {"scan": {"contentType": "image/png"}}


@given(st.text("curl -HdF'\"\\^`$(<>{}&|;#=@“’\n a/:.", max_size=40))
def test_any_text_is_read_or_refused(text):
    try:
        assert parse_curl(f"curl {URL} {text}")["api"]
    except DefinitionError as error:
        assert str(error).startswith("curl: ")


@given(st.lists(st.text('ab "\\{}:,', min_size=1, max_size=8), max_size=4))
def test_windows_quoting_is_undone(words):
    line = subprocess.list2cmdline(words)
    assert split_command(line, "curl.exe").words == words


def _double_quoted(word):
    return '"' + "".join("\\" * (char in '"\\$`') + char for char in word) + '"'


def _ansi_quoted(word):
    return "$'" + "".join(f"\\x{ord(char):02x}" if char in "'\\&" else char for char in word) + "'"


def _backslashed(word):
    return "".join(char if char.isalnum() else f"\\{char}" for char in word) or "''"


NAMES = st.sampled_from(["title", "sort_key", "tags[]", "a.b", "q"])
VALUES = st.text("ab1 &=+%/'\"é;#,", min_size=1, max_size=6).map(lambda text: f"v{text}v")
PAIRS = st.lists(st.tuples(NAMES, VALUES), min_size=1, max_size=3)
EXAMPLES = st.recursive(
    VALUES | st.integers(0, 9) | st.booleans(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=5,
)
FILE = {"name": "menu.txt", "mimetype": "text/plain", "content_base64": b64encode(b"tea").decode()}


def grouped(pairs):
    names = [name for name, _ in pairs]
    return {
        name: [v for n, v in pairs if n == name] if names.count(name) > 1 or name.endswith("[]") else value
        for name, value in pairs
    }


@st.composite
def bodies(draw):
    """Options, and the value that they send."""
    kind, pairs = draw(st.sampled_from(["none", "form", "json", "text", "parts", "upload"])), draw(PAIRS)
    if kind == "form":
        options = [
            ["--data-urlencode", f"{name}={value}"]
            if draw(st.booleans())
            else [draw(st.sampled_from(["-d", "--data-raw", "--data-binary"])), f"{name}={quote(value)}"]
            for name, value in pairs
        ]
        return options, grouped(pairs)
    if kind == "json":
        value = draw(
            st.dictionaries(NAMES, EXAMPLES, min_size=1, max_size=3) | st.lists(EXAMPLES, max_size=3)
        )
        label = ["-H", "Content-Type: application/vnd.shop+json"]
        text = json.dumps(value, ensure_ascii=False)
        return draw(st.sampled_from([[["--json", text]], [label, ["-d", text]]])), value
    if kind == "text":
        return [
            ["-H", "content-type: text/csv; charset=utf-8"],
            ["--data-raw", f"@{pairs[0][1]}"],
        ], f"@{pairs[0][1]}"
    if kind == "parts":
        options = [["--form-string", f"{name}=@{value}"] for name, value in pairs]
        more = [
            ("file", "@menu.txt", FILE),
            ("meta", '{"n":1};type=application/json', {"n": 1}),
            ("note", '"a;b";type=text/markdown', "a;b"),
            ("text", "<menu.txt", "tea"),
        ]
        more = draw(st.lists(st.sampled_from(more), unique_by=lambda part: part[0]))
        options += [["-F", f"{name}={content}"] for name, content, _ in more]
        return options, grouped([(n, f"@{v}") for n, v in pairs]) | {name: value for name, _, value in more}
    return (
        ([["-T", "menu.txt"], ["-H", "Content-Type: text/plain"]], FILE) if kind == "upload" else ([], None)
    )


@st.composite
def commands(draw):
    options, body = draw(bodies())
    query = draw(st.just([]) | PAIRS)
    target = draw(st.sampled_from(["/cards", "/a%20b/c.json", "/a/../b"]))
    if query and not options and draw(st.booleans()):
        options = [["-G"], *(["--data-urlencode", f"{name}={value}"] for name, value in query)]
    else:
        pairs = [f"{quote(name)}={quote(value)}" for name, value in query] + ["pretty"] * draw(st.booleans())
        target += "?" * bool(pairs) + "&".join(pairs)
    more = [
        ["-X", "PATCH"],
        ["-A", "till/1"],
        ["-e", "https://a.test/"],
        ["-sSL"],
        ["-H", "Accept-Language: de"],
    ]
    more += [["--header", f"X-Shop: {draw(VALUES).replace('é', 'e')}"], ["-HX-Shop:2"]]
    options += draw(st.lists(st.sampled_from(more), unique_by=str))
    quoting = st.sampled_from([shlex.quote, _double_quoted, _ansi_quoted, _backslashed])
    gaps = st.sampled_from([" ", "  ", " \\\n  "])
    words = [draw(gaps) + draw(quoting)(word) for option in options for word in option]
    return draw(st.sampled_from(["", "http://"])), target, "".join(words), grouped(query), body


def comparable(method, path, query, headers, body):
    """Without what may differ: the order of fields, the spelling of escapes, and a boundary."""
    media_type = headers.get("content-type", "")
    if media_type.startswith("multipart/"):
        parts = message_from_bytes(f"Content-Type: {media_type}\r\n\r\n".encode() + body).get_payload()
        content = [(p["content-disposition"], p["content-type"], p.get_payload(decode=True)) for p in parts]
        content, media_type = sorted(content, key=lambda part: part[0]), media_type.partition(";")[0]
    elif "json" in media_type:
        content = json.loads(body)
    else:
        content = grouped(parse_qsl(body.decode())) if "form" in media_type else body
    own = ("host", "content-length", "content-type", "expect")
    kept = {n: v for n, v in headers.items() if n not in own and not v.startswith(("curl/", "*/*"))}
    return method, path, grouped(parse_qsl(query)), "pretty" in query.split("&"), kept, media_type, content


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    program("curl")
    folder = tmp_path_factory.mktemp("curl")
    (folder / "menu.txt").write_text("tea")
    with serve() as api:
        yield api, folder, program("bash")


@settings(max_examples=200)
@given(commands())
def test_the_tool_sends_what_the_real_curl_sends(judge, made):
    (api, folder, bash), (scheme, target, words, query, body) = judge, made
    command = f"curl -q '{scheme}{api.url.removeprefix('http://')}{target}'{words}"
    subprocess.run([bash, "-c", f"{command} --noproxy '*'"], cwd=folder, check=True, capture_output=True)
    seen = api.seen.pop()

    tool = parse_curl(command)
    endpoints, schema = compile_api(tool["api"], tool["parameters"], tool.get("request_body"))
    (endpoint,) = endpoints.values()
    arguments = {parameter.argument: query[parameter.name] for parameter in endpoint.parameters}
    if endpoint.body and endpoint.body.argument:
        arguments[endpoint.body.argument] = body
    elif endpoint.body:
        arguments |= {argument: body[name] for argument, name in endpoint.body.fields.items()}
    request = build_request(endpoint, Validator(schema).check(arguments))
    url = urlsplit(request.url)
    headers = {name.lower(): value for name, value in (tool["headers"] | request.headers).items()}
    assert request.url.startswith(api.url)
    assert comparable(request.method, url.path, url.query, headers, request.body or b"") == comparable(
        seen.method, seen.path, seen.raw_query, seen.headers, seen.body
    )
