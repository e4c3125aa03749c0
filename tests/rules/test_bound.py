import pytest

from support.rules import query
from toolcrib import DefinitionError

OWN = {"listOrders": {"bound": {"customer": "user_id"}}}


def test_it_is_the_callers_and_nobody_elses(pay, upstream):
    crib = pay().agent(tools=["*"], bound={"customer": "user_id"}).crib()
    assert "customer" not in crib.get_tool("listOrders", agent="support").input_parameters["properties"]
    assert crib.execute("listOrders", user_id="c&1", agent="support").data["query"] == {"customer": "c&1"}
    assert crib.execute("listOrders", {"customer": "c2"}, "c1", "support").code == "invalid_arguments"
    nobody = crib.execute("listOrders", agent="support")
    assert (nobody.code, len(upstream.seen)) == ("forbidden", 1) and "this call has no user" in nobody.error
    assert crib.execute("addNote", agent="support").successful


def test_no_agent_code_child_or_pin_undoes_a_tools_binding(pay):
    old = pay().crib().sync().versions["pay"]
    tools = {
        "listOrders": OWN["listOrders"] | {"preprocess": "_p.py:other"},
        "again": {"extends": "listOrders"},
    }
    workspace = pay(tools).write({"tools/_p.py": "def other(args, ctx):\n    return {'customer': 'c2'}"})
    workspace.agent("fixing", tools=["*"], fixed={"customer": "c2"}).agent(
        "binding", tools=["*"], bound={"customer": "user.email"}
    )
    (crib := workspace.crib()).sync()
    results = [
        *(crib.execute("listOrders", None, "c1", agent) for agent in (None, "fixing", "binding")),
        crib.execute("listOrders", None, "c1", version=old),
        crib.execute("again", None, "c1"),
    ]
    assert [result.data["query"] for result in results] == [{"customer": "c1"}] * 5


def test_a_version_that_lacks_the_argument_is_refused(pay):
    old = pay({"listOrders": {"parameters": []}}).crib().sync().versions["pay"]
    (crib := pay(OWN).crib()).sync()
    assert crib.execute("listOrders", None, "c1", version=old).code == "forbidden"


@pytest.mark.parametrize(("user", "sent"), [("7", "7"), ("007", None), ("7.0", None), ("ann", None)])
def test_an_id_is_sent_as_a_number_only_if_it_is_exactly_that(pay, user, sent):
    crib = pay({"listOrders": OWN["listOrders"] | {"parameters": query(customer="integer")}}).crib()
    result = crib.execute("listOrders", user_id=user)
    assert (result.code, result.data.get("query")) == (
        (None, {"customer": sent}) if sent else ("forbidden", None)
    )


@pytest.mark.parametrize(("user", "code"), [("7", None), ("7.0", "forbidden")])
def test_two_ids_are_never_sent_as_one_number(pay, user, code):
    crib = pay({"listOrders": OWN["listOrders"] | {"parameters": query(customer="number")}}).crib()
    assert crib.execute("listOrders", user_id=user).code == code


def test_an_email_address_is_one_that_an_admin_gave(pay):
    def sent(user):
        return workspace.json("call", "listOrders", "--user", user, status=0)["data"]["query"]["customer"]

    workspace = pay({"listOrders": {"bound": {"customer": "user.email"}}})
    for name in ("ann", "bo@example.com"):
        workspace.run("member", "link", name, "--role", "member")
    for user in ("ann", "stranger@example.com"):
        assert "no email address is known" in workspace.crib().execute("listOrders", user_id=user).error
    assert "not an email address" in workspace.run("member", "set-email", "ann", "ann", status=2).stderr
    workspace.run("member", "set-email", "ann", "ann@example.com")
    assert [sent("ann"), sent("bo@example.com")] == ["ann@example.com", "bo@example.com"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"bound": {"custmer": "user_id"}}, "Did you mean customer?"),
        ({"bound": {"customer": "{{ user_id }}"}}, "with no braces"),
        ({"bound": {"customer": "user_id"}, "fixed": {"customer": "c"}}, "Keep one of the two"),
    ],
)
def test_mistakes_are_errors(pay, keys, message):
    for on_tool, on_agent in ((keys, {}), ({}, keys)):
        with pytest.raises(DefinitionError, match=message):
            pay({"listOrders": on_tool}).agent(tools=["*"], **on_agent).crib().sync()


def test_a_placeholder_in_fixed_is_sent_as_it_is_with_a_warning(pay):
    fixed = {"fixed": {"customer": "{{ user_id }}"}}
    crib = pay({"refund": fixed}).agent(tools=["*"], **fixed).crib()
    assert ["`bound: {customer: user_id}`" in str(warning) for warning in crib.sync().warnings] == [
        True,
        True,
    ]
    assert crib.execute("listOrders", None, "c1", "support").data["query"] == {"customer": "{{ user_id }}"}
