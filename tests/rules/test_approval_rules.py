import json

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from support.rules import query
from support.upstream import Answer
from toolcrib import DefinitionError, UsageError

BIG = {"tools": ["refund"], "when": "amount > `100`"}


def waiting(crib, **who):
    calls = {"listOrders": {}, "refund": {"amount": 5}, "addNote": {}, "closeAccount": {}}
    return [
        slug for slug, given in calls.items() if crib.execute(slug, given, **who).code == "approval_required"
    ]


def approve(crib, result, by="supervisor"):
    return crib.decide_approval(result.data["approval_id"], approve=True, by=by)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"writes": True}, ["refund", "addNote", "closeAccount"]),
        ([{"destructive": True}], ["closeAccount"]),
        ([{"tags": "MONEY"}, "list*"], ["listOrders", "refund"]),
        ([{"tools": ["*o*"], "writes": True}], ["addNote", "closeAccount"]),
        ([BIG], []),
    ],
)
def test_a_rule_chooses_its_tools_on_an_agent_and_on_a_toolkit(pay, rules, expected):
    workspace = pay().agent(tools=["*"], require_approval=rules)
    assert (waiting(crib := workspace.crib(), agent="support"), waiting(crib)) == (expected, [])
    crib = pay(require_approval=rules).agent(tools=["*"]).crib()
    assert waiting(crib) == waiting(crib, agent="support", user_id="u") == expected


@pytest.mark.parametrize(
    ("when", "given", "waits"),
    [
        ("amount > `100`", {"amount": 100}, False),
        ("amount > `100`", {"amount": "100.5"}, True),
        ("amount > `100`", {}, True),
        ("amount > `100` || customer == 'x'", {"customer": "y"}, True),
        ("amount && amount > `100`", {}, False),
        ("customer > `100`", {"customer": "y"}, True),
        ("length(customer) > `3`", {}, True),
        ("customer == 'x'", {}, False),
        ("customer == 'Cafe\u0301\xa0One'", {"customer": "Caf\xe9 One"}, True),
        ("customer == 'Cafe\u0301\xa0One'", {"customer": "Cafe One"}, False),
    ],
)
def test_a_condition_that_cannot_be_evaluated_asks(pay, when, given, waits):
    crib = pay(require_approval=[{"tools": "refund", "when": when}]).crib()
    assert crib.execute("refund", given).code == ("approval_required" if waits else None)


def test_a_condition_sees_the_final_arguments(pay):
    workspace = pay({"refund": {"preprocess": "_p.py:double"}})
    workspace.write(
        {"tools/_p.py": "def double(args, ctx):\n    return args | {'amount': args['amount'] * 2}"}
    )
    rules = [BIG, {"tools": "list*", "when": "customer == 'vip'"}]
    crib = workspace.agent(tools=["*"], fixed={"customer": "vip"}, require_approval=rules).crib()
    assert crib.execute("refund", {"amount": 50}, agent="support").successful
    assert crib.execute("refund", {"amount": 51}, agent="support").code == "approval_required"
    assert crib.execute("listOrders", agent="support").code == "approval_required"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"tools": ["refnud"]}, "'refnud' matches no tool. Did you mean refund?"),
        ({"tags": ["mony"]}, "no tool has the tag 'mony'. Did you mean money?"),
        ({"tools": ["refund"], "when": "amont > `1`"}, "has an argument 'amont'. Did you mean amount?"),
        ({"tools": ["refund"], "when": "amount > 100"}, "not valid JMESPath"),
        ({"tools": ["refund"], "when": 'customer == "x"'}, "single quotes"),
        ({"write": True}, "unknown key. Did you mean writes?"),
        ({"writes": False}, "`writes` is false or empty"),
        ({"approvers": ["x"]}, "say which calls need approval"),
        ({"tools": ["listOrders"], "writes": True}, "no tool matches the whole rule"),
        (True, "a rule such as {writes: true}"),
    ],
)
def test_a_rule_that_binds_nothing_is_an_error(pay, rule, message):
    for on_toolkit, on_agent in (([rule], []), ([], [rule])):
        with pytest.raises(DefinitionError) as raised:
            pay(require_approval=on_toolkit).agent(tools=["refund"], require_approval=on_agent).crib().sync()
        assert message in str(raised.value) and len(raised.value.problems) == 1


def test_nothing_gets_around_a_toolkits_rule(pay, upstream):
    workspace = pay({"refund": {"parameters": query(sum="number")}})
    old = workspace.crib().sync().versions["pay"]
    pay(require_approval=[{"tools": ["refund"], "when": "amount == `500`"}])
    workspace.agent(tools=["*"], proxy={"pay": ["*"]}, self_approval=True)
    other = {"base_url": upstream.url}
    workspace.write(
        {
            "tools/other.json": {
                "toolkits": {"other": other},
                "tools": {"again": {"extends": "refund", "toolkit": "other"}},
            }
        }
    )
    (crib := workspace.crib()).sync()
    batch = {"tools": [{"tool_slug": "refund", "arguments": {"amount": 500}}]}
    results = [
        crib.execute("refund", {"sum": 500}, version=old),
        crib.execute("again", {"amount": 500}),
        crib.execute("call_tools", batch),
        crib.proxy("/refunds?amount=500", "POST", toolkit="pay"),
        mine := crib.execute("refund", {"amount": 500}, user_id="u", agent="support"),
    ]
    assert {result.code for result in results} == {"approval_required"} and not upstream.seen
    with pytest.raises(UsageError, match="The toolkit pay does not let users approve their own calls"):
        approve(crib, mine, by="u")
    assert crib.proxy("/orders", toolkit="pay").successful


def test_each_author_s_approvers_must_agree_and_are_judged_by_todays_rule(pay, upstream):
    def refund():
        return workspace.crib().execute("refund", {"amount": 500}, user_id="u", agent="support")

    workspace = pay(require_approval=[BIG | {"approvers": ["finance-*"]}])
    workspace.agent(tools=["*"], require_approval=[{"writes": True}, BIG | {"approvers": ["lead"]}])
    crib, first = workspace.crib(), refund()
    assert "the approval of lead, and of finance-*" in first.error
    with pytest.raises(UsageError, match=r"needs the approval of lead, and of finance-\*"):
        approve(crib, first)
    assert approve(crib, first, "Finance-1").status == "pending" and refund().code == "approval_required"
    assert "--by" in workspace.run("approvals", "approve", first.data["approval_id"], status=2).stderr
    assert approve(crib, first, "lead").decided_by == "Finance-1, lead"
    pay(require_approval=[BIG | {"approvers": ["legal"]}])
    assert refund().data == first.data and not upstream.seen
    assert [approve(crib, first, by).status for by in ("legal", "lead")] == ["pending", "approved"]
    assert refund().successful and len(upstream.seen) == 1


def test_the_approver_sees_the_request_and_then_the_outcome(pay, upstream):
    upstream.on("POST /refunds", Answer({"error": "down"}, 503))
    workspace = pay(require_approval=BIG, secret="key")
    (crib := workspace.crib()).set_secret("key", "hush-hush-hush", "bearer")
    first = crib.execute("refund", {"amount": 500})
    [shown] = workspace.json("approvals", "list")
    assert shown["rules"] == ["calls of refund when amount > `100`"] and shown["agent"] is None
    [request] = shown["requests"]
    assert (request["url"], request["headers"]["Authorization"]) == (
        f"{upstream.url}/refunds?amount=500",
        "***",
    )
    approve(crib, first)
    ran = crib.execute("refund", {"amount": 500})
    [used] = crib.list_approvals("used")
    assert (used.outcome, used.log_id, used.arguments) == ("upstream_error", ran.log_id, '{"amount":500}')


def test_a_denial_carries_its_reason_to_the_model(pay):
    crib = (workspace := pay(require_approval="refund")).crib()
    id = crib.execute("refund").data["approval_id"]
    assert "at most 1,000" in workspace.run("approvals", "deny", id, "--reason", "x" * 1001, status=2).stderr
    workspace.run("approvals", "deny", id, "--reason", "Ask for the\nreceipt first.")
    denied = crib.execute("refund")
    assert denied.code == "forbidden" and "Ask for the receipt first." in denied.to_text()


def test_an_approval_survives_a_change_to_another_toolkit(pay):
    workspace = pay(require_approval="refund").tools(other={"api": "GET https://one.example/a"})
    (crib := workspace.crib()).sync()
    approve(crib, crib.execute("refund"))
    workspace.tools(other={"api": "GET https://one.example/b"})
    assert crib.sync().new_versions == ["workspace"] and crib.execute("refund").successful


def test_a_waiting_call_uses_up_no_rate_limit_and_a_new_limit_holds_at_once(pay, monkeypatch):
    def codes(*slugs):
        return [crib.execute(slug, agent="support").code for slug in slugs]

    workspace = pay().agent(tools=["*"], require_approval="refund", rate_limit="2/day")
    crib = workspace.crib()
    assert codes(*["refund"] * 5) == ["approval_required"] * 5
    assert codes(*["listOrders"] * 3) == [None, None, "rate_limited"]
    workspace.agent(tools=["*"], require_approval="refund", rate_limit="2/second")
    assert crib.reload() and codes("listOrders") == [None]
    monkeypatch.setattr("toolcrib.store.approvals.MOST_WAITING", 2)
    workspace.agent(tools=["*"], require_approval="refund")
    crib.reload()
    more = [crib.execute("refund", {"amount": amount}, agent="support").code for amount in (1, 2)]
    assert more == ["approval_required", "rate_limited"]


def test_the_webhook_is_signed_and_tells_of_decisions(pay, upstream):
    workspace = pay(require_approval="refund").write(
        {"toolcrib.yaml": {"approval_webhook": f"{upstream.url}/hook"}}
    )
    crib, secret = workspace.crib(), workspace.run("approvals", "webhook-secret").stdout.strip()
    one, two = (crib.execute("refund", {"amount": amount}, user_id="u") for amount in (4711, 4712))
    crib.execute("refund", {"amount": 4711}, user_id="u")
    approve(crib, one)
    crib.rotate_key()
    workspace.run("approvals", "deny", two.data["approval_id"], "--reason", "Too much.")
    told = [Webhook(secret).verify(seen.body, seen.headers) for seen in upstream.seen]
    assert [each["event"].removeprefix("approval.") for each in told] == [
        "waiting",
        "waiting",
        "approved",
        "denied",
    ]
    assert told[3]["approval"]["reason"] == "Too much." and "amount" not in json.dumps(told)
    assert len({seen.headers["webhook-id"] for seen in upstream.seen}) == 4

    renewed = workspace.run("approvals", "webhook-secret", "--renew").stdout.strip()
    upstream.on("POST /hook", Answer("", 500))
    assert crib.execute("refund").code == "approval_required"
    last = upstream.seen[-1]
    assert Webhook(renewed).verify(last.body, last.headers)
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(last.body, last.headers)


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        ({"require_approval": "refund"}, {"require_approval": {"tags": "money"}}, set()),
        ({"require_approval": "refund"}, {"require_approval": BIG}, {"widens"}),
        ({"require_approval": BIG}, {"require_approval": "refund"}, {"breaking"}),
        ({"require_approval": BIG | {"approvers": "a"}}, {"require_approval": BIG}, {"widens", "breaking"}),
        ({"require_approval": {"tags": "money"}}, {"require_approval": "addNote"}, {"widens", "breaking"}),
        ({"redact": "token"}, {}, {"widens"}),
        ({"log_payloads": False}, {}, {"widens"}),
        ({"tools": {"refund": {"bound": {"customer": "user_id"}}}}, {}, {"widens"}),
        ({"tools": {"refund": {"redact": "token"}}}, {"redact": "token"}, {"breaking"}),
    ],
)
def test_the_review_knows_the_rules_and_none_makes_a_version(pay, before, after, kinds):
    pay(**before).crib().sync()
    crib = pay(**after).crib()
    assert {change.kind for change in crib.review()} == kinds and crib.sync().new_versions == []
