import pytest

from support.depot import running_depot


@pytest.fixture(scope="session")
def shared_depot(tmp_path_factory):
    with running_depot(tmp_path_factory.mktemp("depot")) as server:
        yield server
        assert "Traceback" not in server.output, server.output


@pytest.fixture
def depot(shared_depot):
    shared_depot.upstream.seen.clear()
    return shared_depot


@pytest.fixture
def rest(depot):
    return depot.rest()
