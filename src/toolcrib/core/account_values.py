"""The values of a toolkit's variables for one account, and where they let its calls go. Pure."""

import re
from collections.abc import Mapping
from typing import Any

from toolcrib.core.addresses import AddressRule
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.variables import (
    VARIABLE,
    Variable,
    allowed_by,
    checked_values,
    filled_origin,
    matching,
)

Values = dict[str, str]


def account_variables(toolkit: Toolkit) -> dict[str, Variable]:
    return {name: variable for name, variable in toolkit.variables.items() if variable.value is None}


def typed_variables(toolkit: Toolkit, *, by_oauth: bool) -> dict[str, Variable]:
    """Those that a person is asked for. With a key, there is no token reply or callback to take one from."""
    return {
        name: variable
        for name, variable in account_variables(toolkit).items()
        if not (variable.from_request or (by_oauth and (variable.from_token or variable.from_callback)))
    }


def untyped(toolkit: Toolkit, values: Mapping[str, str], *, by_oauth: bool) -> list[str]:
    """Those of them that still need a value."""
    known = all_values(toolkit, values)
    return [name for name in typed_variables(toolkit, by_oauth=by_oauth) if name not in known]


def all_values(toolkit: Toolkit, own: Mapping[str, str]) -> Values:
    found = {name: each.value or own.get(name) or each.default for name, each in toolkit.variables.items()}
    return {name: value for name, value in found.items() if value}


def account_values(toolkit: Toolkit, given: Mapping[str, object]) -> Values:
    """What was given for an account, checked. Raises a UsageError that names the variable."""
    options = (url for name, url in toolkit.oauth_options.items() if name.endswith("_url"))
    return checked_values(given, toolkit.variables, [toolkit.base_url or "", *toolkit.origins, *options])


def composio_fields(toolkit: Toolkit, val: Mapping[str, Any]) -> dict[str, str]:
    """For each field of Composio's `val` that fills a variable, that variable's name."""

    def plain(name: str) -> str:
        return re.sub(r"[\W_]", "", name).lower()

    names = {plain(name): name for name in account_variables(toolkit)}
    in_hosts = {name for origin in toolkit.origins for name in VARIABLE.findall(origin)}
    if len(in_hosts) == 1:
        names.setdefault("subdomain", *in_hosts)
    return {field: names[plain(field)] for field in val if plain(field) in names}


def account_reach(toolkit: Toolkit, values: Mapping[str, str]) -> AddressRule:
    """The toolkit's origins for an account with these values. Raises VariableError."""
    origins, private = [], []
    for written in toolkit.origins:
        if not set(names := VARIABLE.findall(written)) <= values.keys():
            continue
        origins.append(origin := filled_origin(written, toolkit.variables, values) if names else written)
        grants = (written, *matching(allowed_by(written, toolkit.variables), origin))
        if any(grant in toolkit.private_origins for grant in grants):
            private.append(origin)
    return AddressRule(tuple(origins), tuple(private))
