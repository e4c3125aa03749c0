import msgspec
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.shaping.cap import cap, cap_text, outline

texts = st.builds(lambda piece, times: piece * times, st.text('a"\n\0é😀', max_size=4), st.integers(0, 400))
values = st.recursive(
    st.none() | st.integers() | texts,
    lambda inner: (
        st.builds(list.__mul__, st.lists(inner, max_size=3), st.integers(1, 9))
        | st.dictionaries(texts, inner)
    ),
    max_leaves=12,
)


def size(value):
    return len(msgspec.json.encode(value))


@given(st.dictionaries(texts, values), st.integers(200, 5000))
def test_the_limit_always_holds(data, limit):
    capped = cap(data, limit, "Ask for more.")
    assert size(capped) <= limit
    assert capped is data if size(data) <= limit else capped["_truncated"].endswith("Ask for more.")


def test_a_list_keeps_whole_items_and_what_follows_it():
    rows = [{"id": n, "name": "x" * 50} for n in range(5000)]
    capped = cap({"rows": rows, "next": "abc"}, 8000)
    kept = len(capped["rows"])
    assert (capped["rows"], capped["next"]) == (rows[:kept], "abc")
    assert f"the last {5000 - kept:,} of the 5,000 items of rows" in capped["_truncated"]
    assert size(capped) > 7000


def test_one_huge_item_does_not_hide_the_others():
    capped = cap({"result": [{"id": 1, "log": "x" * 10**6}, {"id": 2}]}, 8000)
    assert [row["id"] for row in capped["result"]] == [1, 2]
    assert "result[0].log" in capped["_truncated"]
    assert size(capped) > 7000


@given(texts, st.integers(0, 500))
def test_text_is_cut_between_characters(text, limit):
    assert len(cap_text(text, limit).encode()) <= limit


def test_text_keeps_both_ends():
    capped = cap_text("start" + "-" * 1000 + "end", 100)
    assert capped.startswith("start") and capped.endswith("end") and "characters left out" in capped


def test_outline():
    assert outline({"rows": [{"id": 1, "ok": True}] * 9}) == {
        "rows": ["array of 9", {"id": "number", "ok": "boolean"}]
    }
    assert size(outline({str(n): {str(m): m for m in range(99)} for n in range(99)})) < 4096
