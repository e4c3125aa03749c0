"""What may arrive over HTTP at all, and what takes an admin. Pure."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from toolcrib.core.addresses import address_kind, host_of
from toolcrib.core.agent import Agent, is_wildcard
from toolcrib.core.catalog import Catalog
from toolcrib.core.drafts import Draft
from toolcrib.core.errors import DefinitionError, ForbiddenError
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.workspace.declarations import CODE_KEYS
from toolcrib.workspace.toolkits import LOGO_ENDINGS

_ENVIRONMENT = re.compile(r"\$\{(?!secret\.)")
_DESCRIPTION_FILE = re.compile(r"_[\w-]+(\.refs/[\w-]+|\.mcp)?\.(json|ya?ml)", re.ASCII)
# These only narrow what an agent may do. Any other key, also one added later, takes an admin.
MEMBERS_AGENT_KEYS = frozenset(
    {
        *("description", "instructions", "tools", "enabled", "read_only", "fixed", "max_output_bytes"),
        *("require_approval", "self_approval", "rate_limit", "discovery", "users"),
    }
)


class Author(Struct, frozen=True):
    name: str
    is_admin: bool = False


def toolkit_keys(draft: Draft) -> Json:
    keys: Json = next(iter(draft.file["toolkits"].values()))
    return keys


def refuse_what_only_files_may_hold(draft: Draft) -> None:
    keys = toolkit_keys(draft)
    for name, value in keys.get("headers", {}).items():
        if _ENVIRONMENT.search(value):
            raise DefinitionError(
                f"headers: {name} reads the environment, which only files may do. Use ${{secret.KEY}}."
            )
    if (keys.get("mcp") or {}).keys() & {"command", "env", "cwd"}:
        raise DefinitionError("mcp: only files may name a command to start. Give the server's URL.")
    if "list_as" in (keys.get("mcp") or {}):
        raise DefinitionError(
            "mcp: only files may name `list_as`. Here the tools are read with your own account."
        )
    for slug, tool in draft.file.get("tools", {}).items():
        if used := [key for key in (*CODE_KEYS, "secrets") if tool.get(key)]:
            raise DefinitionError(f"{slug}: {used[0]}: Python and its secrets belong in workspace files.")
    for name in draft.attachments:
        if not (_DESCRIPTION_FILE.fullmatch(name) or name in [f"logo{ending}" for ending in LOGO_ENDINGS]):
            raise DefinitionError(f"{name[:80]!r} cannot be attached. Use _openapi.json or logo.png.")


def runs_code(tool: Tool) -> bool:
    return bool(tool.function or tool.handler or tool.preprocess or tool.postprocess)


def is_privileged(tool: Tool, catalog: Catalog) -> bool:
    """Whether calling it uses an organization's secret or runs code, so that only an admin hands it out."""
    if tool.owner is not None:
        return False
    toolkit = catalog.toolkit_of(tool)
    return (
        runs_code(tool)
        or bool((toolkit.secret or toolkit.oauth) and not toolkit.per_user)
        or any(map(_ENVIRONMENT.search, toolkit.headers.values()))
        or bool(toolkit.mcp and toolkit.mcp.command)
    )


def guard_of(draft: Draft, owner: str | None) -> str | None:
    """Why only an admin may change this toolkit, judging by its document."""
    keys = toolkit_keys(draft)
    if (keys.get("secret") or keys.get("oauth")) and not draft.personal_secret:
        return "carries a secret of the organization"
    if owner is None and keys.get("per_user"):
        return "acts with each person's own account"
    return None


def needs_admin(author: Author, what: str | None) -> None:
    if what and not author.is_admin:
        raise ForbiddenError(f"It takes an admin to {what}.")


def granted_origins(
    author: Author, old: Draft | None, known: Iterable[str], typed: Toolkit, *, allow_private: bool
) -> tuple[str, ...]:
    """Which of the origins that a file would grant are granted here: those that an admin typed or ticked.

    What a member typed stays public, even when an admin later edits something else.
    """
    earlier, known = old.private_origins if old else (), set(known)
    granted = tuple(
        origin
        for origin in typed.private_origins
        if origin in earlier or (author.is_admin and (allow_private or origin not in known))
    )
    for origin in typed.private_origins:
        if origin not in granted and address_kind(host_of(origin)) == "private":
            needs_admin(author, f"allow the private address {origin}")
    return granted


def agent_guards(agent: Agent, file: Json, catalog: Catalog) -> Iterator[str]:
    """Why only an admin may write or change this agent."""
    for key in sorted(file.keys() - MEMBERS_AGENT_KEYS):
        if file[key]:
            yield f"write an agent with `{key}`"
    if agent.owner is None and any(map(is_wildcard, agent.tools)):
        yield "write an agent of the organization whose tools hold a wildcard"
    for tool in catalog.available_to(agent).values():
        if agent.lists(tool) and is_privileged(tool, catalog):
            yield f"write an agent with {tool.slug}, which carries an organization's secret or code"


def reliance_on(agent: Agent, catalog: Catalog) -> str | None:
    """Why a member may write an agent like this one, but not change one that an admin wrote."""
    if agent.owner is not None:
        return None
    if agent.require_approval:
        return "change an agent whose approvals an admin set"
    if any(catalog.toolkit_of(tool).per_user for tool in catalog.view(agent).values()):
        return "change an admin's agent that acts with each person's own account"
    return None


def members_entries(agent: Agent, catalog: Catalog) -> tuple[str, ...]:
    """A member's agent loses a tool that has since been given an organization's secret."""
    reach = catalog.available_to(agent)
    return tuple(
        entry
        for entry in agent.tools
        if is_wildcard(entry) or ((tool := reach.get(entry.lower())) and not is_privileged(tool, catalog))
    )
