"""Toolkits, agents and catalogs as the audit trail compares them."""

from typing import Any

import msgspec
from msgspec.structs import replace

from toolcrib.core.catalog import Catalog
from toolcrib.core.drafts import Draft, toolkit_keys
from toolcrib.core.tool import Json, Tool


def audited(draft: Draft | None, owner: str | None) -> Json | None:
    """Of something personal, admins learn only that it changed."""
    if draft is None or owner is not None:
        return None
    if "toolkits" not in draft.file:
        return draft.file
    files = {name: digest[:12] for name, digest in draft.attachments.items()}
    return toolkit_keys(draft) | {
        "tools": draft.file.get("tools"),
        "triggers": draft.file.get("triggers"),
        "files": files,
        "private_origins": list(draft.private_origins) or None,
    }


def _plain(value: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=lambda deferred: deferred.key))


def _tools(catalog: Catalog) -> dict[str, Tool]:
    tools = (tool for kit in catalog.toolkits.values() if not kit.in_portal for tool in kit.tools)
    return {f"{tool.slug} (for {tool.only_for})" if tool.only_for else tool.slug: tool for tool in tools}


def synced(ours: Catalog, other: Catalog) -> Json:
    """What files define, rules first. A tool that only one of the two has is given by its name alone."""
    tools, others = _tools(ours), _tools(other)
    both = (
        (name, replace(tool, version="", source=None), others[name])
        for name, tool in tools.items()
        if name in others
    )
    return {
        "settings": _plain(ours.settings),
        "agents": {
            id: _plain(agent)
            for id, agent in ours.agents.items()
            if not agent.in_portal and agent != other.agents.get(id)
        },
        "toolkits": {
            id: _plain(replace(kit, tools=(), authored=None)) | {"tools": [tool.slug for tool in kit.tools]}
            for id, kit in ours.toolkits.items()
            if not kit.in_portal
        },
        "tools": {
            name: _plain(tool) for name, tool, its in both if tool != replace(its, version="", source=None)
        },
    }
