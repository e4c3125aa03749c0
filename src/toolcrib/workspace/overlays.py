"""In the portal, the edits of an imported tool are hidden or removed with it. In files they are not."""

from collections.abc import Collection
from dataclasses import replace

from toolcrib.workspace.declarations import Declarations, Declared


def _ancestors(declared: Declared, written: dict[str, Declared]) -> list[str]:
    """Its own slug, then each that it extends, in lower case."""
    slugs = [declared.slug.lower()]
    while (link := written.get(slugs[-1])) and (parent := (link.keys.get("extends") or "").lower()):
        if parent in slugs:
            break
        slugs.append(parent)
    return slugs


def follow_operations(found: Declarations, gone: Collection[str]) -> None:
    """An edit is switched off while its operation is left out, and is dropped when that is `gone`."""
    written = {
        each.slug.lower(): each for each in found.tools if each.layer == "portal" and not each.compiled
    }
    overlaid = {slug for slug, each in written.items() if (each.keys.get("extends") or "").lower() == slug}
    left_out = {
        each.slug.lower() for each in found.tools if each.compiled and each.keys.get("enabled") is False
    }
    missing = {slug.lower() for slug in gone} - (written.keys() - overlaid)
    for declared in written.values():
        ancestors = _ancestors(declared, written)
        if ancestors[-1] in missing:
            found.tools.remove(declared)
            found.dropped.append(declared.slug)
        elif ancestors[-1] in left_out & overlaid:
            off = replace(declared, keys=declared.keys | {"enabled": False})
            found.tools[found.tools.index(declared)] = off
