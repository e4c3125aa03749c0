import json
import math
import random

import msgspec
import pytest

from support import generated
from toolcrib.core import large_json, masking
from toolcrib.core.documents import parse_json
from toolcrib.core.large_json import decode_in_pieces, encode_json, encode_sorted, let_go
from toolcrib.core.masking import Masker
from toolcrib.shaping.cap import cap

AWKWARD = ('"', "\\", '\\"', "],[", '{"a":1},', "\\\\", "é😀")


def documents(count):
    for seed in range(count):
        rng = random.Random(seed)
        value = [
            generated.value(rng, 5),
            {rng.choice(AWKWARD): rng.choices(AWKWARD, k=3)},
            generated.value(rng, 5),
        ]
        text = json.dumps(value, indent=rng.choice((None, 1)), ensure_ascii=rng.random() < 0.5)
        yield rng, text.replace('"b":', '"a":').encode()  # which repeats keys


def outcome(decode, *arguments):
    try:
        return msgspec.json.encode(decode(*arguments))
    except ValueError:
        return None


def test_pieces_decode_as_the_whole_does_and_so_do_broken_ones(monkeypatch):
    refused = 0
    for rng, data in documents(1500):
        monkeypatch.setattr(large_json, "PIECE_BYTES", rng.randint(1, 40))
        at = rng.randrange(len(data))
        for each in (data, data[:at] + rng.choice((b"", b",", b"]", b"{", b'"', b",,")) + data[at + 1 :]):
            wanted = outcome(msgspec.json.decode, each)
            assert outcome(decode_in_pieces, each, msgspec.json.decode) == wanted, each
            refused += wanted is None
    assert refused > 500


def test_pieces_encode_as_the_whole_does(monkeypatch):
    for rng, data in documents(500):
        monkeypatch.setattr(large_json, "PIECE_VALUES", rng.randint(1, 30))
        value = msgspec.json.decode(data)
        assert encode_json(value) == msgspec.json.encode(value)
        assert encode_json(value, encode_sorted) == msgspec.json.encode(value, order="sorted")


def test_a_size_is_exact_up_to_the_most_that_is_asked_for(monkeypatch):
    for rng, data in documents(500):
        monkeypatch.setattr(large_json, "_FEW_VALUES", rng.randint(1, 30))
        monkeypatch.setattr(large_json, "_LONG_TEXT", rng.randint(0, 8))
        value = [*msgspec.json.decode(data), msgspec.Raw(b"[1,2]")]
        size = len(msgspec.json.encode(value))
        assert large_json.encoded_size(value, size) == large_json.encoded_size(value, math.inf) == size
        assert large_json.encoded_size(value, most := rng.randrange(size)) > most


def test_a_deep_result_is_not_measured_again_for_each_level(monkeypatch):
    measured, extent = [], large_json.extent

    def counting(value, most):
        measured.append((found := extent(value, most))[0])
        return found

    def work(levels):
        value = {"a": json.loads(b"[" * levels + generated.numbered(generated.ROW, 200_000) + b"]" * levels)}
        measured.clear()
        assert len(msgspec.json.encode(cap(value, 65536, size=len(encode_json(value))))) <= 65536
        return sum(measured)

    monkeypatch.setattr(large_json, "extent", counting)
    assert work(190) < 5 * work(1)


def test_a_large_list_keeps_each_repeated_text_once():
    rows = decode_in_pieces(data := generated.numbered(generated.ROW, 4_500_000), msgspec.json.decode)
    assert rows == msgspec.json.decode(data)
    assert len({id(row["owner"]["login"]) for row in rows}) < 10


def test_no_library_call_is_given_more_than_a_piece():
    data, sizes = b'{"a":{"b":%b}}' % generated.numbered(generated.ROW, 3_000_000), []
    value = decode_in_pieces(data, lambda piece: sizes.append(len(piece)) or msgspec.json.decode(piece))
    assert max(sizes) < 2 * large_json.PIECE_BYTES
    assert max(map(len, pieces := list(large_json.encoded_pieces(value)))) < 200_000
    assert b"".join(pieces) == data


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_large_document_is_read_as_leniently_as_a_small_one(encoding):
    text = json.dumps([{"n": float("nan"), "half": "\ud800", "é": 1}] * 10_000)
    assert parse_json(text.encode(encoding)) == [{"n": "NaN", "half": "\ufffd", "é": 1}] * 10_000


def test_what_is_too_dense_is_refused_before_it_is_built(peak):
    data = generated.repeated(b"[[[[]]]]", 3_000_000)
    with peak() as most, pytest.raises(ValueError, match="too much memory"):
        parse_json(data)
    assert most[0] < 2_000_000


def test_letting_go_changes_nothing_that_is_still_held():
    value = {"rows": [{"tags": [n]} for n in range(20_000)]}
    part, values = value["rows"][5:7], [value]
    del value
    let_go(values)
    assert (values, part) == ([], [{"tags": [5]}, {"tags": [6]}])


def test_a_secret_is_masked_across_the_edge_of_a_window():
    masker, window = Masker(["hidden/value"]), masking._WINDOW
    for before in range(window - 20, window + 2):
        text = "." * before + "hidden%2Fvalue" + "." * window + "hidden/value"
        assert masker.text(text) == "." * before + "***" + "." * window + "***"
