import pytest

from support.depot import running_depot
from toolcrib import Toolcrib


@pytest.fixture(scope="session")
def remote_depot(tmp_path_factory):
    with running_depot(tmp_path_factory.mktemp("depot")) as server:
        yield server


@pytest.fixture
def depot(remote_depot):
    remote_depot.upstream.seen.clear()
    return remote_depot


@pytest.fixture(params=["local", "remote"])
def open_crib(request, depot):
    """Opens the depot's tools in this process, or through its server."""
    where = (
        {"workspace": depot.root}
        if request.param == "local"
        else {"url": depot.url, "api_key": depot.key(admin=True)}
    )
    opened = []

    def open_crib(**options):
        opened.append(Toolcrib(**where, **options))
        return opened[-1]

    yield open_crib
    for crib in opened:
        crib.close()
