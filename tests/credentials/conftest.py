import os
import time

import pytest

from toolcrib.core.addresses import origin_of
from toolcrib.core.call import BroughtCredential, Call
from toolcrib.core.http import Request
from toolcrib.core.principal import as_owner
from toolcrib.core.settings import Settings
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.access import Access
from toolcrib.credentials.kind import parse_value
from toolcrib.credentials.resolver import CredentialResolver
from toolcrib.credentials.vault import Vault
from toolcrib.net.client import HttpClient
from toolcrib.store.database import Database


def call_of(user_id=None, agent=None, custom_auth_params=None, custom_connection_data=None, **more):
    brought = BroughtCredential.of(custom_auth_params, custom_connection_data)
    return Call(principal=as_owner("library", user_id, agent), slug="tool", brought=brought, **more)


class Server(CredentialResolver):
    """What one process holds."""

    @property
    def vault(self):
        return self.secrets.vault

    def set(self, name, kind, *, owner=None, expires=None, allow_private=True, **fields):
        value = parse_value(kind, fields)
        return self.secrets.set(name, value, owner=owner, expires=expires, allow_private=allow_private)

    def toolkit(self, url, **fields):
        origins = (origin_of(url),)
        return Toolkit(
            **{"slug": "shop", "base_url": url, "origins": origins, "private_origins": origins, **fields}
        )

    async def send(self, toolkit, request=None, **call):
        self.access = access = await Access.open(self, toolkit, call_of(**call))
        return await access.send(
            request or Request("GET", f"{toolkit.base_url}/a"), deadline=time.monotonic() + 20
        )


@pytest.fixture
async def start(tmp_path):
    """Start any number of servers on one store and one key."""
    started = []

    def one(url=f"sqlite:///{tmp_path}/store.db"):
        database = Database(url)
        started.append(Server(database, Vault(database, tmp_path / "secret.key"), HttpClient(Settings)))
        return started[-1]

    yield one
    for server in started:
        await server.close()
        await server.http.close()
        server.secrets.database.close()


@pytest.fixture
def server(start):
    return start()


@pytest.fixture
def no_aws_outside(monkeypatch, tmp_path):
    """AWS's credential chain finds only this file, and never asks a metadata service."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "BOTO_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "no-config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(file := tmp_path / "aws-credentials"))
    return file
