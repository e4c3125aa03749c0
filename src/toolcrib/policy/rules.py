"""The rules that bind the calls of one tool: who must approve them, and what is hidden of them."""

from msgspec import Struct

from toolcrib.core.agent import Agent
from toolcrib.core.approval_rules import ApprovalEntries, ApprovalRule, rules_in
from toolcrib.core.catalog import Catalog
from toolcrib.core.tool import PROXY, Tool
from toolcrib.core.toolkit import Toolkit


class Rules(Struct, frozen=True):
    of_agent: tuple[ApprovalRule, ...] = ()
    of_toolkits: tuple[ApprovalRule, ...] = ()
    redact: tuple[str, ...] = ()
    log_payloads: bool = True

    @property
    def guard(self) -> bool:
        return bool(self.of_agent or self.of_toolkits)


NO_RULES = Rules()


def _homes(tool: Tool, catalog: Catalog) -> list[Toolkit]:
    """A toolkit's rules follow its tools into another toolkit that extends them, and into earlier versions."""
    parents = filter(None, (catalog.tool(slug, tool.owner) for slug in tool.extends))
    homes = (catalog.toolkit_of(each) for each in (tool, *parents, *tool.successors))
    return list({home.id: home for home in homes}.values())


def rules_of(tool: Tool, agent: Agent | None, catalog: Catalog) -> Rules:
    if tool.kind == "meta":  # each call inside it has rules of its own
        return NO_RULES
    if tool.kind == PROXY:
        return _of_proxy(tool, agent, catalog.toolkit_of(tool))
    homes, related = _homes(tool, catalog), tool.successors or (tool, *tool.lookalikes)
    by_default = all(home.log_payloads for home in homes)
    rules = Rules(
        tuple(rule for rule in rules_in(agent.require_approval if agent else ()) if rule.guards(tool)),
        tuple(rule for home in homes for rule in rules_in(home.require_approval) if rule.guards(tool)),
        (
            *(path for home in homes for path in home.redact),
            *(path for each in related for path in each.redact),
        ),
        all(by_default if each.log_payloads is None else each.log_payloads for each in related),
    )
    return NO_RULES if rules == NO_RULES else rules


def _of_proxy(request: Tool, agent: Agent | None, toolkit: Toolkit) -> Rules:
    """A raw request could do what any tool of the toolkit does, in more spellings than could be matched."""
    alike = [tool for tool in toolkit.tools if tool.read_only or not request.read_only]

    def guarding(entries: ApprovalEntries) -> tuple[ApprovalRule, ...]:
        return tuple(
            ApprovalRule(tools=(PROXY,), approvers=rule.approvers)  # no condition can be judged on it
            for rule in rules_in(entries)
            if any(map(rule.guards, alike)) or rule.guards(request)
        )

    return Rules(
        guarding(agent.require_approval if agent else ()),
        guarding(toolkit.require_approval),
        (*toolkit.redact, *(path for tool in toolkit.tools for path in tool.redact)),
        toolkit.log_payloads and all(tool.log_payloads is not False for tool in toolkit.tools),
    )
