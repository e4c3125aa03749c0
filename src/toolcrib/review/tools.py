"""What changed in a toolkit, and in each of its tools."""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from toolcrib.core.account_values import account_variables
from toolcrib.core.addresses import origins_of
from toolcrib.core.http import CREDENTIAL_NAME
from toolcrib.core.tool import BUILTIN_TOOLKIT, CODE_KEYS, Tool, servers_of
from toolcrib.core.toolkit import OWN_SCHEME, Toolkit
from toolcrib.review.change import Finding, fixed_changes, grants, listed
from toolcrib.review.schemas import schema_changes

# A change of any other field, also of one that is added later, is reported as safe.
_COMPARED_APART = {
    *("slug", "version", "source", "extends", "withdrawn_hints"),
    *("input_parameters", "output_schema", "deferred_output"),
    *("api", "mcp", "kind", "spec", "function", *CODE_KEYS, "fixed", "secrets", "read_only", "destructive"),
    *("bound", "redact", "log_payloads"),
}


def toolkit_changes(old: Toolkit, new: Toolkit) -> Iterator[Finding]:
    """For one that is new, `old` is an empty toolkit."""
    if old.base_url and new.base_url and old.base_url != new.base_url:
        yield "widens", f"base URL moved from {old.base_url} to {new.base_url}"
    else:
        yield from grants("base URL", filter(None, [old.base_url]), filter(None, [new.base_url]))
    bases = origins_of([old.base_url, new.base_url]) if old.base_url != new.base_url else ()
    for kind, message in grants("origin", set(old.origins) - set(bases), set(new.origins) - set(bases)):
        yield kind if kind == "widens" else "safe", message  # a tool that needed it shows up by itself
    if private := sorted((set(new.private_origins) - set(old.private_origins)) & set(old.origins)):
        yield "widens", f"{listed(private)} may now be a private address"
    if keys := _changed_options(old, new):
        yield "widens", f"its settings changed: {listed(keys)}"
    elif (old.mcp, old.settings) != (new.mcp, new.settings):
        is_gone = not (new.mcp or new.settings)
        yield (
            ("safe", "its server was removed")
            if is_gone
            else (
                "widens",
                "runs a different command" if new.runs_code(Tool(slug="")) else "uses a different server",
            )
        )
    yield from _credential_changes(old, new)
    if old.tools and (old.name, old.description, old.logo) != (new.name, new.description, new.logo):
        yield "safe", "name, description or logo changed"


def _changed_keys(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))


def _changed_options(old: Toolkit, new: Toolkit) -> list[str]:
    """Of a source whose `url` is the same, such as a database's `tables`."""
    was, now = old.settings, new.settings
    if isinstance(was, dict) and isinstance(now, dict) and "url" in was and was["url"] == now.get("url"):
        return _changed_keys(was, now)
    return []


def _variable_changes(old: Toolkit, new: Toolkit) -> Iterator[Finding]:
    """One with the same value for all shows in the URL or header that it fills."""
    before, after = account_variables(old), account_variables(new)
    for name in _changed_keys(before, after):
        was, now = before.get(name), after.get(name)
        if now and not was and not now.default and old.tools:
            yield "breaking", f"accounts need the variable {name}, so their users must connect again"
        else:
            yield "safe", f"variable {name} {'changed' if was and now else 'added' if now else 'removed'}"
        yield from grants(f"origin for {name}", was.allow if was else (), now.allow if now else ())


def _credential_changes(old: Toolkit, new: Toolkit) -> Iterator[Finding]:
    for noun, was, now in (("secret", old.secret, new.secret), ("OAuth app", old.oauth, new.oauth)):
        if now and (was, old.secret_owner) != (now, new.secret_owner):
            yield "widens", f"uses the {noun} {now}" + f" instead of {was}" * bool(was)
        elif was and not now:
            yield "breaking", f"no longer uses the {noun} {was}"
    yield from grants("further secret", old.further_secrets, new.further_secrets)
    if changed := _changed_keys(old.oauth_options, new.oauth_options):
        yield "widens", f"OAuth options changed: {listed(changed)}"
    if asked := new.oauth_options and old.tools and [each for each in new.scopes if each not in old.scopes]:
        yield "widens", f"connecting now asks for the scopes {listed(asked)}"
    if old.tools and old.connect_check != new.connect_check:
        yield "safe", "the request that checks a new credential changed"
    if old.tools and old.security_schemes.get(OWN_SCHEME) != new.security_schemes.get(OWN_SCHEME):
        yield "safe", "`api_key` changed, for accounts that connect from now on"
    yield from _variable_changes(old, new)
    if old.per_user and not new.per_user:
        yield "widens", "no longer uses each user's own account"
    elif new.per_user and not old.per_user and old.tools:
        yield "breaking", "now needs each user's own account"
    for name in sorted(old.headers.keys() | new.headers.keys()):
        if (value := new.headers.get(name)) != old.headers.get(name):
            is_credential = "${" in (value or "") or (value and CREDENTIAL_NAME.search(name))
            verb = "removed" if value is None else "changed" if name in old.headers else "added"
            yield "widens" if is_credential else "safe", f"header {name} {verb}"


def _code(tool: Tool, toolkit: Toolkit) -> object:
    """Its own files, and every helper, since any of them may be imported."""
    own = {reference.rpartition(":")[0] for reference in tool.code}
    files = toolkit.files.items()
    return tool.code, {
        path: digest for path, digest in files if path in own or re.search(r"(^|/)_.*\.py$", path)
    }


def _requests(tool: Tool, toolkit: Toolkit) -> object:
    """Apart from the base URL, whose move is the toolkit's change."""
    api = {
        name: replace(each, server=each.server.removeprefix(toolkit.base_url or ""))
        for name, each in tool.api.items()
    }
    return api, tool.mcp, tool.spec, tool.sends


def _statement(tool: Tool) -> object:
    """Like code, SQL decides for itself which rows a caller reaches, whatever is `bound`."""
    return tool.spec.get("sql") if tool.kind == "sql" else None


def new_tool_changes(new: Tool) -> Iterator[Finding]:
    yield "safe", "tool added"
    if new.code and new.toolkit != BUILTIN_TOOLKIT:
        yield "widens", f"runs new code: {listed(new.code)}"
    yield from grants("secret", (), new.secrets)


def tool_changes(
    old: Tool, new: Tool, old_home: Toolkit, new_home: Toolkit, *, has_same_output: bool
) -> Iterator[Finding]:
    schemas = schema_changes(old.input_parameters, new.input_parameters, is_input=True)
    if not has_same_output:
        schemas += schema_changes(old.output_parameters, new.output_parameters, is_input=False)
    yield from (("breaking" if breaks else "safe", message) for breaks, message in schemas)
    yield from fixed_changes(old.fixed, new.fixed)
    yield from fixed_changes(old.bound, new.bound, "bound")
    yield from grants("secret", old.secrets, {*old.secrets, *new.secrets})
    if new.code and _code(old, old_home) != _code(new, new_home):
        yield "widens", f"runs new code: {listed(new.code)}"
    elif old.code and not new.code:
        yield "safe", "no longer runs code"
    if old.read_only != new.read_only:
        yield ("safe", "is now read-only") if new.read_only else ("widens", "is no longer read-only")
    if old.destructive != new.destructive:
        yield ("widens", "is now destructive") if new.destructive else ("safe", "is no longer destructive")
    if _statement(new) and _statement(old) != _statement(new):
        yield "widens", "runs a different SQL statement"
    elif _requests(old, old_home) != _requests(new, new_home):
        is_moved = (
            origins_of(servers_of([old])) != origins_of(servers_of([new]))
            and old_home.base_url == new_home.base_url
        )
        yield (
            ("widens", f"is now sent to {listed(servers_of([new]))}")
            if is_moved and new.api
            else ("safe", "request changed")
        )
    if old_home.id != new_home.id and (old_home.secret, old_home.oauth) != (new_home.secret, new_home.oauth):
        yield "widens", f"uses the credential of {new_home.slug} instead of {old_home.slug}'s"
    if gained := sorted(set(new.scopes) - set(old.scopes)):
        yield "breaking", f"needs additional scopes: {listed(gained)}"
    for field in Tool.__struct_fields__:
        if field not in _COMPARED_APART and (was := getattr(old, field)) != (now := getattr(new, field)):
            yield "safe", f"{field} {'added' if was is None else 'removed' if now is None else 'changed'}"
