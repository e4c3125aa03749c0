"""Values that AWS keeps: a secret in Secrets Manager, and the keys that its standard credential chain finds."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import msgspec

from toolcrib.core.addresses import origin_of
from toolcrib.core.errors import CallError, UsageError
from toolcrib.credentials.backends import SecretBackend, field_of
from toolcrib.net.proxies import proxy_for

KEY_ID, SECRET_KEY, SESSION_TOKEN = "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"
WAIT_SECONDS = 4


def need_botocore() -> None:
    if find_spec("botocore") is None:
        raise UsageError("AWS needs an extra: pip install 'toolcrib[aws]'")


@contextmanager
def _session(doing: str, profile: str | None = None) -> Iterator[Any]:
    """A new one each time, so that changed files and variables are followed."""
    need_botocore()
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.session import Session

    try:
        yield Session(profile=profile)
    except (BotoCoreError, ClientError, CallError) as error:
        raise UsageError(f"{doing} failed: {str(error).rstrip('.')}.") from None


class SecretsManager(SecretBackend):
    """`aws:SECRET_ID#KEY`, with a name or an ARN."""

    is_remote = True

    def _client(self, session: Any, id: str) -> Any:
        from botocore.config import Config

        region = (
            id.split(":")[3] if id.startswith("arn:") and id.count(":") > 5 else os.environ.get("AWS_REGION")
        )

        def client(proxies: dict[str, str] | None) -> Any:
            limits = {
                "connect_timeout": WAIT_SECONDS,
                "read_timeout": WAIT_SECONDS,
                "retries": {"max_attempts": 1},
            }
            return session.create_client("secretsmanager", region, config=Config(proxies=proxies, **limits))

        direct = client(None)
        proxy = proxy_for(self.http.settings(), origin_of(direct.meta.endpoint_url))
        return client({"http": proxy, "https": proxy}) if proxy else direct

    def read(self, path: str) -> str:
        id, _, key = path.partition("#")
        with _session(f"Reading {id} from AWS Secrets Manager") as session:
            found = self._client(session, id).get_secret_value(SecretId=id)
        text: str = found.get("SecretString") or found.get("SecretBinary", b"").decode(errors="replace")
        try:
            return (
                field_of(msgspec.json.decode(text, type=dict[str, Any]), key, f"AWS's {id}") if key else text
            )
        except msgspec.DecodeError:
            raise UsageError(f"The AWS secret {id} is not a JSON object, so it has no key {key!r}.") from None


class CredentialChain(SecretBackend):
    """`aws-chain`, or `aws-chain:PROFILE`: the keys that the AWS command would use on this machine."""

    is_remote = True

    def read(self, path: str) -> str:
        with _session("Finding AWS credentials", path or None) as session:
            if (found := session.get_credentials()) is None:
                raise UsageError(
                    "No AWS credentials were found in environment variables, a profile or a role."
                )
            keys = found.get_frozen_credentials()
        pairs = {KEY_ID: keys.access_key, SECRET_KEY: keys.secret_key, SESSION_TOKEN: keys.token}
        return msgspec.json.encode({name: value for name, value in pairs.items() if value}).decode()
