import html
import json
from base64 import b64encode, urlsafe_b64encode
from urllib.parse import quote, quote_plus

from hypothesis import given, settings
from hypothesis import strategies as st

from toolcrib.core.masking import Masker

VALUES = st.text(st.characters(codec="utf-8", exclude_characters="*"), min_size=8, max_size=24).filter(
    lambda value: value == value.strip() and value.isprintable()
)


@settings(max_examples=40)
@given(VALUES)
def test_every_echo_is_masked(value):
    masker = Masker([value])
    echoes = [
        value,
        quote(value),
        quote(value, safe=""),
        quote(quote(value, safe=""), safe=""),
        quote_plus(value),
        json.dumps(value)[1:-1],
        json.dumps(value, ensure_ascii=False)[1:-1].replace("/", "\\/"),
        html.escape(value),
        b64encode(value.encode()).decode(),
        urlsafe_b64encode(value.encode()).decode(),
        quote(b64encode(value.encode()), safe=""),
    ]
    for echo in echoes:
        assert "***" in masker.text(f"<{echo}>") and echo not in masker.text(f"<{echo}>")
        assert echo.encode() not in masker.bytes(b"\xff" + echo.encode())
        assert masker.data({echo: [echo]}) == {masker.text(echo): [masker.text(echo)]}


@given(st.binary(max_size=7), st.binary(max_size=7))
def test_base64_is_found_at_any_alignment(before, after):
    encoded = b64encode(before + b"correct-horse?>battery" + after).decode()
    kept = Masker(["correct-horse?>battery"]).text(encoded).replace("***", "", 1)
    assert len(kept) <= len(encoded) - 28


def test_clean_values_come_back_as_they_are():
    masker, data, content = Masker(["s3cret-value"]), {"a": [1, "b", None]}, b"\x00\xff"
    assert masker.data(data) is data
    assert masker.bytes(content) is content


def test_short_values_do_not_wreck_a_result():
    assert not Masker(["", "1", "eu"])
    assert Masker(["acme"]).text("acme, acmeville, t%3Dacme") == "***, acmeville, t%3D***"
    assert Masker(["4711"]).data({"pin": 4711, "id": 147110}) == {"pin": "***", "id": 147110}


def test_adding_leaves_the_first_alone_and_the_longest_value_wins():
    first = Masker(["abcdefgh"])
    assert first.adding(["abcdefgh-and-more"]).text("abcdefgh-and-more") == "***"
    assert first.text("abcdefgh-and-more") == "***-and-more"
    assert "abcdefgh" not in repr(first)
