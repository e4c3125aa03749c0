import pytest

from toolcrib.app.app import App


def stored(workspace, name, user=None):
    parts = App(workspace.root)._parts
    try:
        return parts.resolver.secrets.open(parts.resolver.secrets.get(name, user))
    finally:
        parts.database.close()


@pytest.mark.parametrize(
    "typed", ["A=hidden=1\n", "\ufeff# keys\r\n\r\nexport A = 'hidden=1'\r\n", '{"A": "hidden=1"}']
)
def test_pairs_read_the_same_however_they_were_saved(typed, workspace):
    assert (
        "hidden"
        not in workspace.run("secret", "set", "pairs", "--type", "key-value", stdin=typed.encode()).output
    )
    assert stored(workspace, "pairs").values == {"A": "hidden=1"}


def test_a_secret_from_setting_to_deleting(workspace):
    workspace.run(
        "secret",
        "set",
        "key",
        "--header",
        "X-Key",
        "--user",
        "ann",
        "--expires",
        "2020-01-01",
        stdin="hidden\r\n",
    )
    workspace.run("secret", "rotate-key")
    assert stored(workspace, "key", "ann").value == "hidden"
    assert "expired on 2020-01-01" in workspace.run("secret", "list").stderr
    workspace.run("secret", "delete", "key", "--user", "ann")
    assert workspace.json("secret", "list") == []


def test_an_account_from_connecting_to_revoking(shop):
    shop.run("connect", "shop", "--user", "ann", "--alias", "work", stdin="hidden\n")
    (account,) = shop.json("accounts", "list", "--user", "ann")
    for verb, status in (("disable", "INACTIVE"), ("enable", "ACTIVE"), ("revoke", "REVOKED")):
        shop.run("accounts", verb, account["id"])
        assert shop.run("accounts", "list").stdout.split()[-1] == status
