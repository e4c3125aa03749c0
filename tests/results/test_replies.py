"""With no shaping set, a successful result holds all of the reply, or says what it lacks."""

import json
import socket
import threading
from base64 import b64decode, b64encode
from contextlib import contextmanager, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.upstream import Answer
from toolcrib.core.http import Reply
from toolcrib.core.masking import Masker
from toolcrib.shaping.reply import masked_reply, read_reply

PDF = b"%PDF-1.5\n%\xe2\xe3\xcf\xd3\n" + bytes(range(256))
PAGE = '<!doctype html><meta charset="windows-1251"><p>Заказ отправлен'
XML = '<?xml version="1.0" encoding="ISO-8859-1"?><a>crêpe</a>'


def labelled(media_type, body, status=200, **headers):
    return Answer(body, status, ({"Content-Type": media_type} if media_type else {}) | headers)


def file(media_type, content):
    return {"name": "thing", "mimetype": media_type, "content_base64": b64encode(content).decode()}


@pytest.mark.parametrize(
    ("media_type", "body", "value"),
    [
        ("application/pdf;charset=UTF-8", PDF, file("application/pdf", PDF)),
        ("image/png; charset=binary", PDF, file("image/png", PDF)),
        ("application/octet-stream; charset=utf-8", b"abc", file("application/octet-stream", b"abc")),
        ("application/json", PDF, file("application/json", PDF)),
        ("application/vnd.github.v3.diff; charset=utf-8", b"+a", "+a"),
        ("application/vnd.github.raw; charset=utf-8", b"# Title", "# Title"),
        ("application/x-www-form-urlencoded", b"a=1", "a=1"),
        ("application/json; charset=gb2312", '{"shop": "玥喆"}'.encode("gbk"), {"shop": "玥喆"}),
        ("application/json", '{"a": "é"}'.encode("utf-16"), {"a": "é"}),
        ("text/plain; charset=iso-8859-1", "5 €".encode("cp1252"), "5 €"),
        ("text/csv; charset=Shift_JIS", "①髙".encode("cp932"), "①髙"),
        ("text/html", PAGE.encode("cp1251"), PAGE),
        ("application/xml", XML.encode("latin-1"), XML),
        ("application/json; charset=utf8", json.dumps([PAGE], ensure_ascii=False).encode(), [PAGE]),
        ("text/plain", b' {"id": 7}', {"id": 7}),
        ("text/plain", b"007", "007"),
        ("text/plain", b"[INFO] started", "[INFO] started"),
        ("text/csv", b"[1]", "[1]"),
        ("application/x-ndjson", '{"a":"x\u2028y"}\r\n\n[2]\n'.encode(), [{"a": "x\u2028y"}, [2]]),
        ("application/x-ndjson", b'{"a":1}', [{"a": 1}]),
        ("application/x-ndjson", b'{"a":1}\n{"a', '{"a":1}\n{"a'),
        ("application/json", b'{"a":1}\n{"a":2}\n', [{"a": 1}, {"a": 2}]),
        ("application/json-seq", b'\x1e{"a":\n1}\n\x1e2\n', [{"a": 1}, 2]),
        (
            "text/event-stream",
            b': hi\n\nevent: add\nid: 4\ndata: {"n":\ndata: 1}\n\ndata:[DONE]\r\n\r\n',
            [{"event": "add", "id": "4", "data": {"n": 1}}, {"data": "[DONE]"}],
        ),
    ],
)
def test_the_media_type_decides_what_a_reply_is(call, upstream, media_type, body, value):
    upstream.on("GET /thing", labelled(media_type, body))
    assert call().data == (
        value if isinstance(value, dict) and "mimetype" not in value else {"result": value}
    )


def test_a_proxy_request_reads_a_reply_by_the_same_rules(shop, upstream):
    upstream.on("GET /scan", labelled("application/pdf; charset=iso-8859-1", PDF))
    upstream.on("GET /page", labelled("text/html", PAGE.encode("cp1251")))
    crib = shop.crib()
    assert b64decode(crib.proxy("/scan", toolkit="shop").binary_data["base64"]) == PDF
    assert crib.proxy("/page", toolkit="shop").data == PAGE


def test_a_stray_byte_costs_one_character_and_is_told_where_it_shows(call, upstream):
    upstream.on(
        "GET /thing", labelled("application/json", '{"town": "Köln", "shop": "Caf'.encode() + b'\xe9"}')
    )
    data = call().data
    assert (data["town"], data["shop"]) == ("Köln", "Caf\ufffd") and "utf-8" in data["_incomplete"]
    assert call(mapping={"town": "town"}).data == {"town": "Köln"}


def test_a_charset_that_is_not_known_is_named(call, upstream):
    upstream.on("GET /thing", labelled("text/plain; charset=cp437", "café".encode("cp437")))
    assert "cp437" in call().data["_incomplete"]


@pytest.mark.parametrize("mapping", [{"id": "id"}, "[].id", "state || 'open'"])
@pytest.mark.parametrize("answer", [labelled("text/html", b"<p>Sign in"), labelled("application/pdf", PDF)])
def test_a_mapping_over_what_is_not_json_fails(call, upstream, mapping, answer):
    upstream.on("GET /thing", answer)
    result = call(mapping=mapping)
    assert not result.successful and "needs JSON" in result.error


def test_a_mapping_that_needs_no_json_still_works(call, upstream):
    upstream.on("GET /thing", "hello")
    upstream.on("GET /scan", labelled("application/pdf", PDF))
    upstream.on("GET /nothing", Answer(status=204))
    assert call(mapping={"text": "@"}).data == {"text": "hello"}
    assert call(api="GET /scan", mapping={"type": "mimetype"}).data == {"type": "application/pdf"}
    assert call(api="GET /nothing", mapping={"id": "id"}).data == {}
    both = {"a": "GET /thing", "b": "GET /echo"}
    assert call(api=both, mapping={"a": "a", "b": "b.path"}).data == {"a": "hello", "b": "/echo"}
    assert "needs JSON" in call(api=both, mapping={"a": "a.id"}).error


def test_a_masked_number_leaves_the_reply_json(shop, upstream, call, monkeypatch):
    monkeypatch.setenv("ACCOUNT", "48213")
    toolkit = {"base_url": upstream.url, "headers": {"X-Account": "${ACCOUNT}"}}
    shop.write({"tools/shop.yaml": {"toolkits": {"shop": toolkit}}})
    upstream.on("GET /thing", {"id": 7, "account": 48213, "share": 48213.5})
    assert call().data == {"id": 7, "account": "***", "share": "***"}


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 99999) | st.text('n1234"\\\n é', max_size=9),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("1234 ", max_size=5), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(
    st.lists(JSON_VALUES, min_size=1, max_size=3),
    st.sampled_from(["1234", "null", "true", "n1234", '1", "']),
    st.booleans(),
)
def test_masking_gives_the_masked_value(values, secret, is_lines):
    masker, values = Masker([secret]), [*values, 1234, "\n1234", ["1", "2"]]
    body = "\n".join(map(json.dumps, values)) if is_lines else json.dumps(values)
    reply = Reply(
        200, {"content-type": "application/x-ndjson" if is_lines else "application/json"}, body.encode()
    )
    assert read_reply(masked_reply(reply, masker)) == masker.data(values)


def test_keys_that_are_masked_alike_stay_apart():
    assert list(Masker(["key-one", "key-two"]).data({"key-one": 1, "key-two": 2}).values()) == [1, 2]


@pytest.mark.parametrize(
    ("status", "body", "headers", "told"),
    [
        (201, b"", {"Location": "/orders/4711"}, {"location": "/orders/4711"}),
        (201, {"id": 4711}, {"Location": "/orders/4711"}, None),
        (
            202,
            {"state": "queued"},
            {"Location": "/jobs/3", "Retry-After": "5"},
            {"location": "/jobs/3", "retry-after": "5"},
        ),
        (
            200,
            [1],
            {"Link": '</a?p=9>; rel="last", </a?p=2>; title="rel=prev"; rel="next"'},
            {"link": '</a?p=2>; rel="next"'},
        ),
        (200, [1], {"Link": "</a.css>; rel=preload", "X-Next-Page": "", "X-Nextjs-Cache": "HIT"}, None),
        (200, [1], {"NextPageToken": "c2"}, {"nextpagetoken": "c2"}),
        (206, [1], {"Content-Range": "0-0/9"}, {"content-range": "0-0/9"}),
        (429, {}, {"Retry-After": "120"}, {"retry-after": "120"}),
    ],
)
def test_the_model_gets_what_only_the_headers_say(call, upstream, status, body, headers, told):
    upstream.on("POST /thing", Answer(body, status, headers))
    assert call(api="POST /thing").data.get("_headers") == told


def test_shaping_hides_neither_a_next_page_nor_when_to_ask_again(call, upstream):
    upstream.on("GET /thing", Answer([{"id": 1}], headers={"Link": "</b>; rel=next"}))
    assert call(mapping="[].id").data == {"_headers": {"link": '</b>; rel="next"'}, "result": [1]}
    upstream.on("POST /thing", Answer({}, 429, {"Retry-After": "120"}))
    assert call(api="POST /thing", template="Done").data["_headers"] == {"retry-after": "120"}


@pytest.mark.parametrize(("read_only", "status", "sent"), [(True, 429, 2), (False, 429, 1), (False, 503, 1)])
def test_a_post_is_sent_again_only_if_it_is_read_only(call, upstream, read_only, status, sent):
    upstream.on("POST /search", lambda seen: {"hits": 1} if upstream.seen[1:] else Answer(status=status))
    assert call(api="POST /search", read_only=read_only).successful == read_only
    assert len(upstream.seen) == sent


@contextmanager
def open_stream(media_type, sent):
    with socket.create_server(("127.0.0.1", 0)) as server:

        def answer():
            with suppress(OSError), server.accept()[0] as connection:
                connection.recv(65536)
                connection.sendall(f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n\r\n".encode() + sent)
                connection.recv(1)  # until the client leaves

        threading.Thread(target=answer, daemon=True).start()
        yield f"http://127.0.0.1:{server.getsockname()[1]}"


@pytest.mark.parametrize(
    ("media_type", "sent", "records"),
    [
        (
            "text/event-stream",
            b'data: {"n": 1}\n\ndata: two\r\n\r\ndata: {"n"\n',
            [{"data": {"n": 1}}, {"data": "two"}],
        ),
        ("application/x-ndjson", b'{"n": 1}\n{"n"', [{"n": 1}]),
        ("text/event-stream", b": waiting", None),
    ],
)
def test_a_stream_that_stays_open_gives_what_came(shop, call, media_type, sent, records):
    with open_stream(media_type, sent) as url:
        shop.write({"tools/shop.yaml": {"toolkits": {"shop": {"base_url": url}}}})
        data = call(timeout=2).data
    assert data.get("result") == records and "still open" in data["_incomplete"]


def test_a_stream_that_passes_the_size_limit_gives_what_fits(shop, call):
    with open_stream("text/event-stream", b"data: 0123456789\n\n" * 60_000) as url:
        shop.write(
            {
                "toolcrib.yaml": "max_reply_bytes: 900000",
                "tools/shop.yaml": {"toolkits": {"shop": {"base_url": url}}},
            }
        )
        data = call().data
    assert {event["data"] for event in data["result"]} == {"0123456789"} and "still open" in data[
        "_incomplete"
    ]
    assert len(data["result"]) <= 50_000


# Each label, with the codec that a server would write and letters that it has.
CHARSETS = {
    "": ("utf-8", "é玥Ж"),
    "UTF-8": ("utf-8", "é玥Ж"),
    '"utf-16"': ("utf-16", "é玥Ж"),
    "ISO-8859-1": ("cp1252", "é€"),
    "us-ascii": ("cp1252", "é"),
    "gb2312": ("gbk", "玥喆"),
    "windows-1251": ("cp1251", "Жя"),
    "euc-kr": ("cp949", "똠한"),
    "cp850": ("cp850", "é░"),
}


@st.composite
def replies(draw):
    """A media type, its bytes, the value that they stand for, and whether they were damaged on the way."""
    label = draw(st.sampled_from(list(CHARSETS)))
    codec, letters = CHARSETS[label]
    words = st.text(f'a "{letters}', max_size=6).map(lambda text: f"w{text}w")
    records = draw(
        st.lists(
            st.dictionaries(words, words | st.integers(), min_size=1, max_size=2), min_size=1, max_size=3
        )
    )
    lines, text = [json.dumps(record, ensure_ascii=False) for record in records], draw(words)
    media_type, written, value = draw(
        st.sampled_from(
            [
                *(
                    (name, lines[0], records[0])
                    for name in ("application/json", "application/hal+json", "text/plain")
                ),
                ("Application/JSON", f"[{','.join(lines)}]", records),
                ("application/jsonl", "\n".join(lines), records),
                (
                    "text/event-stream",
                    "".join(f"data: {x}\n\n" for x in lines),
                    [{"data": r} for r in records],
                ),
                *((name, text, text) for name in ("text/plain", "text/html", "text/csv", "application/xml")),
                *(
                    (name, None, None)
                    for name in ("application/pdf", "image/png", "application/x-unheard-of")
                ),
            ]
        )
    )
    body = draw(st.binary(min_size=1)) if written is None else written.encode(codec)
    is_damaged = label == "UTF-8" and written is not None and draw(st.booleans())
    body = body.replace(b"w", b"w\xff", 1) if is_damaged else body
    return media_type + f"; charset={label}" * bool(label), body, value, is_damaged or label == "cp850"


@pytest.fixture(scope="module")
def plain_tool(lasting):
    return lasting[0], lasting[1].tools(probe={"toolkit": "shop", "api": "GET /thing"}).crib()


@settings(max_examples=400)
@given(replies(), st.sampled_from([200, 200, 201, 202, 203, 206, 207, 300, 400, 404, 409, 500, 503]))
def test_a_result_holds_all_of_the_reply_or_says_what_it_lacks(plain_tool, reply, status):
    (api, crib), (media_type, body, value, may_lack) = plain_tool, reply
    api.on("GET /thing", labelled(media_type, body, status))
    result = crib.execute("probe")
    assert result.successful == (status < 300)
    got = result.data.get("result", result.data) if result.successful else result.data["body"]
    if value is None:
        assert b64decode(got["content_base64"]) == body
    elif not may_lack:
        assert got == value
    elif result.successful:
        assert got == value or "_incomplete" in result.data
