"""Finding a new account's values for the variables that nobody types."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from toolcrib.core.account_values import Values, account_values, account_variables, all_values
from toolcrib.core.addresses import head_of
from toolcrib.core.call import Call
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError
from toolcrib.core.http import Request
from toolcrib.core.media import JSON
from toolcrib.core.principal import as_owner
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.variables import VARIABLE, VariableError, with_values
from toolcrib.credentials.access import Access
from toolcrib.credentials.credential import Credential
from toolcrib.credentials.grants import GRANT_SECONDS
from toolcrib.shaping.mapping import Mapping as Expression

if TYPE_CHECKING:
    from toolcrib.credentials.resolver import CredentialResolver


def _taken(toolkit: Toolkit, name: str, value: Any, where: str, credential: Credential) -> Values:
    if value in (None, "") and not toolkit.variables[name].default:
        raise VariableError(name, f"has no value, because {where} does not contain one")
    if credential.masker.data(value) != value:  # variables are shown, and are not encrypted
        raise VariableError(name, "cannot contain a token or a key")
    return account_values(toolkit, {name: value})


def _search(name: str, path: str, reply: Any) -> Any:
    try:
        return Expression(path).apply(reply)
    except CallError as error:
        raise VariableError(name, f"cannot be read from the reply. {str(error).rstrip('.')}") from None


def values_in_grant(
    toolkit: Toolkit, reply: Json, callback: Mapping[str, str], credential: Credential
) -> Values:
    found: Values = {}
    for name, variable in account_variables(toolkit).items():
        if variable.from_token:
            value, where = (
                _search(name, variable.from_token, reply),
                f"the token reply at {variable.from_token}",
            )
            found |= _taken(toolkit, name, value, where, credential)
        elif variable.from_callback:
            where = f"the callback's parameter {variable.from_callback}"
            found |= _taken(toolkit, name, callback.get(variable.from_callback), where, credential)
    return found


def needs_lookup(toolkit: Toolkit, values: Mapping[str, str]) -> list[str]:
    return [name for name, each in toolkit.variables.items() if each.from_request and name not in values]


def _request(toolkit: Toolkit, line: str, known: Mapping[str, str]) -> Request:
    """A path lies under the base URL or, where that holds a variable which is still unknown, under its origin."""
    method, _, url = line.partition(" ")
    if url.startswith("/"):
        base = toolkit.base_url or ""
        url = (base if set(VARIABLE.findall(base)) <= known.keys() else head_of(base)) + url
    return Request(method, url, {"Accept": JSON})


async def looked_up(
    resolver: "CredentialResolver", toolkit: Toolkit, credential: Credential, values: Values
) -> Values:
    """The values, with those of `from_request` added. Raises a UsageError that names the variable."""
    call, replies = Call(principal=as_owner(), slug=""), dict[str, Any]()
    for name in needs_lookup(toolkit, values):
        variable, known = toolkit.variables[name], all_values(toolkit, values)
        line = variable.from_request or ""
        try:
            if line not in replies:
                further = await resolver.further(toolkit, call)
                own = replace(credential, variables=values)
                access = Access(resolver, toolkit, call, own.beside(further))
                deadline = time.monotonic() + GRANT_SECONDS
                reply = await access.send(
                    _request(toolkit, line, known), deadline=deadline, max_bytes=1 << 20, renews=False
                )
                if not reply.ok:
                    raise VariableError(name, f"has no value, because {line} answered {reply.status}")
                replies[line] = parse_json(reply.body)
        except CallError as error:
            raise VariableError(
                name, f"has no value, because {line} failed: {str(error).rstrip('.')}"
            ) from None
        except ValueError:
            raise VariableError(name, f"has no value, because the reply to {line} is not JSON") from None
        path = with_values(
            variable.path or "", {key: text.replace("'", "\\'") for key, text in known.items()}
        )
        where = f"the reply to {line} at {path}"
        values = values | _taken(toolkit, name, _search(name, path, replies[line]), where, credential)
    return values
