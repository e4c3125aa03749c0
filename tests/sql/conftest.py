import pytest

from support.databases import PASSWORD, Shop
from support.databases import mariadb as start_mariadb


@pytest.fixture(scope="session")
def mariadb():
    with start_mariadb() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql", "mysql"])
def db(request, workspace):
    server = {"postgresql": "postgres", "mysql": "mariadb"}.get(request.param)
    return Shop(request.param, server and request.getfixturevalue(server), workspace.root)


@pytest.fixture
def sales(workspace, db):
    """Writes the toolkit `sales` with these tools and settings, and opens the workspace."""

    def write(tools=None, toolkit=None, **settings):
        keys = {"database": {"url": db.url, "explore": True, **settings}}
        keys |= {} if db.kind == "sqlite" else {"secret": "login"}
        written = {
            slug: {"toolkit": "sales", "description": slug, **each} for slug, each in (tools or {}).items()
        }
        workspace.write(
            {"tools/sales.json": {"toolkits": {"sales": keys | (toolkit or {})}, "tools": written}}
        )
        crib = workspace.crib()
        crib.set_secret("login", PASSWORD, type="basic", username=db.user)
        return crib

    return write
