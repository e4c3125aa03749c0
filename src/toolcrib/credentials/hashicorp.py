"""`--from vault:MOUNT/PATH#KEY`: HashiCorp Vault's or OpenBao's key/value store, version 1 or 2."""

import dataclasses
import os
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec

from toolcrib.core.addresses import AddressRule, origin_of
from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.http import Reply, Request
from toolcrib.core.masking import Masker
from toolcrib.core.tool import Json
from toolcrib.credentials.backends import SecretBackend, field_of
from toolcrib.credentials.grants import at_path, fields_in
from toolcrib.net.blocking import wait_for
from toolcrib.net.client import HttpClient

READ_SECONDS = 8


def _setting(name: str) -> str:
    return os.environ.get(f"VAULT_{name}", "").strip()


class _DeniedError(UsageError):
    pass


class _Conversation:
    """The requests of one read."""

    def __init__(self, http: HttpClient) -> None:
        if not (address := _setting("ADDR").rstrip("/")):
            raise UsageError(
                "Vault cannot be reached, because the environment variable VAULT_ADDR is not set."
            )
        try:
            self._origins = (origin_of(address),)
        except ValueError as error:
            raise UsageError(f"VAULT_ADDR cannot be used: {error}.") from None
        self._http, self._address, self._deadline = http, address, time.monotonic() + READ_SECONDS
        self.token = ""

    async def ask(self, path: str, body: Json | None = None) -> Json | None:
        """None where there is nothing at that path."""
        named = {"X-Vault-Token": self.token, "X-Vault-Namespace": _setting("NAMESPACE")}
        request = Request(
            "GET" if body is None else "POST",
            f"{self._address}/v1/{quote(path)}",
            {name: value for name, value in named.items() if value},
            None if body is None else msgspec.json.encode(body),
        )
        rule = AddressRule(self._origins, self._origins)  # the owner typed it
        try:
            reply = await self._http.send(
                request, rule, deadline=self._deadline, repeatable=True, max_bytes=1 << 20
            )
        except CallError as error:
            raise UsageError(f"Vault did not answer: {error}") from None
        if reply.ok or reply.status == 404:
            return fields_in(reply) if reply.ok else None
        raise self._refusal(reply, path, Masker([self.token, *map(str, (body or {}).values())]))

    def _refusal(self, reply: Reply, path: str, masker: Masker) -> UsageError:
        said = masker.text(" ".join(str(at_path(fields_in(reply), "errors.0") or "").split()))[:200]
        if "sealed" in said:
            return UsageError(
                f"Vault at {self._origins[0]} is sealed. Calls will work again once it is unsealed."
            )
        if reply.status == 403:
            return _DeniedError(
                f"Vault denies access to {path}. "
                "Check that its token is valid and has permission to read that path."
            )
        return UsageError(f"Vault answered {reply.status} for {path} ({said or 'no reason given'}).")

    async def read(self, path: str) -> Json:
        # This is how Vault's own command learns a mount's version. Any token that may read the path may ask.
        mount = at_path(await self.ask(f"sys/internal/ui/mounts/{path}"), "data") or {}
        if is_versioned := at_path(mount, "options.version") == "2":
            path = f"{mount['path']}data/{path.removeprefix(mount['path'])}"
        fields = at_path(await self.ask(path), "data.data" if is_versioned else "data")
        if not isinstance(fields, dict):
            raise UsageError(f"Vault has no secret at {path}. Write the path as `vault kv get` takes it.")
        return fields


class HashiCorpVault(SecretBackend):
    is_remote = True
    _approle_token = ""

    def read(self, path: str) -> str:
        path, _, key = path.partition("#")
        if "/" not in (path := path.strip("/")) or ".." in path.split("/"):
            raise UsageError("Name a secret in Vault as vault:MOUNT/PATH#KEY.")
        like = self.http
        if authority := _setting("CACERT"):
            like = HttpClient(lambda: dataclasses.replace(self.http.settings(), ca_bundle=authority))
        return field_of(
            wait_for(lambda http: self._read(_Conversation(http), path), like), key, f"Vault's {path}"
        )

    async def _read(self, vault: _Conversation, path: str) -> Json:
        if not _setting("ROLE_ID"):
            vault.token = _setting("TOKEN") or _saved_token()
            return await vault.read(path)
        vault.token = self._approle_token
        with suppress(_DeniedError):  # it has run out
            if vault.token:
                return await vault.read(path)
        vault.token, role = "", {"role_id": _setting("ROLE_ID"), "secret_id": _setting("SECRET_ID")}
        login = await vault.ask(f"auth/{_setting('APPROLE_PATH') or 'approle'}/login", role)
        vault.token = self._approle_token = str(at_path(login, "auth.client_token") or "")
        return await vault.read(path)


def _saved_token() -> str:
    """Where `vault login` and Vault Agent leave one."""
    try:
        return Path(_setting("TOKEN_FILE") or "~/.vault-token").expanduser().read_text("ascii").strip()
    except (OSError, ValueError, RuntimeError):
        raise UsageError(
            "Vault needs a login. Set VAULT_TOKEN, or VAULT_TOKEN_FILE, or VAULT_ROLE_ID and VAULT_SECRET_ID."
        ) from None
