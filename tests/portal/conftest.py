import pytest

from support.portal import first_admin, unique
from support.server import running_server, write_files

FILES = {
    "tools/filed/filed.yaml": """
toolkits:
  filed: {name: Filed, base_url: "https://filed.example"}
  own: {base_url: "https://own.example", per_user: true}
  vaulted: {base_url: "https://vaulted.example", secret: vaulted}
tools:
  filedList: {toolkit: filed, description: List things., api: GET /things}
  ownList: {toolkit: own, description: List my things., api: GET /things}
  vaultedList: {toolkit: vaulted, description: List guarded things., api: GET /things}
""",
    "agents/clerk/agent.yaml": "tools: [filedList]",
}


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for many tests: each makes toolkits and people of its own."""
    with running_server(write_files(tmp_path_factory.mktemp("portal"), FILES)) as running:
        yield running


@pytest.fixture(scope="session")
def admin(server):
    return first_admin(server)


@pytest.fixture(scope="session")
def colleague(admin):
    return admin.invite("colleague")


@pytest.fixture
def member(admin):
    return admin.invite(unique("member"))
