"""An edit of a portal's toolkit, and the draft that it or a rollback gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from toolcrib.core.drafts import Document, Draft, toolkit_keys
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import IMPORTED_DESCRIPTION, Toolkit
from toolcrib.publishing.base_urls import for_going_back, with_origin_moved
from toolcrib.publishing.portal import tool_file
from toolcrib.sources.base import (
    Source,
    settings_keys,
)
from toolcrib.workspace.folder import content_hash

# A version freezes the rest. These, and a server's origin, stay as they are when an earlier one is brought back.
_TODAYS_KEYS = (
    *("origins", "variables", "allow_private", "secret", "per_user", "oauth", "headers"),
    *("api_key", "connect_check", "oauth_options", "certificate", "extra_secrets"),
    *("require_approval", "redact", "log_payloads"),
)


@dataclass
class ToolkitEdit:
    keys: Json  # the toolkit's, as in a tool file
    tools: Json
    attachments: dict[str, bytes | None] = field(default_factory=dict)  # None takes one away
    personal_secret: bool | None = None
    described_origins: set[str] = field(default_factory=set)  # nobody typed them, so they stay public
    also: Callable[[], object] | None = None  # a further use case, for the same transaction
    confirmed: str | None = None  # unless it is None, the change waits until its review is confirmed
    notes: list[str] = field(default_factory=list)  # for that review
    triggers: Json | None = None  # None keeps those that it has

    def describe_by(self, stored: Document | None, files: Mapping[str, bytes]) -> None:
        """An API description, with the files that it refers to, in place of any earlier one."""
        self.attachments |= dict.fromkeys(
            name for name in (stored.draft.attachments if stored else ()) if name[0] == "_"
        )
        self.attachments |= files
        self.keys["openapi"] = IMPORTED_DESCRIPTION

    def keep_file(self, source: type[Source], content: bytes) -> None:
        """The file that describes its tools, such as a GraphQL schema."""
        self.attachments[source.kept_file or ""] = content
        self.keys[source.toolkit_key or ""] = source.kept_file


def drafted(slug: str, stored: Document | None, edit: ToolkitEdit) -> tuple[Draft, dict[str, bytes]]:
    """With the content of each new attachment, by its hash."""
    triggers = stored.draft.file.get("triggers") if stored and edit.triggers is None else edit.triggers
    file = tool_file(slug, {"toolkits": {slug: edit.keys}, "tools": edit.tools, "triggers": triggers})
    draft, given = stored.draft if stored else Draft(file=file), edit.attachments
    hashes = {name: content_hash(content) for name, content in given.items() if content is not None}
    draft = replace(
        draft,
        file=file,
        attachments={name: d for name, d in draft.attachments.items() if name not in given} | hashes,
        personal_secret=draft.personal_secret if edit.personal_secret is None else edit.personal_secret,
    )
    return draft, {digest: given[name] or b"" for name, digest in hashes.items()}


def rolled_back(stored: Document, edition: Draft, then: Toolkit, today: Toolkit) -> Draft:
    todays = (*_TODAYS_KEYS, *settings_keys())
    old, new = toolkit_keys(edition), toolkit_keys(stored.draft)
    keys = {key: value for key, value in old.items() if key not in todays}
    keys |= {key: value for key, value in new.items() if key in todays}
    tools = edition.file.get("tools", {})
    if base_url := for_going_back(new.get("base_url"), old.get("base_url"), then, today):
        keys["base_url"] = base_url
        tools = with_origin_moved(tools, then.base_origin, today.base_origin)
    file = edition.file | {"toolkits": {stored.slug: keys}, "tools": tools}
    return replace(stored.draft, file=file, attachments=edition.attachments, slugs=edition.slugs)
