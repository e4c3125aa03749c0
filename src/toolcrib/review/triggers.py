"""What changed in a toolkit's triggers."""

from collections.abc import Iterator

from toolcrib.core.catalog import Catalog
from toolcrib.core.trigger import Trigger
from toolcrib.review.change import Change, Finding, listed
from toolcrib.review.schemas import schema_changes


def _is_verified(trigger: Trigger) -> bool:
    return not trigger.webhook or trigger.webhook.verify != "none"


def _findings(old: Trigger | None, new: Trigger | None) -> Iterator[Finding]:
    if new is None:
        yield "breaking", "trigger removed, so it is disabled wherever it was enabled"
        return
    if not _is_verified(new) and (old is None or _is_verified(old)):
        yield "widens", "accepts webhooks from anyone who knows the URL"
    was, now = (each.webhook.secret if each and each.webhook else None for each in (old, new))
    if now and now != was:
        yield "widens", f"uses the secret {now}"
    if old is None:
        yield "safe", "trigger added"
        return
    if old.toolkit != new.toolkit:
        yield "breaking", f"moved to the toolkit {new.toolkit}, so it must be enabled again"
    if old.kind != new.kind:
        yield "breaking", f"is now a {new.kind}, so it must be enabled again"
    elif (
        old.webhook
        and new.webhook
        and _is_verified(new)
        and (old.webhook.verify, was) != (new.webhook.verify, now)
    ):
        yield "breaking", "verifies its sender differently"
    for key, call in new.calls.items():
        if (before := old.calls.get(key)) is None or (before.tool, before.arguments) != (
            call.tool,
            call.arguments,
        ):
            yield "widens", f"`{key}` makes a different call, to {call.tool}"
    changes = schema_changes(old.input_parameters, new.input_parameters, is_input=True)
    if isinstance(old.mapping, dict) and isinstance(new.mapping, dict):
        changes += [
            (True, f"its events no longer have {name}") for name in old.mapping if name not in new.mapping
        ]
    elif old.mapping != new.mapping:
        changes += [(True, "its events have a different shape")]
    yield from (("breaking" if breaks else "safe", message) for breaks, message in changes)
    if old.when != new.when:
        yield (
            ("widens", "`when` changed, so it may fire for more payloads")
            if old.when
            else ("breaking", "`when` added")
        )
    if shown := [path for path in old.redact if path not in new.redact]:
        yield "widens", f"no longer redacts {listed(shown)}"
    for field in Trigger.__struct_fields__:
        if field not in ("when", "input_parameters", "toolkit") and getattr(old, field) != getattr(
            new, field
        ):
            yield "safe", f"{field} changed"


def trigger_changes(before: Catalog, after: Catalog) -> Iterator[Change]:
    old, new = (
        {
            (kit.owner or "", each.slug.lower()): each
            for kit in catalog.toolkits.values()
            for each in kit.triggers
        }
        for catalog in (before, after)
    )
    for key in sorted(old.keys() | new.keys()):
        slug = (new.get(key) or old[key]).slug
        agents = {
            agent.id
            for catalog in (before, after)
            for agent in catalog.agents.values()
            if agent.hears(slug, key[0] or None)
        }
        for finding in _findings(old.get(key), new.get(key)):
            yield Change.of(f"trigger {slug}", finding, (), agents)
