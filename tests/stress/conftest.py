import pytest

SECRET_KEY = "a-key-that-all-the-servers-share"


@pytest.fixture
def store_env(database_url):
    """The environment that puts a command or a server on each kind of store."""
    if database_url.startswith("sqlite"):
        return {}
    return {"TOOLCRIB_DATABASE_URL": database_url, "TOOLCRIB_SECRET_KEY": SECRET_KEY}


@pytest.fixture(scope="session")
def env_for():
    return lambda postgres: {
        "TOOLCRIB_DATABASE_URL": postgres.new_database(),
        "TOOLCRIB_SECRET_KEY": SECRET_KEY,
    }
