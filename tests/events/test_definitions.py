"""Triggers in files: what compiles, what is refused, and what a review says."""

import pytest

HOOK = {"toolkit": "shop", "webhook": {"verify": "github"}}
POLL = {"toolkit": "shop", "poll": {"tool": "listOrders"}}


@pytest.fixture
def define(shop):
    shop.tools(
        listOrders={"toolkit": "shop", "api": "GET /orders", "parameters": [{"name": "after"}]},
        cancel={"toolkit": "shop", "api": "DELETE /orders/{id}"},
    )
    return lambda name="triggers", **triggers: shop.write({f"tools/{name}.json": {"triggers": triggers}})


def test_a_payload_is_split_filtered_and_mapped(define):
    trigger = {
        "webhook": {"verify": "bearer", "items": "alerts"},
        "parameters": [{"name": "team"}],
        "when": "labels[?name == _args.team]",
        "mapping": {"n": "n", "from": "_body.source", "kind": '_headers."x-kind"', "pin": "pin"},
        "redact": ["alerts.*.pin"],
        "sample": {
            "source": "am",
            "alerts": [{"n": 1, "pin": 1234, "labels": [{"name": "db"}]}, {"n": 2, "labels": []}],
        },
    }
    flags = ("--args", '{"team": "db"}', "--header", "X-Kind: page")
    assert define(fired=trigger).json("trigger", "test", "fired", *flags) == {
        "events": [{"n": 1, "from": "am", "kind": "page", "pin": "***"}],
        "skipped": 1,
        "errors": [],
    }


@pytest.mark.parametrize(
    "saved",
    [
        b'{"a": "1"}',
        b'\xef\xbb\xbf{"a": "1"}\r\n',
        '{"a": "1"}'.encode("utf-16"),
        b"a=1\n",
        b"payload=%7B%22a%22%3A%221%22%7D",
    ],
)
def test_a_payload_is_read_however_it_was_saved(define, saved):
    shop = define(any=HOOK).write({"p": saved})
    assert shop.json("trigger", "test", "any", "--payload", shop.root / "p")["events"] == [{"a": "1"}]


def test_a_failing_expression_is_named(define):
    shop = define(big=HOOK | {"when": "total > `5`", "sample": {}})
    assert "`when` failed" in shop.run("trigger", "test", "big", status=1).output


def test_an_edit_lies_over_what_it_extends_in_any_file(define):
    define("z", placed=POLL | {"mapping": {"id": "id", "n": "n"}, "sample": [{"id": 1, "n": 2, "m": 3}]})
    shop = define(
        "a", placed={"extends": "placed", "mapping": {"n": None, "m": "m"}}, copy={"extends": "placed"}
    )
    assert "warning" not in shop.run("sync").output
    for slug in ("placed", "copy"):
        assert shop.json("trigger", "test", slug)["events"] == [{"id": 1, "m": 3}]


def polling(**keys):
    return POLL | {"poll": POLL["poll"] | keys}


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"toolkit": "shop"}, "either `webhook` or `poll`"),
        (HOOK | {"toolkit": "shpo"}, "Did you mean shop?"),
        ({"webhook": {}}, "say how the sender is verified"),
        ({"webhook": {"verify": "githib"}}, "'github'"),
        ({"webhook": {"verify": {"heder": "X"}}}, "Did you mean header?"),
        ({"webhook": {"verify": "none", "register": {"tol": "x"}}}, "Did you mean tool?"),
        ({"webhook": {"verify": {"header": "X", "signed": "{url}"}}}, "must cover {body}"),
        ({"webhook": {"verify": {"header": "X", "signed": "{timestamp}{body}"}}}, "needs `timestamp`"),
        (HOOK | {"when": 'action == "opened"'}, "single quotes"),
        (HOOK | {"when": "a == _args.b"}, "`parameters` has no 'b'"),
        (HOOK | {"mapping": {"a": "b["}}, "not valid JMESPath"),
        (polling(tool="listOrder"), "Did you mean listOrders?"),
        (polling(tool="cancel"), "may change data"),
        (polling(every="often"), "such as 30s"),
        (polling(arguments={"aftr": 1}), "Did you mean after?"),
        (polling(arguments={"after": "{{ snce }}"}), "{{ snce }} is not known"),
        (polling(arguments={"after": "{{ args.x }}"}), "`parameters` has no 'x'"),
        (polling(cursor="next"), "must be given together"),
        ({"extends": "bad"}, "no other trigger"),
    ],
)
def test_a_mistake_is_named_with_its_file(define, keys, told):
    output = define(bad=keys).run("sync", status=1).output
    assert told in output
    assert "tools/triggers.json:1" in output


def test_an_agent_names_only_triggers_that_exist(define):
    shop = define(placed=POLL).agent(triggers=["plced", "approval.*"])
    assert shop.run("sync", status=1).output.count("matches no trigger. Did you mean placed?") == 1


def test_a_changed_trigger_is_a_new_version_and_is_reviewed(define):
    shop = define(paid=HOOK | {"mapping": {"a": "a", "b": "b"}}, gone=POLL).agent(triggers=["gone"])
    shop.run("sync")
    version = shop.files()["toolcrib.lock"]
    define(paid={"toolkit": "shop", "webhook": {"verify": "none"}, "mapping": {"a": "a"}}).agent(
        triggers=["*"]
    )
    found = {(each["slug"], each["kind"], each["message"]) for each in shop.json("diff", status=1)}
    assert {
        ("trigger paid", "widens", "accepts webhooks from anyone who knows the URL"),
        ("trigger paid", "breaking", "its events no longer have b"),
        ("trigger gone", "breaking", "trigger removed, so it is disabled wherever it was enabled"),
        ("agent support", "breaking", "trigger removed: gone"),
    } <= found
    shop.run("sync")
    assert shop.files()["toolcrib.lock"] != version


def test_sync_names_the_triggers_that_it_adds_changes_and_removes(define):
    define(kept=HOOK, edited=HOOK, dropped=POLL).run("sync")
    report = define(kept=HOOK, edited=HOOK | {"when": "issue"}, new=POLL).json("sync")
    assert [report[kind] for kind in ("added", "changed", "removed")] == [
        ["trigger new"],
        ["trigger edited"],
        ["trigger dropped"],
    ]
