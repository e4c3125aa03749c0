import pytest

from support.portal import first_admin, unique
from support.server import running_server
from support.upstream import serve


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """One server for many tests: each makes toolkits and people of its own."""
    with running_server(tmp_path_factory.mktemp("policy")) as running:
        yield running


@pytest.fixture(scope="package")
def admin(server):
    return first_admin(server)


@pytest.fixture(scope="package")
def rest(server):
    return server.rest(admin=True)


@pytest.fixture
def member(admin):
    return admin.invite(unique("member"))


@pytest.fixture
def other():
    """A second API, on another origin."""
    with serve() as running:
        yield running
