"""What is serialized parses back, by parsers that are not ours."""

import base64
import json
from email import policy
from email.parser import BytesParser
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.etree import ElementTree

from hypothesis import assume, given
from hypothesis import strategies as st

from toolcrib.core.endpoint import Body, Endpoint, Parameter, XmlNode
from toolcrib.core.errors import CallError
from toolcrib.openapi.request import build_request

texts = st.text(st.sampled_from("/?#&=+%;,. |\\\"'<>[]{}\r\n") | st.characters(codec="utf-8"), max_size=12)
words = texts.filter(bool)
lists = st.lists(words, min_size=1, max_size=4)
objects = st.dictionaries(words, words, min_size=1, max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner) | st.dictionaries(texts, inner),
    max_leaves=8,
)


def send(value, location, style, explode):
    path = "/a/{p}/z" if location == "path" else "/a"
    endpoint = Endpoint("GET", "http://h", path, (Parameter("p", "p", location, style, explode),))
    return build_request(endpoint, {"p": value})


def query_of(request):
    return parse_qsl(urlsplit(request.url).query, keep_blank_values=True)


def with_body(kind, media_type, value, **keys):
    return build_request(
        Endpoint("POST", "", "/", body=Body(media_type, "body", kind=kind, **keys)), {"body": value}
    )


@given(lists, st.sampled_from([("simple", ""), ("label", "."), ("matrix", ";p=")]))
def test_path_values_stay_in_their_segment(items, style):
    try:
        url = urlsplit(send(items, "path", style[0], False).url)
    except CallError:
        assert "." in "".join(items)
        return
    _, first, segment, last = url.path.split("/")
    assert (first, last, url.query, url.fragment) == ("a", "z", "", "")
    assert unquote(segment) not in (".", "..")
    assert [unquote(item) for item in segment.removeprefix(style[1]).split(",")] == items


@given(texts, lists, objects, values)
def test_query_styles(text, items, members, value):
    assert query_of(send(text, "query", "form", True)) == [("p", text)]
    assert query_of(send(items, "query", "form", True)) == [("p", item) for item in items]
    assert list(map(unquote, send(items, "query", "form", False).url.partition("?p=")[2].split(","))) == items
    assert query_of(send(items, "query", "pipeDelimited", False)) == [("p", "|".join(items))]
    assert query_of(send(items, "query", "spaceDelimited", False)) == [("p", " ".join(items))]
    assert dict(query_of(send(members, "query", "form", True))) == members
    assert query_of(send(members, "query", "deepObject", True)) == [
        (f"p[{k}]", v) for k, v in members.items()
    ]
    assert json.loads(query_of(send([value], "query", "json", False))[0][1]) == [value]


@given(words)
def test_no_value_adds_a_header_or_a_cookie(text):
    cookie = send(text, "cookie", "form", True).headers["Cookie"]
    assert not set(cookie) & set(";\r\n ")
    assert text in (cookie[2:], unquote(cookie[2:]))
    try:
        header = send(text, "header", "simple", False).headers["p"]
    except CallError:
        assert not text.isprintable()
    else:
        assert header == text.strip(" \t")
        assert not set(header) & set("\r\n\0")


@given(objects, values)
def test_json_and_form_bodies(members, value):
    assert json.loads(with_body("json", "application/json", [value]).body) == [value]
    assert (
        dict(parse_qsl(with_body("form", "application/x-www-form-urlencoded", members).body.decode()))
        == members
    )


@given(texts, words, st.binary(max_size=64))
def test_multipart_bodies(text, filename, content):
    file = {"name": filename, "content_base64": base64.b64encode(content).decode()}
    request = with_body("multipart", "multipart/form-data", {"note": text, "scan": file})
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    parts = list(BytesParser(policy=policy.compat32).parsebytes(head + request.body).get_payload())
    assert [part.keys() for part in parts] == [
        ["Content-Disposition"],
        ["Content-Disposition", "Content-Type"],
    ]
    assert [part.get_payload(decode=True) for part in parts] == [text.encode(), content]


@given(words)
def test_xml_bodies(text):
    assume(all(char >= " " or char in "\r\n\t" for char in text) and not set(text) & set("\ufffe\uffff"))
    nodes = (XmlNode("pet", properties={"id": 1}), XmlNode(role="attribute"))
    root = ElementTree.fromstring(
        with_body("xml", "application/xml", {"id": text, "name": text}, xml=nodes).body
    )
    assert (root.tag, root.get("id"), root.findtext("name")) == ("pet", text, text)
