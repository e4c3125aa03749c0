import pytest


@pytest.fixture(params=["sqlite", "postgresql"])
def store_env(request):
    """The environment that puts a command or a server on each kind of store."""
    return {} if request.param == "sqlite" else request.getfixturevalue("postgres").new_environment()
