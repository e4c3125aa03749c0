import pytest

from support.upstream import serve
from support.workspace import Workspace


@pytest.fixture
def call(shop):
    """Runs a tool of the toolkit `shop` that has these keys."""

    def run(arguments=None, api="GET /thing", **keys):
        return (
            shop.tools(probe={"toolkit": "shop", "api": api, **keys}).crib().execute("probe", arguments or {})
        )

    return run


@pytest.fixture(scope="module")
def lasting(tmp_path_factory):
    """An API and a workspace for a property test, which keeps them for all of its examples."""
    with serve() as api, Workspace(tmp_path_factory.mktemp("workspace")) as workspace:
        workspace.write(
            {"toolcrib.yaml": "retries: 0", "tools/shop.json": {"toolkits": {"shop": {"base_url": api.url}}}}
        )
        yield api, workspace
