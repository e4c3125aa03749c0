"""Making and changing tools, by hand and from descriptions."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.portal import unique

ORDER = "[{name: id, in: path, required: true, schema: {type: integer}}, {name: X-Shop, in: header}]"


def description(url, *names, **more):
    operations = {f"/{path}": {"get": {"operationId": path, "summary": f"List {path}."}} for path in names}
    return json.dumps(
        {"openapi": "3.0.3", "info": {"title": "T"}, "servers": [{"url": url}], "paths": operations} | more
    )


def upload(person, kit, **files):
    picked = [("files", (name.replace("_", "."), content)) for name, content in files.items()]
    return person.open(f"{kit}/import").submit(files=picked)


def slugs_in(person, kit):
    prefix = kit.rpartition("/")[2].upper() + "_"
    return [slug.removeprefix(prefix) for slug in re.findall(r'/tools/(\w+)"', person.open(kit).html)]


def test_several_files_their_references_and_the_choice(admin, upstream):
    kit = admin.toolkit()
    split = {
        "/orders": {"$ref": "paths/orders.yaml"},
        "/bad": {"get": {"parameters": [{"$ref": "#/nowhere"}]}},
    }
    page = upload(
        admin,
        kit,
        main_json=description(upstream.url, paths=split),
        orders_yaml="get: {operationId: orders, summary: List orders., parameters: [{name: state, in: query}]}",
        more_yaml="\ufeffswagger: '2.0'\r\ninfo: {title: More}\r\npaths:\r\n  /stock: {get: {operationId: stock}}\r\n"
        "  /drop: {delete: {operationId: drop}}\r\n",
    ).ok()
    assert (
        f"GET {kit.rpartition('/')[2].upper()}_ORDERS List orders. {upstream.url}/orders state" in page.text
    )
    assert "nowhere" in page.text
    keep = [
        n
        for n, row in re.findall(r'name="keep" value="(\d+)"(.*?)</li>', page.html, re.S)
        if not re.search("drop|bad", row)
    ]
    page.submit(do="add", keep=keep).ok()
    assert slugs_in(admin, kit) == ["ORDERS", "STOCK"]
    for path in re.findall(r'href="(\S+/tools/\w+)"', admin.open(kit).html):
        admin.open(path).submit().ok()
    assert [seen.path for seen in upstream.seen] == ["/orders", "/stock"]


def test_a_url_and_a_new_edition_that_keeps_edits(admin, upstream):
    kit = admin.toolkit()
    for paths in (("a", "b"), ("a", "b", "c")):
        upstream.on("GET /openapi.json", description("/v1", *paths))
        page = admin.open(f"{kit}/import").submit(url=f"{upstream.url}/openapi.json").ok()
        page = page.submit(do="all").submit(do="add").ok()
        if len(paths) == 3:
            page.confirm()
        tool = re.search(r'href="(\S+_A)"', admin.open(kit).html)[1]
        if len(paths) == 2:
            admin.open(f"{tool}/definition").submit(description="In my own words.").ok()
    assert slugs_in(admin, kit) == ["A", "B", "C"]
    assert "In my own words." in admin.open(tool).submit().text
    assert upstream.seen[-1].path == "/v1/a"
    admin.open(f"{tool}/definition").submit(
        slug=f"{tool.rpartition('/')[2]}2", url="/moved"
    ).ok().submit().ok()
    assert upstream.seen[-1].path == "/v1/moved"
    admin.post(f"{tool[:-1]}B/delete").confirm()
    assert slugs_in(admin, kit) == ["A2", "C"]


@pytest.mark.parametrize(
    "content", ["", "<html>Sign in</html>", "{", "openapi: 3.0.0\npaths: {}", b"\x89PNG\xff"]
)
def test_a_file_that_is_no_description_marks_the_field(admin, content):
    page = upload(admin, admin.toolkit(), api_yaml=content)
    assert (page.status, page.invalid) == (422, ["files"])


@pytest.mark.parametrize(
    "pasted",
    [
        ORDER,
        f"parameters: {ORDER}",
        '[{"name": "id", "in": "path", "type": "integer"}, {"name": "X-Shop", "in": "header"}]',
    ],
)
def test_pasted_parameters_and_a_body(admin, upstream, pasted):
    body = "type: object\r\nproperties:\r\n  note: {type: string}\r\n  tags: {type: array, items: {type: integer}}"
    tool = admin.tool(
        admin.toolkit(upstream.url),
        "/orders/{id}",
        method="PUT",
        mode="text",
        parameters=pasted,
        request_body=body,
    )
    admin.open(f"{tool}/definition").submit(description="Changed, and nothing else.").ok()
    page = admin.open(tool)
    header = next(name for name in page.fields() if "shop" in name.lower())
    page.submit({"arg.id": "7", header: "north", "arg.note": "007", "arg.tags": "1\n2"}).ok()
    (seen,) = upstream.seen
    assert (seen.method, seen.path, seen.headers["x-shop"]) == ("PUT", "/orders/7", "north")
    assert seen.json == {"note": "007", "tags": [1, 2]}


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        ("slug", "1 ü"),
        ("slug", "filedList"),
        ("url", "ftp://api.example/x"),
        ("url", "/orders/{id"),
        ("parameters", "- name: [unclosed"),
        ("request_body", "type: [unclosed"),
        ("timeout", "soon"),
        ("description", " "),
    ],
)
def test_a_wrong_form_keeps_what_was_typed_and_marks_the_field(admin, field, typed):
    fields = {
        "slug": unique("t"),
        "description": "Mine & <only> mine.",
        "method": "POST",
        "url": "/x",
        "parameters": "[]",
    }
    page = admin.open(f"{admin.toolkit('https://api.example')}/new-tool").submit(fields | {field: typed})
    assert page.invalid == [field], page.text
    assert {name: page.value(name) for name in (*fields, field)} == fields | {field: typed}


@pytest.mark.parametrize(
    ("path", "fields", "field"),
    [
        ("/new/agent", {"name": "a", "tools": "filedList", "rate_limit": "often"}, "rate_limit"),
        ("/new/agent", {"name": "a", "tools": "filedList", "fixed": "a: [b"}, "fixed"),
        ("/new/agent", {"name": "a", "tools": "filedList", "max_output_bytes": "5"}, "max_output_bytes"),
        ("/new/agent", {"name": "clerk", "tools": "filedList"}, "name"),
        ("/new/toolkit", {"name": "24", "description": "Kept."}, "slug"),
        ("/new/secret", {"secret_name": "s", "kind": "bearer"}, "bearer.value"),
        ("/new/secret", {"secret_name": "a/b", "kind": "bearer"}, "secret_name"),
        ("/members", {"name": "two words"}, "name"),
    ],
)
def test_so_do_the_other_forms(admin, path, fields, field):
    page = admin.open(path).submit(fields)
    assert page.invalid == [field], page.text
    assert {name: page.value(name) for name in fields} == fields


@pytest.mark.parametrize(
    ("part", "field"),
    [
        ("{tool}/definition", "description"),
        ("{tool}/transformation", "template"),
        ("{kit}/settings", "description"),
        ("{agent}/tools", "instructions"),
    ],
)
def test_two_people_editing_one_thing_do_not_silently_overwrite(admin, colleague, part, field):
    kit = admin.toolkit("https://api.example")
    tool = admin.tool(kit)
    path = part.format(kit=kit, tool=tool, agent=admin.agent(tool).ok().path)
    first, second = admin.open(path), colleague.open(path)
    first.submit({field: "First.", "enabled": "on"}).ok()
    warned = second.submit({field: "Second.", "enabled": "on"})
    assert (warned.status, warned.value(field), "ada changed this" in warned.text) == (409, "Second.", True)
    assert admin.open(path).value(field) == "First."
    warned.submit().ok()
    assert admin.open(path).value(field) == "Second."


def test_edits_of_different_tools_are_all_kept_even_at_once(admin):
    kit = admin.toolkit("https://api.example")
    pages = [admin.open(f"{admin.tool(kit)}/definition") for _ in range(4)]
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda page: page.submit(description="Edited."), pages))
    for answer in answers:
        assert answer.status == 200 or (answer.status, answer.submit().status) == (409, 200)
    assert admin.open(kit).text.count("Edited.") == 4


def test_a_transformation_previews_and_switches_off_without_loss(admin, upstream):
    tool = admin.tool(admin.toolkit(upstream.url))
    page, template = admin.open(f"{tool}/transformation"), "At {{ response.json.path }}"
    preview = admin.post(f"{tool}/preview", template=template, sample='{"path": "/pasted"}').text
    assert preview.startswith("Before 18 B After 10 B") and preview.endswith("At /pasted")
    assert page.submit(enabled="on", template="{% if %}").invalid == ["template"]
    page.submit(enabled="on", template=template).ok()
    assert "At /things" in admin.open(tool).submit().text
    page = admin.open(f"{tool}/transformation").submit(enabled=None).ok()
    assert "At /things" not in admin.open(tool).submit().text
    page.submit(enabled="on").ok()
    assert "At /things" in admin.open(tool).submit().text


def test_versions_show_differences_and_lead_back(admin, upstream):
    kit = admin.toolkit(upstream.url)
    tool = admin.tool(kit, "/old")
    admin.open(f"{tool}/definition").submit(url="/new").ok()
    newest, earlier = list(
        dict.fromkeys(re.findall(r'href="(\S+/versions/\w+)"', admin.open(f"{kit}/versions").html))
    )[:2]
    assert re.search(r"-\W+GET \S+/old.*\+\W+GET \S+/new", admin.open(newest).text)
    admin.open(earlier).submit(action="restore").confirm()
    admin.open(tool).submit()
    assert upstream.seen[-1].path == "/old"


def test_a_logo_is_an_image_of_bounded_size(admin):
    for content in (b"<html>", b"\x89PNG" + bytes(2_000_000)):
        page = admin.open("/new/toolkit").submit(name=unique("kit"), files={"logo": ("logo.png", content)})
        assert page.invalid == ["logo"]


def test_long_lists_are_paged_and_searchable(admin):
    kit = admin.toolkit()
    page = upload(
        admin, kit, api_json=description("https://api.example", *(f"thing{n:03}" for n in range(120)))
    )
    page = page.submit(page="2", keep=None).ok().submit(do="add").ok()  # the first page was unticked
    assert "1–50 of 70" in page.text
    assert "51–70 of 70" in admin.open(kit, page=2).text
    assert re.findall(r"_THING\d+ ", admin.open(kit, q="thing117").text) == ["_THING117 "]
    assert "_THING117 " in admin.open(kit, q="listing thing117 please").text.partition("GET")[2][:40]
