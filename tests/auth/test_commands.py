import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from toolcrib.cli.secrets import accounts, connect, secret

pytestmark = pytest.mark.anyio


@pytest.fixture
def run(server):
    place = SimpleNamespace(
        keeper=server, toolkit=lambda *_: server.toolkit("http://127.0.0.1", per_user=True)
    )

    def invoke(command, words, typed=None):
        result = CliRunner().invoke(command, words.split(), input=typed, obj=place, catch_exceptions=False)
        assert result.exit_code == 0 and "hidden" not in result.output
        return result

    return invoke


@pytest.mark.parametrize(
    "typed",
    ["A=hidden=1\n", "\ufeff# keys\r\n\r\nexport A = 'hidden=1'\r\n", '{"A": "hidden=1"}'],
)
async def test_pairs_read_the_same_however_they_were_saved(typed, run, server):
    run(secret, "set pairs --type key-value", typed.encode())
    assert server.secrets.open(server.secrets.get("pairs")).values == {"A": "hidden=1"}


async def test_a_secret_from_setting_to_deleting(run, server):
    run(secret, "set key --header X-Key --user ann --expires 2020-01-01", "hidden\r\n")
    run(secret, "rotate-key")
    assert server.secrets.open(server.secrets.get("key", "ann")).value == "hidden"
    assert "expired on 2020-01-01" in run(secret, "list").stderr
    run(secret, "delete key --user ann")
    assert json.loads(run(secret, "list --json").stdout) == []


async def test_an_account_from_connecting_to_revoking(run):
    run(connect, "shop --user ann --alias work", "hidden\n")
    (account,) = json.loads(run(accounts, "list --user ann --json").stdout)
    for verb, status in (("disable", "INACTIVE"), ("enable", "ACTIVE"), ("revoke", "REVOKED")):
        run(accounts, f"{verb} {account['id']}")
        assert run(accounts, "list").stdout.split()[-1] == status
