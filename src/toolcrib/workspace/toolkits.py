"""Makes each Toolkit: from its keys and its description first, and with its finished tools last."""

from collections import defaultdict
from dataclasses import replace as replace_field
from pathlib import Path

from msgspec.structs import replace

from toolcrib.core.addresses import origins_of
from toolcrib.core.errors import DefinitionError, did_you_mean
from toolcrib.core.patches import merged
from toolcrib.core.tool import BUILTIN_TOOLKIT, CODE_KEYS, Json, Tool, servers_of
from toolcrib.core.toolkit import LOGO_ENDINGS, OWN_SCHEME, Toolkit
from toolcrib.openapi.bare_values import UNQUOTED_REF
from toolcrib.openapi.names import slug_prefix
from toolcrib.shaping.failures import FAILURE_KEYS
from toolcrib.sources.base import SOURCES, Described, source_in
from toolcrib.sources.http.request_changes import written_line
from toolcrib.usercode.effects import may_write
from toolcrib.workspace.credential_keys import key_scheme, variables_in
from toolcrib.workspace.declarations import Declarations, Declared, function_fault
from toolcrib.workspace.environments import with_variables
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.layers import in_layer_order, warn_of_twins
from toolcrib.workspace.lock import Locked
from toolcrib.workspace.operations import chosen_slugs, listing_path, read_operations
from toolcrib.workspace.rules import approval_entries, unfilled_placeholders
from toolcrib.workspace.servers import allowed_origins, with_servers

MAX_LOGO_BYTES = 1024 * 1024
KNOWLEDGE_ENDINGS = (".md", ".markdown", ".txt", ".rst")
_SIGNATURES = {"handler": "results, args, ctx", "preprocess": "args, ctx", "postprocess": "result, args, ctx"}


def merge_declarations(found: Declarations) -> list[Declared]:
    """One for each slug: a higher layer changes a lower layer's toolkit key by key."""
    stacks: dict[str, list[Declared]] = defaultdict(list)
    for declared in in_layer_order(found.toolkits):
        stacks[declared.slug].append(declared)
    toolkits = []
    for stack in stacks.values():
        warn_of_twins(stack, "toolkit", found)
        keys: Json = {}
        for declared in stack:
            keys = merged(keys, declared.keys)
        # Its imported tools belong to the layer that named the description.
        naming = {source.toolkit_key for source in SOURCES.all.values()}
        home = next((declared for declared in reversed(stack) if declared.keys.keys() & naming), stack[-1])
        toolkits.append(replace_field(home, keys=keys))
    return toolkits


def configured(described: Toolkit, keys: Json, further_origins: tuple[str, ...] = ()) -> Toolkit:
    """A toolkit as its description has it, with the owner's keys applied."""
    tools = with_servers(described.tools, keys)
    origins, private_origins = allowed_origins(keys, further_origins)
    toolkit = replace(
        described,
        name=keys.get("name") or described.name or described.slug,
        description=keys.get("description") or described.description,
        base_url=next(iter(servers_of(tools)), keys.get("base_url")),
        origins=origins,
        private_origins=private_origins,
        secret=keys.get("secret"),
        per_user=keys.get("per_user", False),
        oauth=keys.get("oauth"),
        oauth_options={
            name: each for name, each in (keys.get("oauth_options") or {}).items() if each is not None
        },
        security_schemes=described.security_schemes
        | ({} if keys.get("api_key") is None else {OWN_SCHEME: key_scheme(keys["api_key"])}),
        connect_check=keys["connect_check"] | {key: keys[key] for key in FAILURE_KEYS if keys.get(key)}
        if keys.get("connect_check")
        else {},
        certificate=keys.get("certificate"),
        extra_secrets=tuple(keys.get("extra_secrets", ())),
        variables=variables_in(keys),
        headers=keys.get("headers", {}),
        require_approval=approval_entries(keys.get("require_approval", ())),
        redact=tuple(keys.get("redact", ())),
        log_payloads=keys.get("log_payloads", True),
        tools=tuple(tools),
    )
    source, settings = source_in(keys)
    toolkit = source.configure(toolkit, settings) if source else toolkit
    return (
        replace(toolkit, tools=tuple(replace(tool, kind=toolkit.kind) for tool in tools))
        if toolkit.kind
        else toolkit
    )


def _with_logo(toolkit: Toolkit, declared: Declared, reader: FileReader) -> Toolkit:
    if not (logo := declared.keys.get("logo")):
        return toolkit
    if not logo.lower().endswith(LOGO_ENDINGS) or len(reader.kept(logo)) > MAX_LOGO_BYTES:
        raise declared.location.error(
            "logo: expected a PNG, JPEG, GIF, WebP or SVG file of at most 1 MB.", "logo"
        )
    return replace(toolkit, logo=logo, files=toolkit.files | {logo: reader.keep(logo)})


def _warn_of_servers(toolkit: Toolkit, declared: Declared, found: Declarations) -> None:
    if closed := [
        origin for origin in origins_of(servers_of(toolkit.tools)) if origin not in toolkit.origins
    ]:
        message = (
            f"the spec of {toolkit.slug} names {', '.join(closed)}, which the toolkit may not reach. "
            "To allow it, add it to `origins`."
        )
        found.warnings.append(declared.location.problem(message, "origins"))
    if (
        toolkit.slug not in found.placed_later
        and not toolkit.base_url
        and any(tool.api or SOURCES[tool.source_name].kept_file for tool in toolkit.tools)
    ):
        message = f"the spec of {toolkit.slug} names no server to call. Give the toolkit a `base_url`."
        found.warnings.append(declared.location.problem(message))


def _described(
    declared: Declared, locked: Locked, reader: FileReader, found: Declarations, cache: Path | None
) -> Described | None:
    """None too where its server has never answered. That must not hold up the other toolkits."""
    try:
        source, settings = source_in(declared.keys)
    except DefinitionError as error:
        raise declared.location.error(str(error), str(error).partition(":")[0]) from None
    if source is None:
        return None
    if source.has_settings:
        return source.describe(declared.slug, settings, "", reader.read, locked.slugs)
    if not source.is_listed:
        return read_operations(source, declared.slug, settings, locked.slugs, reader, cache)
    try:
        listing = reader.read(path := listing_path(declared, source))
    except DefinitionError:
        message = f"{declared.slug} offers none of its server's tools until they have been read."
        found.warnings.append(declared.location.problem(message, source.toolkit_key or ""))
        found.unlisted += (f"{slug_prefix(declared.slug)}_".lower(),)
        return None
    found.listings.setdefault(declared.slug, []).append(path)
    return source.describe(declared.slug, settings, path, lambda _: listing, locked.slugs)


def start_toolkit(
    declared: Declared, locked: Locked, reader: FileReader, found: Declarations, cache: Path | None
) -> tuple[Toolkit, Locked]:
    """The toolkit with no tools yet. Those of its description join the declarations."""
    try:
        declared = replace_field(declared, keys=with_variables(declared.keys))
    except DefinitionError as error:
        raise declared.location.error(str(error), "variables") from None
    keys, slug = declared.keys, declared.slug
    if slug == BUILTIN_TOOLKIT:
        raise declared.location.error(f"the toolkit name {slug} is taken by the built-in tools.")
    described, chosen, slugs, remembered = Toolkit(slug=slug), set[str](), dict[str, str](), tuple[str, ...]()
    if operations := _described(declared, locked, reader, found, cache):
        described, chosen, slugs = (
            operations.toolkit,
            chosen_slugs(operations, declared, found),
            operations.slugs,
        )
        found.warnings.extend(operations.skipped)
        # Other fixes are reported at import. This one loses a schema, in a file that may never have been imported.
        found.warnings.extend(fix for fix in operations.mended if fix.message.startswith(UNQUOTED_REF))
        if "origins" not in keys and not keys.get("base_url"):
            remembered = locked.origins or origins_of(servers_of(with_servers(described.tools, keys)))
    toolkit = _with_logo(configured(described, keys, remembered), declared, reader)
    _warn_of_servers(toolkit, declared, found)
    for tool in toolkit.tools:
        switch = {} if tool.slug in chosen else {"enabled": False}
        found.tools.append(
            Declared(tool.slug, switch, declared.location, declared.layer, declared.agent, tool)
        )
    return replace(toolkit, source=declared.location.file, tools=()), replace(
        locked, slugs=slugs, origins=remembered
    )


def _code_files(tool: Tool, declared: Declared, reader: FileReader) -> set[str]:
    files: set[str] = set()
    for key in ("function", *CODE_KEYS):
        path, _, name = (getattr(tool, key) or "").rpartition(":")
        if not path.endswith(".py"):
            continue
        if path not in reader.python:
            raise declared.location.error(
                f"{tool.slug}: {key}: there is no file {path}.{did_you_mean(path, reader.python)}", key
            )
        files |= reader.needed_by(path)
        if key in CODE_KEYS and (fault := function_fault(path, name, _SIGNATURES[key], reader)):
            raise declared.location.error(f"{tool.slug}: {key}: {fault}", key)
    return files


def _knowledge_files(tool: Tool, declared: Declared, reader: FileReader) -> set[str]:
    base = tool.options.get("knowledge_base")
    if base is None and "get_knowledge" not in (tool.slug, *tool.extends):
        return set()
    texts = [p for p in reader.paths if p.startswith("knowledge/") and p.lower().endswith(KNOWLEDGE_ENDINGS)]
    files = {path for path in texts if base is None or path.startswith(f"knowledge/{base}/")}
    if base is not None and not files:
        advice = did_you_mean(str(base), {path.split("/")[1] for path in texts})
        raise declared.location.error(
            f"{tool.slug}: knowledge/{base}/ holds no text or Markdown file.{advice}", "options"
        )
    return files


def _placed(
    tool: Tool, declared: Declared, toolkit: Toolkit, has_base_url: bool
) -> tuple[Tool, tuple[str, ...]]:
    """A tool written by hand with its servers filled in, and the origins that its author typed in full."""
    source = SOURCES[tool.source_name]
    if source.is_listed and toolkit.source_name != tool.source_name:
        message = f"{tool.slug}: toolkit: it is a tool of {source.title}, so it belongs in that toolkit."
        raise declared.location.error(message, "toolkit")
    typed = origins_of(e.server for e in tool.api.values()) if written_line(declared.keys) else ()
    if toolkit.origins and (foreign := [origin for origin in typed if origin not in toolkit.origins]):
        message = f"{tool.slug}: api: {foreign[0]} is not among the `origins` of the toolkit {toolkit.slug}. Add it."
        raise declared.location.error(message, "api")
    if written_line(declared.keys) and not has_base_url and not all(e.server for e in tool.api.values()):
        message = (
            f"{tool.slug}: api: a path needs a toolkit with a `base_url`. Name one, or write a full URL."
        )
        raise declared.location.error(message, "api")
    api = {name: e if e.server else replace(e, server=toolkit.base_url or "") for name, e in tool.api.items()}
    return replace(tool, api=api), typed


def _with_true_hints(tool: Tool, reader: FileReader) -> Tool:
    """A request that only reads does not make a tool read-only if its postprocess may write."""
    path, _, name = (tool.postprocess or "").rpartition(":")
    if not (tool.withdrawn_hints and may_write(reader.kept(path).decode(), name)):
        return replace(tool, withdrawn_hints=())
    withdrawn = ("read_only", "idempotent") if tool.idempotent else ("read_only",)
    return replace(tool, read_only=False, idempotent=False, withdrawn_hints=withdrawn)


def with_failure_keys(toolkit: Toolkit, keys: Json) -> Toolkit:
    """Each tool gets its own copy, so that a version holds them. Code judges its own replies."""
    given = {key: keys[key] for key in FAILURE_KEYS if keys.get(key)}

    def completed(tool: Tool) -> Tool:
        if tool.function or (tool.source_name == "http" and not tool.api):
            return tool
        return replace(tool, **{key: getattr(tool, key) or value for key, value in given.items()})

    return replace(toolkit, tools=tuple(map(completed, toolkit.tools))) if given else toolkit


def finish_toolkit(
    toolkit: Toolkit, members: list[tuple[Declared, Tool]], reader: FileReader, found: Declarations
) -> Toolkit:
    tools, disabled, typed, files = [], [], list[str](), dict(toolkit.files)
    for declared, tool in members:
        if not declared.keys.get("enabled", True):
            disabled.append(tool.slug.lower())
        elif declared.compiled:
            tools.append(tool)
        else:
            with found.collecting(tool.slug):
                tool, origins = _placed(
                    tool, declared, toolkit, bool(toolkit.base_url) or toolkit.slug in found.placed_later
                )
                needed = _code_files(tool, declared, reader) | _knowledge_files(tool, declared, reader)
                files |= {path: reader.keep(path) for path in sorted(needed)}
                typed += origins
                found.warnings.extend(unfilled_placeholders(declared))
                tools.append(_with_true_hints(tool, reader))
    return replace(
        toolkit,
        tools=tuple(tools),
        disabled=tuple(disabled),
        files=files,
        origins=tuple(dict.fromkeys([*toolkit.origins, *typed])),
        private_origins=tuple(dict.fromkeys([*toolkit.private_origins, *typed])),
    )
