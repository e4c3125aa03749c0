"""Which calls wait, who sees them, and whose approval counts."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct, to_builtins

from toolcrib.core.approval_rules import ApprovalRule
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import ForbiddenError
from toolcrib.core.events import Event
from toolcrib.core.principal import Principal
from toolcrib.core.records import Approval, Signature
from toolcrib.core.wildcards import matches
from toolcrib.policy.records import is_for, owner_of

SELF = "self"  # the decider of an approval that its own user gave

Names = tuple[str, ...]


class Vote(Struct, frozen=True):
    """Someone who decides, as they stand today."""

    names: Names  # those that are vouched for
    has_role: bool
    is_caller: bool


def approvers_of(*authors: Iterable[ApprovalRule]) -> tuple[Names, ...]:
    """Of one author's rules, those that name approvers stand for the rest. Each author's wish must be met."""
    lists: list[Names] = []
    for rules in map(list, authors):
        lists += [rule.approvers for rule in rules if rule.approvers] or [()] * bool(rules)
    return tuple(dict.fromkeys(lists))


def need_approver(principal: Principal) -> None:
    """People see their own approvals in the portal. A key sees none unless it may decide."""
    if principal.kind == "key" and not principal.approver:
        raise ForbiddenError(
            "This needs an approver key. Create one with: toolcrib key create NAME --approver"
        )


def private_to(approval: Approval) -> str | None:
    return owner_of(approval.toolkit) or (None if approval.by_toolkit else owner_of(approval.agent))


def approval_event(approval: Approval) -> Event:
    """Without the call's arguments and requests, which are for whoever may approve."""
    return Event(
        trigger=f"approval.{'waiting' if approval.status == 'pending' else approval.status}",
        user_id=approval.user_id,
        toolkit=approval.toolkit,
        account_id=approval.account_id,
        agent=approval.agent,
        private_to=private_to(approval),
        data={
            name: value
            for name, value in to_builtins(approval).items()
            if name not in ("arguments", "requests")
        },
    )


def sees_approval(principal: Principal, approval: Approval) -> bool:
    name = principal.user_id if principal.is_user else None
    is_named = name is not None and any(matches(names, name) for names in approval.approvers)
    is_own = name is not None and approval.user_id == name
    return is_own or ((principal.approver or is_named) and is_for(principal, private_to(approval)))


def allows_self(approval: Approval, catalog: Catalog) -> bool:
    if approval.by_toolkit:
        return owner_of(approval.toolkit) is not None  # nobody else sees a personal toolkit's calls
    agent = catalog.agents.get(approval.agent or "")
    return agent.self_approval if agent else approval.self_approval


def vote_of(principal: Principal, approval: Approval, by: str) -> Vote:
    """Only the owner and an admin's key may speak for any name, since both could act as that person anyway."""
    names = (by,) if principal.is_user or principal.admin else ()
    is_service = principal.key_name and not principal.is_user
    return Vote(
        (*names, principal.key_name or "") if is_service else names,
        principal.approver,
        by == approval.user_id,
    )


def _meets(vote: Vote, names: Names, approval: Approval, catalog: Catalog) -> bool:
    if vote.is_caller and not allows_self(approval, catalog):
        return False
    return any(matches(names, name) for name in vote.names) if names else vote.has_role or vote.is_caller


def unmet(approval: Approval, votes: Iterable[Vote], catalog: Catalog) -> list[Names]:
    """The lists of approvers from which nobody has approved."""
    given = list(votes)
    return [
        names
        for names in approval.approvers
        if not any(_meets(each, names, approval, catalog) for each in given)
    ]


def refusal(approval: Approval, vote: Vote, earlier: list[Vote], catalog: Catalog) -> str | None:
    """Why this approval would not count."""
    waiting = unmet(approval, earlier, catalog)
    if not waiting or unmet(approval, [*earlier, vote], catalog) != waiting:
        return None
    if vote.is_caller and not allows_self(approval, catalog):
        whose = f"toolkit {approval.toolkit}" if approval.by_toolkit else f"agent {approval.agent}"
        return f"The {whose} does not let users approve their own calls. Ask someone else."
    return f"This call needs the approval of {awaited(waiting)}."


def awaited(lists: Iterable[Names]) -> str:
    return ", and of ".join(" or ".join(names) or "an approver or an admin" for names in lists)


def signature_of(principal: Principal, approval: Approval, by: str) -> Signature:
    """With what must still hold for it to stand."""
    if by == approval.user_id:
        return Signature(by, SELF)
    return Signature(
        by, {"person": f"person:{principal.name}", "key": f"key:{principal.key_id}"}.get(principal.kind)
    )


def votes_of(approval: Approval, decider: Callable[[str], Principal | None]) -> Iterator[Vote]:
    """`decider` gives the person or the key as it stands today, or None."""
    for signature in approval.signatures:
        if signature.decider in (None, SELF):
            yield Vote((signature.by,), signature.decider is None, signature.decider == SELF)
        elif principal := decider(signature.decider or ""):
            yield vote_of(principal, approval, signature.by)
