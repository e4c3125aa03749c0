"""What may arrive over HTTP at all, and what takes an admin."""

import re
from collections.abc import Collection, Iterable, Iterator

from toolcrib.core.addresses import address_kind, host_of
from toolcrib.core.agent import Agent
from toolcrib.core.approval_rules import ApprovalEntries, rules_in
from toolcrib.core.catalog import Catalog
from toolcrib.core.drafts import Draft, toolkit_keys
from toolcrib.core.errors import DefinitionError, NotFoundError, Problem
from toolcrib.core.fixed import unbound_tools
from toolcrib.core.principal import Principal
from toolcrib.core.tool import CODE_KEYS, Json
from toolcrib.core.toolkit import LOGO_ENDINGS, Toolkit
from toolcrib.core.variables import example_origin
from toolcrib.core.wildcards import is_wildcard
from toolcrib.policy.calls import is_privileged, reads_environment
from toolcrib.policy.identity import need_admin

_DESCRIPTION_FILE = re.compile(r"_[\w-]+(\.refs/[\w-]+|\.[\w-]+)?\.(json|ya?ml|graphql)", re.ASCII)
_SECRET_KEYS = ("secret", "oauth", "certificate", "extra_secrets")
# These only narrow what an agent may do. Any other key, also one added later, takes an admin.
MEMBERS_AGENT_KEYS = frozenset(
    {
        *("description", "instructions", "tools", "enabled", "read_only", "fixed", "max_output_bytes"),
        *(
            "require_approval",
            "self_approval",
            "rate_limit",
            "discovery",
            "code_mode",
            "max_name_length",
            "users",
            "bound",
        ),
    }
)


def check_author(principal: Principal, id: str) -> None:
    """People write in the portal, and of keys only an admin's. Nobody writes what is another person's own."""
    need_admin(principal, None if principal.kind == "person" else "change toolkits and agents")
    if (owner := id.rpartition("/")[0]) and principal.kind != "owner" and owner != principal.personal_owner:
        raise NotFoundError(f"There is nothing called {id[:80]!r}.")


def refuse_what_only_files_may_hold(draft: Draft) -> None:
    keys = toolkit_keys(draft)
    for name, value in keys.get("headers", {}).items():
        if reads_environment(value):
            raise DefinitionError(
                f"headers: {name} reads the environment, which only workspace files may do. Use ${{secret.KEY}}."
            )
    for slug, tool in draft.file.get("tools", {}).items():
        if used := [key for key in (*CODE_KEYS, "secrets") if tool.get(key)]:
            raise DefinitionError(
                f"{slug}: {used[0]}: Python code and its secrets can be defined only in workspace files."
            )
    for name in draft.attachments:
        if not (_DESCRIPTION_FILE.fullmatch(name) or name in [f"logo{ending}" for ending in LOGO_ENDINGS]):
            raise DefinitionError(
                f"{name[:80]!r} cannot be attached. Use _openapi.json, _schema.graphql or logo.png."
            )


def _has_rules(draft: Draft) -> bool:
    """They bind everyone, and decide what admins see in the log."""
    parts = (toolkit_keys(draft), *draft.file.get("tools", {}).values())
    return any(
        keys.get("log_payloads") is False or any(map(keys.get, ("require_approval", "redact", "bound")))
        for keys in parts
    )


def refuse_approvers_of_personal(owner: str | None, entries: ApprovalEntries) -> None:
    if owner and any(rule.approvers for rule in rules_in(entries)):
        raise DefinitionError(
            "require_approval: nobody else can see your personal calls, so leave out `approvers`."
        )


def toolkit_guard(
    draft: Draft, owner: str | None, published: Toolkit | None, *, has_accounts: bool
) -> str | None:
    """What a member is refused who would write or change this toolkit, or None where anyone may."""
    keys, is_shared = toolkit_keys(draft), owner is None
    reasons = {
        "is now defined in files": published and not published.in_portal,
        "runs Python code": published and published.runs_code(),
        "uses a secret of the organization": any(map(keys.get, _SECRET_KEYS)) and not draft.personal_secret,
        "verifies webhooks with a secret of the organization": not draft.personal_secret
        and any(
            (each.get("webhook") or {}).get("secret") for each in draft.file.get("triggers", {}).values()
        ),
        "has triggers that others may have enabled": is_shared and draft.file.get("triggers"),
        "signs in to its server for the organization": is_shared and (keys.get("mcp") or {}).get("oauth"),
        "has OAuth options": is_shared and keys.get("oauth_options"),
        "uses each person's own account": is_shared and keys.get("per_user"),
        "has connected accounts": is_shared and has_accounts,
        "has rules on its calls": is_shared and _has_rules(draft),
    }
    return next((f"change a toolkit that {reason}" for reason, holds in reasons.items() if holds), None)


def need_private_address(principal: Principal, origin: str, *, is_personal: bool) -> None:
    if address_kind(host_of(example_origin(origin))) == "private":
        how = ". An admin can allow it on your page under Members, without seeing your toolkit" * is_personal
        need_admin(principal, f"allow the private address {origin}{how}")


def granted_origins(
    principal: Principal,
    old: Draft | None,
    known: Iterable[str],
    typed: Toolkit,
    *,
    allow_private: bool,
    for_owner: Collection[str] | None,
) -> tuple[str, ...]:
    """Which of the origins that a file would grant are granted here: those that an admin typed or ticked.

    What a member typed stays public, even when an admin later edits something else. A personal toolkit also has
    those that an admin allowed `for_owner`.
    """
    earlier, known = old.private_origins if old else (), set(known)
    granted = [origin for origin in typed.origins if origin in (for_owner or ())]
    for origin in typed.private_origins:
        if origin in earlier or (principal.admin and (allow_private or origin not in known)):
            granted.append(origin)
        elif origin not in granted:
            need_private_address(principal, origin, is_personal=for_owner is not None)
    return tuple(dict.fromkeys(granted))


def _agent_guards(agent: Agent, file: Json, catalog: Catalog) -> Iterator[str]:
    for key in sorted(file.keys() - MEMBERS_AGENT_KEYS):
        if file[key]:
            yield f"write an agent with `{key}`"
    if agent.owner is None and any(map(is_wildcard, agent.tools)):
        yield "write an agent of the organization with a wildcard in its tools"
    for tool in catalog.available_to(agent).values():
        if agent.lists(tool) and is_privileged(tool, catalog):
            yield f"write an agent with {tool.slug}, which uses a secret or code of the organization"


def agent_guard(agent: Agent, draft: Draft, catalog: Catalog) -> str | None:
    """What a member is refused who would write or change this agent, or None where they may."""
    if reason := next(_agent_guards(agent, draft.file, catalog), None):
        return reason
    if agent.owner is not None or not draft.by_admin:
        return None
    limits = (
        agent.fixed,
        agent.bound,
        agent.read_only,
        agent.rate_limit,
        agent.require_approval,
        agent.max_output_bytes,
    )
    if any(limits) or not agent.enabled:
        return "change an agent whose limits or approvals an admin set"
    if any(catalog.toolkit_of(tool).per_user for tool in catalog.view(agent).values()):
        return "change an admin's agent that uses each person's own account"
    return None


def members_entries(agent: Agent, catalog: Catalog) -> tuple[str, ...]:
    """A member's agent loses a tool that has since been given an organization's secret."""
    available = catalog.available_to(agent)
    return tuple(
        entry
        for entry in agent.tools
        if is_wildcard(entry) or ((tool := available.get(entry.lower())) and not is_privileged(tool, catalog))
    )


def newly_unbound(before: Catalog, after: Catalog, user_id: str | None) -> list[Problem]:
    """A warning for each tool that an agent's fixed argument bound, and binds no more."""
    found = []
    for agent in (
        agent
        for agent in after.agents_of(user_id)
        if (agent.fixed or agent.bound) and agent.id in before.agents
    ):
        was, tools = (
            unbound_tools(agent, before.view(before.agents[agent.id]).values()),
            before.view(before.agents[agent.id]),
        )
        for name, slugs in unbound_tools(agent, after.view(agent).values()).items():
            if lost := [slug for slug in slugs if slug not in was[name] and slug.lower() in tools]:
                found.append(
                    Problem(
                        f"The agent {agent.slug} has a fixed value for {name}, which no longer applies to "
                        f"{', '.join(lost)}."
                    )
                )
    return found


def narrowed(catalog: Catalog, principal: Principal, toolkit: str | None = None) -> Catalog:
    """As much as a review may tell this principal, and with `toolkit` only what concerns that one."""
    whose = principal.personal_owner
    if toolkit is None:
        return Catalog(
            catalog.toolkits_of(whose), catalog.agents_of(whose), catalog.settings, catalog.read_blob
        )
    return Catalog(
        [each for each in catalog.toolkits_of(whose) if each.id == toolkit], (), None, catalog.read_blob
    )
