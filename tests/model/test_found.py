"""Sequences that the model test found, each as a short example."""

from contextlib import closing
from dataclasses import replace

import pytest

from model.doors.answers import Refused
from model.moves import people
from model.reference.state import (
    Account,
    Actor,
    Agent,
    AgentDefinition,
    Call,
    Key,
    Tool,
    Toolkit,
    ToolkitDefinition,
)

OLD, OTHER = Tool("shop_old", "GET", "/old"), Tool("shop_other", "GET", "/other")
RENAMED = replace(OLD, slug="shop_new")
SHOP = Toolkit("shop", None, False, ToolkitDefinition(0))


@pytest.fixture
def run(new_run):
    with closing(new_run()) as started:
        people.set_up(started)
        yield started


@pytest.fixture
def backend(run):
    return Actor("rest", run.state.keys[0])


@pytest.fixture
def rest(run, backend):
    return run.door(backend)


@pytest.fixture
def portal(run):
    return run.door(Actor("portal", person=run.state.people["admin-1"]))


@pytest.fixture
def publish(run, rest):
    """Saves the toolkit `shop` with these tools, and gives its version."""

    def save(*tools, **keys):
        rest.save_toolkit("shop", ToolkitDefinition(0, tools, **keys))
        return run.deployment.version(None, "shop")

    return save


def left_over_account(rest, publish):
    publish(OLD, per_user=True)
    account = Account(SHOP.id, "user-1", "own", id=rest.connect_account("shop", "user-1", "own", None, None))
    rest.delete_toolkit(SHOP)
    return account


def test_a_batch_with_a_brought_credential_counts_the_toolkit_of_a_pinned_tool(run, backend, rest, publish):
    first = publish(OLD)
    publish(RENAMED)
    rest.save_toolkit("diary", ToolkitDefinition(1, (Tool("diary_read", "GET", "/read"),)))
    answer = rest.call(Call(backend, ("diary_read", OLD.slug), {}, pin=("shop", first), brought="for-shop"))
    assert answer.code == "credential"
    assert run.hosts[1].seen == []


def test_an_entry_whose_tool_was_deleted_does_not_carry_a_wildcard_to_an_old_tool(backend, rest, publish):
    publish(OLD, replace(OTHER, slug=RENAMED.slug))
    rest.save_agent(None, "clerk", AgentDefinition(tools=("*_old", RENAMED.slug)), True)
    call = Call(backend, (OLD.slug,), {}, agent="clerk", pin=("shop", publish(OLD)))
    assert rest.call(call).code == "ran"
    publish(RENAMED)
    assert rest.call(call).code == "unknown_tool"


def test_the_form_of_an_agent_with_pins_drops_a_deleted_tool_once_it_has_a_namesake(rest, portal, publish):
    clerk = AgentDefinition(tools=(OLD.slug, OTHER.slug), toolkit_versions={"shop": publish(OLD, OTHER)})
    rest.save_agent(None, "clerk", clerk, True)
    publish(OTHER)
    assert portal.entries_in_editor(Agent("clerk", None, False, clerk)) == [OLD.slug, OTHER.slug]
    publish(OTHER, replace(OLD, method="POST"))
    assert portal.entries_in_editor(Agent("clerk", None, False, clerk)) == [OTHER.slug]


def test_revoking_a_deleted_toolkits_account_does_not_give_it_to_a_namesake(run, backend, rest, publish):
    account = left_over_account(rest, publish)
    rest.set_secret("token", None, "shared", False)
    publish(OLD, secret="token")
    rest.revoke_account(account)
    assert rest.call(Call(backend, (OLD.slug,), {}, "user-1")).code == "ran"
    assert run.hosts[0].seen[0].headers["authorization"] == "Bearer shared"


def test_the_command_gives_a_deleted_toolkits_account_to_a_namesake_in_the_portal(run, rest, publish):
    account, command = left_over_account(rest, publish), run.door(Actor("command"))
    with pytest.raises(Refused, match="was deleted"):
        command.switch_account(account, True)
    publish(OLD, per_user=True)
    command.switch_account(account, True)
    assert rest.accounts() == {account.id: "ACTIVE"}


def test_a_secret_that_a_person_replaces_in_the_portal_becomes_personal(rest, portal):
    rest.set_secret("token", "admin-1", "given", False)
    assert rest.secrets() == [("admin-1", "token")]
    portal.set_secret("token", "admin-1", "own", True)
    assert rest.secrets() == []


def test_code_calls_a_personal_namesake_of_its_toolkit_at_that_ones_own_version(run, portal):
    own = Toolkit("shop", "admin-1", False, ToolkitDefinition(1))
    portal.create_toolkit(*own.id, 1)
    portal.save_tool(own, None, Tool("my_read", "GET", "/read", ("note",)))
    run.files.save_toolkit("shop", ToolkitDefinition(0, (Tool("shop_relay"),)))
    run.door(Actor("command")).sync()
    portal.call(Call(None, ("shop_relay",), {"target": "my_read", "note": "a note"}, toolkit=SHOP))
    assert [seen.path for seen in run.hosts[1].seen] == ["/read"]


def test_an_agents_pin_is_not_for_its_callers_personal_namesake(run, portal, rest, publish):
    portal.create_toolkit("admin-1", "shop", 1)
    for tool in (OLD, OTHER):
        publish(tool)
    rest.save_agent(
        None,
        "clerk",
        AgentDefinition((OTHER.slug,), toolkit_versions={"shop": run.deployment.version(None, "shop")}),
        True,
    )
    own = Key("own", user="admin-1")
    own.id, own.token = run.door(Actor("command")).make_key(own)
    assert list(run.door(Actor("rest", own)).tools(None, "clerk")) == [OTHER.slug]
