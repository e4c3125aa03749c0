import os

import pytest
from hypothesis import HealthCheck, settings

from support.gitea import gitea as start_gitea
from support.outside import program
from support.postgres import postgres as start_postgres
from support.upstream import serve

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("TOOLCRIB_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def upstream():
    with serve() as running:
        yield running


@pytest.fixture
def workspace(tmp_path):
    from support.workspace import Workspace

    with Workspace(tmp_path / "workspace") as made:
        yield made


@pytest.fixture
def shop(workspace, upstream):
    """A workspace with the toolkit `shop`, whose base URL is the upstream."""
    return workspace.write({"tools/shop.yaml": f"toolkits: {{shop: {{base_url: '{upstream.url}'}}}}"})


@pytest.fixture(scope="session")
def gitea():
    """One Gitea for many tests: each makes repositories and users of its own."""
    with start_gitea(program("gitea")) as running:
        yield running


@pytest.fixture(scope="session")
def postgres():
    with start_postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty store of each kind that several processes can share."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/store.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def database(database_url):
    from toolcrib.store.database import Database

    opened = Database(database_url)
    yield opened
    opened.close()
