"""Makes each Toolkit: from its keys and its description first, and with its finished tools last."""

import inspect
from collections import defaultdict
from dataclasses import replace as replace_field
from pathlib import Path

from msgspec.structs import replace

from toolcrib.core.errors import DefinitionError, did_you_mean
from toolcrib.core.tool import BUILTIN_TOOLKIT, Json, Tool
from toolcrib.core.toolkit import McpServer, Toolkit
from toolcrib.openapi.names import slug_prefix
from toolcrib.workspace.building import merged
from toolcrib.workspace.declarations import CODE_KEYS, Declarations, Declared, load_module
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.layers import in_layer_order, warn_of_twins
from toolcrib.workspace.lock import Locked
from toolcrib.workspace.operations import (
    Operations,
    chosen_slugs,
    listing_path,
    operations_listed,
    read_operations,
)
from toolcrib.workspace.servers import allowed_origins, origins_of, servers_of, with_servers

MAX_LOGO_BYTES = 1024 * 1024
LOGO_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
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
        home = next(
            (declared for declared in reversed(stack) if declared.keys.keys() & {"openapi", "mcp"}), stack[-1]
        )
        toolkits.append(replace_field(home, keys=keys))
    return toolkits


def _mcp_server(keys: Json) -> McpServer | None:
    if not (mcp := keys.get("mcp")):
        return None
    command = tuple(mcp.get("command", ()))
    return McpServer(url=mcp.get("url"), command=command, env=mcp.get("env", {}), cwd=mcp.get("cwd"))


def configured(described: Toolkit, keys: Json, further_origins: tuple[str, ...] = ()) -> Toolkit:
    """A toolkit as its description has it, with the owner's keys applied."""
    tools = with_servers(described.tools, keys)
    origins, private_origins = allowed_origins(keys, further_origins)
    return replace(
        described,
        name=keys.get("name") or described.name or described.slug,
        description=keys.get("description") or described.description,
        base_url=next(iter(servers_of(tools)), keys.get("base_url")),
        mcp=_mcp_server(keys),
        origins=origins,
        private_origins=private_origins,
        secret=keys.get("secret"),
        per_user=keys.get("per_user", False),
        oauth=keys.get("oauth"),
        headers=keys.get("headers", {}),
        tools=tuple(tools),
    )


def _with_logo(toolkit: Toolkit, declared: Declared, reader: FileReader) -> Toolkit:
    if not (logo := declared.keys.get("logo")):
        return toolkit
    if not logo.lower().endswith(LOGO_ENDINGS) or len(reader.kept(logo)) > MAX_LOGO_BYTES:
        raise declared.location.error(
            "logo: expected a PNG, JPEG, GIF, WebP or SVG file of at most 1 MB.", "logo"
        )
    return replace(toolkit, logo=logo, files=toolkit.files | {logo: reader.keep(logo)})


def _warn_of_reach(toolkit: Toolkit, declared: Declared, found: Declarations) -> None:
    if closed := [
        origin for origin in origins_of(servers_of(toolkit.tools)) if origin not in toolkit.origins
    ]:
        message = (
            f"the description of {toolkit.slug} names {', '.join(closed)}, which stays closed. "
            "To allow it, add it to `origins`."
        )
        found.warnings.append(declared.location.problem(message, "origins"))
    if toolkit.tools and not (toolkit.base_url or toolkit.mcp):
        message = f"the description of {toolkit.slug} names no server to call. Give the toolkit a `base_url`."
        found.warnings.append(declared.location.problem(message))


def _listed(declared: Declared, locked: Locked, reader: FileReader, found: Declarations) -> Operations | None:
    """None where the MCP server has never answered. That must not hold up the other toolkits."""
    if declared.keys.get("openapi"):
        raise declared.location.error("mcp: a toolkit takes `openapi` or `mcp`, not both.", "mcp")
    try:
        content = reader.read(path := listing_path(declared))
    except DefinitionError:
        message = f"{declared.slug} offers none of its MCP server's tools until they have been read."
        found.warnings.append(declared.location.problem(message, "mcp"))
        found.unlisted += (f"{slug_prefix(declared.slug)}_".lower(),)
        return None
    return operations_listed(content, path, declared.slug, declared.keys, locked.slugs)


def start_toolkit(
    declared: Declared, locked: Locked, reader: FileReader, found: Declarations, cache: Path | None
) -> tuple[Toolkit, Locked]:
    """The toolkit with no tools yet. Those of its description join the declarations."""
    keys, slug = declared.keys, declared.slug
    if slug == BUILTIN_TOOLKIT:
        raise declared.location.error(f"the toolkit name {slug} is taken by the built-in tools.")
    described, chosen, slugs, remembered = Toolkit(slug=slug), set[str](), dict[str, str](), tuple[str, ...]()
    operations = None
    if keys.get("mcp"):
        operations = _listed(declared, locked, reader, found)
    elif keys.get("openapi"):
        operations = read_operations(slug, keys["openapi"], locked.slugs, reader, cache)
    if operations:
        described, chosen, slugs = (
            operations.toolkit,
            chosen_slugs(operations, declared, found),
            operations.slugs,
        )
        found.warnings.extend(operations.skipped)
        if "origins" not in keys and not keys.get("base_url"):
            remembered = locked.origins or origins_of(servers_of(with_servers(described.tools, keys)))
    toolkit = _with_logo(configured(described, keys, remembered), declared, reader)
    _warn_of_reach(toolkit, declared, found)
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
        if key in CODE_KEYS:
            members = vars(load_module(path, reader))
            if not callable(members.get(name)):
                raise declared.location.error(
                    f"{tool.slug}: {key}: {path} has no function {name}.{did_you_mean(name, members)}", key
                )
            try:
                inspect.signature(members[name]).bind(*_SIGNATURES[key].split(", "))
            except TypeError as error:
                raise declared.location.error(
                    f"{tool.slug}: {key}: {name} must take ({_SIGNATURES[key]}).", key
                ) from error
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


def _placed(tool: Tool, declared: Declared, toolkit: Toolkit) -> tuple[Tool, tuple[str, ...]]:
    """A tool written by hand with its servers filled in, and the origins that its author typed in full."""
    if tool.mcp and not toolkit.mcp:
        message = f"{tool.slug}: toolkit: it extends a tool of an MCP server, so it belongs in that toolkit."
        raise declared.location.error(message, "toolkit")
    typed = origins_of(e.server for e in tool.api.values()) if declared.keys.get("api") else ()
    if toolkit.origins and (foreign := [origin for origin in typed if origin not in toolkit.origins]):
        message = f"{tool.slug}: api: {foreign[0]} is not among the `origins` of the toolkit {toolkit.slug}. Add it."
        raise declared.location.error(message, "api")
    if declared.keys.get("api") and not toolkit.base_url and not all(e.server for e in tool.api.values()):
        message = (
            f"{tool.slug}: api: a path needs a toolkit with a `base_url`. Name one, or write a full URL."
        )
        raise declared.location.error(message, "api")
    api = {name: e if e.server else replace(e, server=toolkit.base_url or "") for name, e in tool.api.items()}
    return replace(tool, api=api), typed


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
                tool, origins = _placed(tool, declared, toolkit)
                needed = _code_files(tool, declared, reader) | _knowledge_files(tool, declared, reader)
                files |= {path: reader.keep(path) for path in sorted(needed)}
                typed += origins
                tools.append(tool)
    return replace(
        toolkit,
        tools=tuple(tools),
        disabled=tuple(disabled),
        files=files,
        origins=tuple(dict.fromkeys([*toolkit.origins, *typed])),
        private_origins=tuple(dict.fromkeys([*toolkit.private_origins, *typed])),
    )
