"""The `mcp.json` in which an MCP client lists its servers, as a toolkit's keys."""

import re
from typing import Any

from toolcrib.core.documents import decode_text, parse_document
from toolcrib.core.errors import DefinitionError, Problem
from toolcrib.core.tool import Json
from toolcrib.openapi.loose import brief, mapping, sequence

_SECTIONS = ("mcpServers", "servers", "mcp_servers", "context_servers", "mcp")
_URL_KEYS = ("url", "serverUrl", "httpUrl")
_READ = {*_URL_KEYS, "command", "args", "env", "environment", "cwd", "headers", "type", "transport"}
# Editors allow comments and a last comma. Strings come first, so that a URL's // is no comment.
_BEYOND_JSON = re.compile(r'("(?>[^"\\\n]|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?>[^"\\\n]|\\.)*+"?)|,(?=\s*+[}\]])')
_OF_THE_CLIENT = ("workspaceFolder", "workspaceFolderBasename", "workspaceRoot", "userHome", "pathSeparator")
_VARIABLE = re.compile(r"\$\{([^{}]*+)\}")


def read_client_settings(content: bytes, file: str, name: str) -> tuple[Json, list[Problem]]:
    """The keys of the file's one server, or of the one called `name`, and what was left out of them."""
    servers = _servers(_document(content, file))
    if not servers:
        raise DefinitionError(
            Problem("this is not an MCP client's settings: it lists no `mcpServers`.", file)
        )
    chosen = [key for key in servers if len(servers) == 1 or _slug(key) == _slug(name)]
    if len(chosen) != 1:
        choices = brief(", ".join(map(_slug, servers)), 400)
        raise DefinitionError(
            Problem(f"these settings list several servers. Choose one with --name: {choices}.", file)
        )
    try:
        keys = _keys(entry := servers[chosen[0]])
    except ValueError as error:
        raise DefinitionError(Problem(f"{brief(chosen[0])}: {error}", file)) from None
    unread = brief(", ".join(key for key in entry if key not in _READ), 400)
    return keys, [Problem(f"{brief(chosen[0])}: these settings were left out: {unread}.", file)] * bool(
        unread
    )


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")


def _document(content: bytes, file: str) -> Any:
    text = decode_text(content, file)
    if not file.lower().endswith((".yaml", ".yml")):
        text = _BEYOND_JSON.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
        text = _LAST_COMMA.sub(lambda found: found[1] or "", text).strip(" ")
        text = f"{{{text}}}" if text.lstrip().startswith('"') else text  # a README shows only the entry
    return parse_document(text.encode(), file)


def _is_server(entry: Any) -> bool:
    return isinstance(entry, dict) and any(
        isinstance(entry.get(k), str | list) for k in (*_URL_KEYS, "command")
    )


def _servers(document: Any) -> dict[str, Json]:
    root = mapping(document)
    sections = [holder.get(key) for holder in (root, mapping(root.get("mcp"))) for key in _SECTIONS]
    for section in (*sections, {"server": root}, root):
        if servers := {name: entry for name, entry in mapping(section).items() if _is_server(entry)}:
            return servers
    return {}


def _keys(entry: Json) -> Json:
    if "sse" in (entry.get("type"), entry.get("transport")):
        raise ValueError("the old SSE transport is not supported. Give the server's streamable HTTP URL.")
    if url := next((entry[key] for key in _URL_KEYS if entry.get(key)), None):
        return {"mcp": {"url": _literal(url)}, "headers": _filled_later(entry.get("headers"))}
    command = [_literal(word) for word in (*sequence(entry.get("command")), *sequence(entry.get("args")))]
    # With no arguments apart, a command is often a whole line.
    is_line = len(command) == 1 and not command[0].startswith("/") and "\\" not in command[0]
    env = _filled_later(entry.get("env") or entry.get("environment"))
    return {
        "mcp": {
            "command": command[0] if is_line else command,
            "env": env,
            "cwd": _literal(entry.get("cwd") or ""),
        }
    }


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _literal(value: Any) -> str:
    if found := _VARIABLE.search(text := _text(value)):
        raise ValueError(
            f"{brief(found[0])} is filled in only in `env` and `headers`. Write its value here instead."
        )
    return text


def _filled_later(values: Any) -> dict[str, str]:
    def ours(found: re.Match[str]) -> str:
        if not re.fullmatch(r"[A-Za-z_]\w*", name := found[1].removeprefix("env:")) or name in _OF_THE_CLIENT:
            raise ValueError(
                f"only the client can fill in {brief(found[0])}. Write ${{NAME}} for a variable."
            )
        return f"${{{name}}}"

    return {
        name: _VARIABLE.sub(ours, _text(value))
        for name, value in mapping(values).items()
        if value is not None
    }
