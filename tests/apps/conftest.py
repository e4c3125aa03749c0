import pytest

from support.apps.rig import running


@pytest.fixture(scope="session")
def rig(tmp_path_factory):
    with running(tmp_path_factory.mktemp("apps")) as made:
        yield made
