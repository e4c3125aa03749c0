"""A joined list has each item exactly once, or says that it is not whole."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.upstream import Answer


def by_query(name, pages, otherwise=None):
    return lambda seen: pages.get(seen.query.get(name), otherwise)


@pytest.mark.parametrize("spelling", ["header:X-Next-Cursor", "header: x-next-cursor", '"X-Next-Cursor"'])
def test_a_cursor_in_a_header(call, upstream, spelling):
    upstream.on(
        "GET /thing", by_query("cursor", {None: Answer([1, 2], headers={"X-Next-Cursor": "c2"}), "c2": [3]})
    )
    assert call(paginate={"by": "cursor", "next": spelling}).data == {"result": [1, 2, 3]}


@pytest.mark.parametrize(
    ("keys", "arguments"),
    [
        ({"parameters": [{"name": "variables", "type": "object"}]}, {"variables": {"first": 2}}),
        ({"request_body": {"type": "object"}}, {"body": {"variables": {"first": 2}}}),
    ],
)
def test_a_cursor_in_a_nested_field_of_the_body(call, upstream, keys, arguments):
    def page(nodes, cursor, more):
        return {"data": {"issues": {"nodes": nodes, "pageInfo": {"endCursor": cursor, "hasNextPage": more}}}}

    pages = {None: page([1, 2], "c2", True), "c2": page([3], "c3", False)}
    upstream.on("POST /graphql", lambda seen: pages[seen.json["variables"].get("after")])
    rule = {"by": "cursor", "param": "variables.after", "next": "data.issues.pageInfo.endCursor"}
    assert call(arguments, api="POST /graphql", paginate=rule, **keys).data == page([1, 2, 3], "c3", False)
    assert (upstream.seen[1].raw_query, upstream.seen[1].json) == (
        "",
        {"variables": {"first": 2, "after": "c2"}},
    )


def test_a_dotted_name_that_is_no_field_stays_in_the_query(call, upstream):
    upstream.on("GET /thing", by_query("page.number", {None: [1], "2": [2]}, []))
    assert call(paginate={"by": "page", "param": "page.number"}).data == {"result": [1, 2]}


def test_a_joined_list_says_what_the_last_page_says(call, upstream):
    first = {"data": [1], "included": ["a"], "has_more": True, "meta": {"resume": "c2", "team": "x"}}
    second = {"data": [2], "included": ["a", "b"], "has_more": True, "meta": {"resume": "c3"}}
    last = {"data": [3], "has_more": False, "meta": {}}
    upstream.on("GET /thing", by_query("cursor", {None: first, "c2": second, "c3": last}))
    rule = {"by": "cursor", "next": "meta.resume"}
    whole = {"data": [1, 2, 3], "included": ["a", "b"], "has_more": False, "meta": {"team": "x"}}
    assert call(paginate=rule).data == whole
    part = call(paginate=rule | {"max_pages": 2}).data
    assert (part["data"], part["has_more"], part["meta"]["resume"]) == ([1, 2], True, "c3")
    assert "limit of 2 pages" in part["_incomplete"]


@pytest.mark.parametrize(
    ("last", "status", "is_whole"),
    [
        ({"next": None, "count": 3}, 404, True),
        ({}, 404, True),
        ({"count": 3}, 400, True),
        ({}, 400, False),
        ({"count": 9}, 404, False),
        ({"next": "/thing?page=3"}, 404, False),
    ],
)
def test_an_error_after_the_last_page_is_the_end(call, upstream, last, status, is_whole):
    pages = {None: {"results": [1, 2]}, "2": {"results": [3], **last}}
    upstream.on("GET /thing", by_query("page", pages, Answer({"detail": "Invalid page."}, status)))
    data = call(paginate={"by": "page"}).data
    assert (data["results"], "_incomplete" not in data) == ([1, 2, 3], is_whole)


@pytest.mark.parametrize(
    ("rule", "page", "told"),
    [
        ({"by": "page", "items": "order"}, {"orders": [1]}, "no list at order. Did you mean orders?"),
        (
            {"by": "cursor", "next": "nxt"},
            {"data": [1], "meta": {"next_cursor": "c"}},
            "has meta.next_cursor",
        ),
        ({"by": "cursor", "next": "resum"}, {"data": [1], "resume": "c"}, "has resume"),
        ({"by": "cursor", "next": "cursor"}, Answer([1], headers={"X-Cursor": "c"}), "has header:x-cursor"),
        ({"by": "cursor", "next": "last_id"}, {"data": [1], "has_more": True}, "finds nothing at last_id"),
        ({"by": "link"}, {"value": [1], "@odata.nextLink": "/b"}, "has @odata.nextLink"),
        ({"by": "link"}, {"value": [1], "total": 5}, "counts 5"),
        ({"by": "page"}, "a,b", "does not have exactly one list"),
    ],
)
def test_a_rule_that_finds_nothing_is_reported(call, upstream, rule, page, told):
    upstream.on("GET /thing", page)
    assert told in call(paginate=rule).data["_incomplete"]


@pytest.mark.parametrize("page", [{"kind": "files"}, {"files": [1], "nextSyncToken": "s"}, {"files": None}])
def test_one_page_with_no_cursor_is_whole(call, upstream, page):
    upstream.on("GET /thing", page)
    assert call(paginate={"by": "cursor", "next": "nextPageToken", "items": "files"}).data == page


def test_a_404_for_a_cursor_is_the_end_only_if_the_count_is_met(call, upstream):
    for total in (3, 4):
        pages = {None: {"rows": [1, 2], "total": total}, "2": {"rows": [3], "total": total}}
        upstream.on("GET /thing", by_query("cursor", pages, Answer({}, 404)))
        assert ("_incomplete" in call(paginate={"by": "cursor", "next": "rows[-1]"}).data) == (total == 4)


def test_pages_stop_at_the_size_limit(shop, call, upstream):
    shop.write({"toolcrib.yaml": "max_reply_bytes: 2048"})
    upstream.on("GET /thing", lambda seen: [seen.query.get("page", "1") * 1000])
    data = call(paginate={"by": "page"}).data
    assert [item[0] for item in data["result"]] == ["1", "2", "3"] and "size limit" in data["_incomplete"]


def test_pages_that_are_counted_from_zero(call, upstream):
    upstream.on(
        "GET /thing", lambda seen: {"page": (n := int(seen.query.get("page", 0))), "hits": [1, 2][n : n + 1]}
    )
    assert call(paginate={"by": "page"}).data["hits"] == [1, 2]


STYLES = {
    "link": {"by": "link"},
    "body_link": {"by": "link", "next": "next"},
    "page": {"by": "page"},
    "offset": {"by": "offset"},
    "cursor": {"by": "cursor", "next": "meta.cursor"},
    "header": {"by": "cursor", "next": "header:X-Cursor"},
    "nested": {"by": "cursor", "next": "meta.cursor", "param": "variables.after"},
}
LIMITS = (1, 2, 3, 4, 5, 10)
FAULTS = {
    "500": Answer({}, 500),
    "404": Answer({}, 404),
    "html": "<p>Try later",
    "ok": {"ok": False, "rows": []},
    "other": {"message": "Try later"},
}


@pytest.fixture(scope="module")
def pagers(lasting):
    api, workspace = lasting
    request = {
        "toolkit": "shop",
        "api": "POST /rows",
        "parameters": [{"name": "variables", "type": "object"}],
    }
    tools = {
        f"{style}_{limit}": request | {"paginate": rule | {"max_pages": limit}}
        for style, rule in STYLES.items()
        for limit in LIMITS
    }
    return api, workspace.write({"tools/pagers.json": {"tools": tools}}).crib()


@settings(max_examples=600)
@given(
    style=st.sampled_from(list(STYLES)),
    limit=st.sampled_from(LIMITS),
    sizes=st.lists(st.integers(0, 3), min_size=1, max_size=5),
    hint=st.sampled_from([None, "has_more", "total"]),
    has_ids=st.booleans(),
    omits_empty=st.booleans(),
    past_the_end=st.sampled_from(["empty", "404"]),
    fault=st.none() | st.sampled_from([*FAULTS, "repeat", "overlap"]),
    faulty=st.integers(1, 4),
)
def test_each_item_comes_once_or_the_list_says_that_it_is_incomplete(
    pagers, style, limit, sizes, hint, has_ids, omits_empty, past_the_end, fault, faulty
):
    api, crib = pagers
    counts = style in ("page", "offset")
    if style == "offset" or (counts and not hint):  # nothing could tell these from the end of the list
        sizes, fault = [size for size in sizes if size] or [0], None if fault == "404" and not hint else fault
    starts = [sum(sizes[:number]) for number in range(len(sizes) + 1)]
    rows = [{"id": n} if has_ids else n for n in range(starts[-1])]

    def answer(seen):
        asked = seen.json.get("variables", {}).get("after") or next(iter(seen.query.values()), None)
        number = int(asked or 0) - (style == "page" and bool(asked))
        if style == "offset" and asked:
            number = next((n for n, start in enumerate(starts) if start >= number), len(sizes))
        if number >= len(sizes) and past_the_end == "404":
            return Answer({}, 404)
        is_faulty = number == faulty < len(sizes)
        if is_faulty and fault in FAULTS:
            return FAULTS[fault]
        number = min(number - (is_faulty and fault == "repeat"), len(sizes))
        first = max(starts[number] - (is_faulty and fault == "overlap" and style != "offset"), 0)
        items, more = rows[first : starts[min(number + 1, len(sizes))]], number + 1 < len(sizes)
        body = {} if omits_empty and not items else {"rows": items}
        body |= {"has_more": {"has_more": more}, "total": {"total": len(rows)}, None: {}}[hint]
        link, cursor = (f"/rows?at={number + 1}", f"0{number + 1}") if more else (None, None)
        body |= (
            {"next": link}
            if style == "body_link"
            else {"meta": {"cursor": cursor}}
            if style in ("cursor", "nested")
            else {}
        )
        headers = {"link": {"Link": f"<{link}>; rel=next"}, "header": {"X-Cursor": cursor}}.get(style, {})
        return Answer(body, headers=headers if more else {})

    api.on("POST /rows", answer)
    api.seen.clear()
    data = crib.execute(f"{style}_{limit}").data
    assert len(api.seen) <= limit + 1
    if "_incomplete" not in data:
        assert data.get("rows", []) == rows
        assert not (data.get("has_more") or data.get("next") or data.get("meta", {}).get("cursor"))
    if fault is None and len(sizes) < limit and (all(sizes) or not counts):
        assert "_incomplete" not in data
