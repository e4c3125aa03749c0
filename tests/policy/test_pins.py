"""A pin to an earlier version gets around none of today's rules, whatever was renamed in between."""

import pytest

CUSTOMER = [{"name": "customer", "type": "string"}]


def publish(shop, written, **agent):
    tools = {slug: {"toolkit": "shop", "parameters": CUSTOMER} | keys for slug, keys in written.items()}
    shop.write({"tools/all.json": {"tools": tools}}).agent(**{"tools": ["*"]} | agent)
    return shop.json("sync")["versions"]["shop"]


def pinned(shop, version, slug="cancel", **arguments):
    return shop.crib().execute(slug, arguments, agent="support", version=version)


@pytest.mark.parametrize("path", ["/cancel", "/v2/cancel"])
def test_an_approval_rule_follows_a_rename(shop, upstream, path):
    old = publish(shop, {"cancel": {"api": "POST /cancel"}}, require_approval=["cancel"])
    publish(shop, {"void": {"api": f"POST {path}"}}, require_approval=["void"])
    assert (pinned(shop, old).code, upstream.seen) == ("approval_required", [])


def test_a_tools_fixed_argument_follows_a_rename(shop, upstream):
    old = publish(shop, {"cancel": {"api": "GET /cancel"}})
    publish(shop, {"void": {"api": "GET /cancel", "fixed": {"customer": "C-1"}}})
    assert pinned(shop, old, customer="C-2").code == "invalid_arguments"
    assert pinned(shop, old).data["query"] == {"customer": "C-1"}


def test_a_lost_read_only_follows_a_rename(shop, upstream):
    old = publish(shop, {"cancel": {"api": "GET /cancel"}}, read_only=True)
    publish(shop, {"void": {"api": "GET /cancel", "read_only": False}}, read_only=True)
    assert (pinned(shop, old).code, upstream.seen) == ("unknown_tool", [])


def test_a_version_that_lacks_a_fixed_argument_is_refused(shop, upstream):
    old = publish(shop, {"cancel": {"api": "GET /cancel", "parameters": []}})
    publish(shop, {"cancel": {"api": "GET /cancel"}}, fixed={"customer": "C-1"})
    refused = pinned(shop, old)
    assert (refused.code, "customer is now a fixed argument" in refused.error, upstream.seen) == (
        "forbidden",
        True,
        [],
    )


def test_a_rename_out_of_a_wildcard_holds_for_old_versions(shop, upstream):
    old = publish(shop, {"canList": {"api": "GET /all"}, "cancel": {"api": "POST /cancel"}}, tools=["can*"])
    publish(shop, {"canList": {"api": "GET /all"}, "void": {"api": "POST /cancel"}}, tools=["can*"])
    assert (pinned(shop, old).code, pinned(shop, old, "canList").successful) == ("unknown_tool", True)


def test_an_agents_own_variant_binds_versions_from_before_it(shop):
    old = publish(shop, {"cancel": {"api": "GET /cancel"}})
    shop.write(
        {"agents/support/tools/own.yaml": "tools: {cancel: {extends: cancel, fixed: {customer: C-1}}}"}
    ).run("sync")
    assert pinned(shop, old).data["query"] == {"customer": "C-1"}


def test_a_renamed_tool_with_no_rule_still_runs_at_its_pin(shop):
    old = publish(shop, {"cancel": {"api": "POST /cancel"}})
    publish(
        shop,
        {"void": {"api": "POST /cancel"}, "refund": {"api": "POST /refund"}},
        require_approval=["refund"],
    )
    assert pinned(shop, old).data["path"] == "/cancel"
