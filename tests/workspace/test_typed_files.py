"""Files as people type them give what was meant, or a message that names the cause."""

import pytest

TOOL = """
tools:
  probe:
    toolkit: shop
    api: GET /images
"""


def test_a_bare_number_stays_as_typed_where_text_is_expected(shop, upstream):
    shop.write(
        {
            "tools/shop.yaml": f"toolkits: {{shop: {{base_url: '{upstream.url}', headers: {{X-Version: 2.10}}}}}}",
            "tools/probe.yaml": f"""{TOOL}
    parameters:
      - {{name: api, type: string, required: true, default: 1.10}}
      - {{name: release, type: string, enum: [1.9, 1.10]}}
      - {{name: kernel, type: string}}
      - {{name: zoom, type: number}}
      - {{name: team, type: string}}
    fixed: &set {{kernel: 5.10, zoom: 1.50}}
    args_fixture: {{release: 1.10}}
  other:
    toolkit: shop
    api: POST /images
    parameters: {{properties: {{release: {{type: string, enum: [1.9, 1.10]}}, kernel: {{type: number}}, zoom: {{}}}}}}
    fixed: *set
""",
            "agents/clerk/agent.yaml": "tools: [probe]\nfixed: {team: 7.0}",
        }
    )
    shop.run("test-tool", "probe", "--agent", "clerk")
    assert upstream.seen[0].query == {
        "api": "1.10",
        "release": "1.10",
        "kernel": "5.10",
        "zoom": "1.5",
        "team": "7.0",
    }
    assert upstream.seen[0].headers["x-version"] == "2.10"
    assert shop.crib().execute("other", {"release": "1.9"}).successful
    assert upstream.seen[1].json == {"release": "1.9", "kernel": 5.1, "zoom": 1.5}


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (
            f"{TOOL}    parameters: [who]\n    fixed:\n      who: “C-100”",
            ":7: tools.probe.fixed.who: typographic quotes",
        ),
        (f"{TOOL}    parameters: [{{name: who, enum: [‘a’]}}]", "typographic quotes"),
        (f"{TOOL}    parameters: [who]\n    fixed: {{who: $CUSTOMER}}", "only in `headers` and `env`"),
        (
            f"{TOOL}    parameters:\n      properties:\n        who:\n          $ref: #/$defs/Who",
            "Put it in quotes",
        ),
        ("toolkits: {a: {headers: {Authorization: Bearer $SHOP_TOKEN}}}", "write ${SHOP_TOKEN} with braces"),
        ("toolkits: {a: {headers: {X-Key: '%SHOP_KEY%'}}}", "write ${SHOP_KEY}"),
        ("toolkits: {a: {headers: {X-Key: '{{ key }}'}}}", "write ${key}"),
    ],
)
def test_a_likely_slip_is_warned_of(shop, text, warning):
    assert warning in shop.write({"tools/probe.yaml": text}).run("sync").stderr


def test_what_only_resembles_a_slip_is_not(shop):
    text = f"{TOOL}    description: “Open” or “due”\ntoolkits: {{a: {{headers: {{A: '${{B}} $5 a$b'}}}}}}"
    assert shop.write({"tools/probe.yaml": text}).run("sync").stderr == ""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "toolkits:\n  a:\n    base_url: “https://a.test”"),
        ("a.yaml", "tools:\n  a:\n    description: “Note: one”"),
        ("a.json", "{“tools”: {}}"),
    ],
)
def test_an_error_that_typographic_quotes_caused_names_them(workspace, name, text):
    assert "ypographic quotes" in workspace.write({f"tools/{name}": text}).run("sync", status=1).stderr


def test_settings_may_be_named_yml(shop):
    shop.write({"tools/probe.yaml": f"{TOOL}    parameters: [note]", "toolcrib.yml": "log_payload_bytes: 0"})
    shop.run("init")
    shop.run("call", "probe", "--args", '{"note": "hush"}')
    assert "hush" not in shop.run("logs", "--json").stdout and "toolcrib.yaml" not in shop.files()
    assert "toolcrib.yml: is not read" in shop.write({"toolcrib.yaml": "{}"}).run("sync").stderr


@pytest.mark.parametrize(
    ("name", "told"), [("toolcrib.yml", "none of its settings is used"), ("toolcrib.yaml.txt", "is not read")]
)
def test_settings_that_were_passed_over_before_stop_nothing(shop, name, told):
    assert f"{name}: {told}" in shop.write({name: "timeot: 3"}).run("sync").stderr
