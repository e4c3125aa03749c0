"""One set of files for staging and production. An environment changes where requests go and what they carry."""

import re
from collections.abc import Collection, Iterator, Mapping
from urllib.parse import urlsplit

from toolcrib.core.addresses import head_of, origins_of
from toolcrib.core.errors import DefinitionError, Problem, UsageError, did_you_mean
from toolcrib.core.patches import merged
from toolcrib.core.tool import Json, servers_of
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.variables import (
    VARIABLE,
    Variable,
    VariableError,
    check_host,
    checked_values,
    with_values,
)
from toolcrib.sources.base import settings_keys
from toolcrib.workspace.as_typed import read_as_typed
from toolcrib.workspace.credential_keys import variables_in
from toolcrib.workspace.folder import SETTINGS_FILE
from toolcrib.workspace.formats import Environments, ToolkitKeys
from toolcrib.workspace.locations import FileLocation, checked
from toolcrib.workspace.servers import lookup_urls

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
_MAY_DIFFER = (
    "base_url",
    "origins",
    "allow_private",
    "secret",
    "oauth",
    "headers",
    "variables",
    "oauth_options",
    "certificate",
    "extra_secrets",
)
_VALUE = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9_.-]*")

Overrides = dict[str, Json]  # by toolkit


def read_environments(location: FileLocation) -> dict[str, Overrides]:
    """From the text of the settings, so that a header's bare `1.10` stays as it was typed."""
    document = read_as_typed(location.text or b"", location.file, Environments)[0]
    found = checked(Environments, {"environments": document["environments"]}, location).model_dump(
        exclude_unset=True
    )
    allowed = (*_MAY_DIFFER, *settings_keys())
    for name, environment in found["environments"].items():
        if not NAME.fullmatch(name):
            raise location.error(
                f"{name!r} is not a valid environment name. Use up to 40 letters, digits, _ and -.",
                "environments",
                name,
            )
        for slug, keys in environment.get("toolkits", {}).items():
            for key in (key for key in keys if key not in allowed):
                message = (
                    f"{key} must be the same in every environment. "
                    f"Only these keys may differ: {', '.join(map(str, allowed))}."
                )
                raise location.error(message, "environments", name, "toolkits", slug, key)
    return {
        name: {slug.lower(): keys for slug, keys in each.get("toolkits", {}).items()}
        for name, each in found["environments"].items()
    }


def overrides_of(name: str | None, environments: Mapping[str, Overrides]) -> Overrides:
    if name and name not in environments:
        advice = did_you_mean(name, environments) or f" Define it under `environments` in {SETTINGS_FILE}."
        raise UsageError(f"There is no environment {name[:80]!r}.{advice}")
    return environments[name] if name else {}


def unknown_toolkits(
    environments: Mapping[str, Overrides], known: Collection[str], location: FileLocation
) -> Iterator[Problem]:
    """A misspelt one would leave staging pointed at production."""
    for name, overrides in environments.items():
        for slug in (slug for slug in overrides if slug not in known):
            yield location.problem(
                f"{name}: there is no toolkit {slug!r}.{did_you_mean(slug, known)}",
                "environments",
                name,
                "toolkits",
                slug,
            )


def overridden(keys: Json, override: Json, plain: Toolkit | None = None) -> Json:
    """`plain` is the toolkit with no environment. Where it is moved from, it can no longer reach."""
    if unknown := sorted(override.get("variables", {}).keys() - keys.get("variables", {}).keys()):
        raise DefinitionError(
            f"variables: an environment sets {unknown[0]}, which the toolkit does not declare."
        )
    if plain and override.get("base_url") and "origins" in keys:
        left = origins_of(servers_of(plain.tools))
        keys = keys | {"origins": [url for url in keys["origins"] if not set(origins_of([url])) & set(left)]}
    combined: Json = merged(keys, override)
    return combined


def with_variables(keys: Json) -> Json:
    """Each `{name}` that has one value for all is filled in. In a header, braces around another word stay."""
    # Without `variables`, braces in a path stay as they are.
    urls = (keys.get("base_url") or "", *keys.get("origins", ()))
    if not (variables := variables_in(keys)) and not any("{" in urlsplit(url).netloc for url in urls):
        return keys
    values = {name: each.value for name, each in variables.items() if each.value is not None}

    def in_url(found: re.Match[str]) -> str:
        if found[1] in variables and found[1] not in values:
            return found[0]
        if not _VALUE.fullmatch(value := values.get(found[1], "")):
            raise DefinitionError(
                f"variables: {found[1]} needs a value of letters, digits, _, . and -, as it is part of a URL."
            )
        return value

    def filled_in(url: str) -> str:
        head = head_of(url)
        if (whole := VARIABLE.fullmatch(head.partition("://")[2])) and "://" in values.get(whole[1], ""):
            url = values[whole[1]].rstrip("/") + url[len(head) :]
        return VARIABLE.sub(in_url, url)

    filled = {
        "base_url": keys.get("base_url") and filled_in(keys["base_url"]),
        "origins": [filled_in(url) for url in keys.get("origins", ())],
        "headers": {name: with_values(text, values) for name, text in keys.get("headers", {}).items()},
    }
    checked(ToolkitKeys, filled, FileLocation(""))
    keys = keys | {key: value for key, value in filled.items() if key in keys}
    _check_account_variables(keys, {name: each for name, each in variables.items() if name not in values})
    return keys


def _check_account_variables(keys: Json, variables: dict[str, Variable]) -> None:
    urls = [keys.get("base_url") or "", *keys.get("origins", ()), *lookup_urls(keys)]
    options = [
        url for name, url in (keys.get("oauth_options") or {}).items() if name.endswith("_url") and url
    ]
    has_accounts = any(map(keys.get, ("secret", "per_user", "oauth", "mcp")))
    try:
        for url in (*urls, *(url for url in options if variables.keys() & VARIABLE.findall(head_of(url)))):
            check_host(url, variables)
        checked_values({name: each.default for name, each in variables.items()}, variables, urls)
        for name in (name for name, each in variables.items() if not (has_accounts or each.default)):
            raise VariableError(
                name, "differs by account, so the toolkit needs `per_user`, `secret` or `oauth`"
            )
    except VariableError as error:
        raise DefinitionError(f"variables: {error}") from None
