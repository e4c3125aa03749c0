import pytest

from support.portal import first_admin, unique
from support.server import running_server, write_files
from support.upstream import serve

TOOLS = """
toolkits:
  open: {base_url: "URL"}
  notes: {name: Notes, base_url: "URL", per_user: true}
tools:
  ping: {toolkit: open, description: Say that it is there., api: GET /ping}
  myNotes: {toolkit: notes, description: List my notes., api: GET /notes}
"""
AGENTS = {
    "agents/desk/agent.yaml": "{tools: [ping, myNotes], users: ['*']}",
    "agents/other/agent.yaml": "{tools: [ping], users: ['*']}",
    "agents/keyed/agent.yaml": "{tools: [ping]}",
}


@pytest.fixture(scope="session")
def api():
    with serve() as running:
        yield running


@pytest.fixture(scope="session")
def server(tmp_path_factory, api):
    files = AGENTS | {"tools/tools.yaml": TOOLS.replace("URL", api.url)}
    with running_server(write_files(tmp_path_factory.mktemp("signin"), files)) as running:
        yield running


@pytest.fixture(scope="session")
def admin(server):
    return first_admin(server)


@pytest.fixture
def ann(admin):
    return admin.invite(unique("ann"))


@pytest.fixture(scope="session")
def stranger(admin):
    """A member, but not the one that anything was meant for."""
    return admin.invite("stranger")
