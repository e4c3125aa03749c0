"""What changed in the rules on a tool's calls."""

from collections.abc import Iterable, Iterator

from toolcrib.core.approval_rules import ApprovalRule
from toolcrib.policy.rules import Rules
from toolcrib.review.change import Finding, listed


def approval_changes(old: Iterable[ApprovalRule], new: Iterable[ApprovalRule]) -> Iterator[Finding]:
    """Both guard one tool. How they choose it does not matter, but their conditions and approvers do."""
    was, now = ({(rule.when, frozenset(rule.approvers)) for rule in rules} for rules in (old, new))
    if was and not now:
        yield "widens", "no longer needs approval"
    elif now and not was:
        yield "breaking", "now needs approval"
    elif was != now:
        if any((when, names) not in now and (None, names) not in now for when, names in was):
            yield "widens", "needs approval in different cases, or by different people"
        if any((when, names) not in was and (None, names) not in was for when, names in now):
            yield "breaking", "needs additional approval"


def privacy_changes(old: Rules, new: Rules) -> Iterator[Finding]:
    if lost := sorted(set(old.redact) - set(new.redact)):
        yield "widens", f"no longer redacts {listed(lost)}"
    if gained := sorted(set(new.redact) - set(old.redact)):
        yield "breaking", f"now redacts {listed(gained)}"
    if old.log_payloads != new.log_payloads:
        yield (
            ("widens", "its arguments and results are now logged")
            if new.log_payloads
            else ("safe", "its arguments and results are no longer logged")
        )
