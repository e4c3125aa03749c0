"""A session's settings as Composio's clients send them, and the scope that they mean."""

from typing import Annotated, Any, Literal

import msgspec
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from toolcrib.core.errors import UsageError
from toolcrib.core.scope import EVERY_TOOL, Choice, OwnTool, Scope
from toolcrib.core.tool import Json
from toolcrib.server.rest.shapes import Name, Strict, Url

_UNKNOWN_HINTS = {"openworldhint", "createhint", "updatehint"}


def _lower(names: list[str] | None) -> tuple[str, ...] | None:
    return None if names is None else tuple(name.lower() for name in names)


class Names(Strict):
    enable: list[Name] | None = None
    disable: list[Name] | None = None

    def choice(self) -> Choice:
        return Choice(_lower(self.enable), _lower(self.disable) or ())


def _known_hints(tags: Names) -> Names:
    if unknown := _UNKNOWN_HINTS.intersection(_lower([*(tags.enable or ()), *(tags.disable or ())]) or ()):
        raise ValueError(
            f"Toolcrib does not mark tools with {min(unknown)}, so this filter cannot be enforced"
        )
    return tags


def _as_names(value: Any) -> Any:
    return {"enable": value} if isinstance(value, list) else value


Listed = Annotated[Names, BeforeValidator(_as_names)]
Tags = Annotated[Listed, AfterValidator(_known_hints)]


class ToolNames(Names):
    tags: Tags | None = None


class Switch(Strict):
    enable: bool | None = None


class Connections(Switch):
    callback_url: Url | None = None
    enable_wait_for_connections: bool | None = None
    enable_connection_removal: bool | None = None


class Executing(Strict):
    enable_multi_execute: bool | None = None


class Preload(Strict):
    tools: list[Name] | Literal["all"] = []


class CustomTool(Strict):
    slug: Name
    name: str = ""
    description: str = ""
    input_schema: Json = {}
    output_schema: Json | None = None
    extends_toolkit: Name | None = None
    preload: bool | None = None

    def echoed(self, group: str | None = None) -> Json:
        final = "_".join(filter(None, ("LOCAL", group or self.extends_toolkit, self.slug))).upper()
        return self.model_dump(exclude_none=True) | {"slug": final, "original_slug": self.slug}


class CustomToolkit(Strict):
    slug: Name
    name: str = ""
    description: str = ""
    preload: bool | None = None
    tools: list[CustomTool] = []


class Experimental(Strict):
    custom_tools: list[CustomTool] = []
    custom_toolkits: list[CustomToolkit] = []
    assistive_prompt_config: Json | None = Field(
        default=None, description="Accepted for Composio's clients, and ignored."
    )

    def echoed(self) -> Json:
        groups = [
            group.model_dump(exclude_none=True) | {"tools": [tool.echoed(group.slug) for tool in group.tools]}
            for group in self.custom_toolkits
        ]
        return {"custom_tools": [tool.echoed() for tool in self.custom_tools], "custom_toolkits": groups}


_AS_ECHOED = {"enable": "enabled", "disable": "disabled"}
_PATCHED_BY_FIELD = ("manage_connections", "multi_account")


def _renamed(value: Any, names: dict[str, str]) -> Any:
    if not isinstance(value, dict):
        return value
    return {names.get(key, key): _renamed(item, names) for key, item in value.items()}


def patched(echoed: Json, changes: Json) -> "NewSession":
    """The settings that were echoed, with each block of `changes` in place of its own. Null removes one."""
    given = _renamed(echoed, {new: old for old, new in _AS_ECHOED.items()})
    for key, block in changes.items():
        is_merged = key in _PATCHED_BY_FIELD and isinstance(block, dict)
        given[key] = given.get(key, {}) | block if is_merged else block
    try:
        return NewSession.model_validate({key: block for key, block in given.items() if block is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None


class NewSession(Strict):
    user_id: Name | None = None
    agent: Name | None = None
    toolkits: Listed = Names()
    tools: dict[Name, Annotated[ToolNames, BeforeValidator(_as_names)]] = {}
    tool_slugs: Listed = Field(Names(), description="Select tools by slug, from any toolkit.")
    tags: Tags = Names()
    auth_configs: dict[Name, Name] = {}
    connected_accounts: dict[Name, list[Name] | Name] = {}
    manage_connections: Connections = Connections()
    preload: Preload = Preload()
    code_mode: bool = Field(False, description="Add the meta tool `run_code`.")
    search: Switch = Switch()
    execute: Executing = Executing()
    proxy_execute: Switch = Switch()
    workbench: Json | None = Field(None, description="Ignored, because Toolcrib has no workbench.")
    multi_account: Switch = Switch()
    experimental: Experimental = Experimental()

    def _accounts(self) -> dict[str, str]:
        chosen = {
            name.lower(): [ids] if isinstance(ids, str) else ids
            for name, ids in self.connected_accounts.items()
        }
        if any(len(ids) > 1 for ids in chosen.values()):
            raise UsageError("A session takes one connected account for each toolkit.")
        return {name: ids[0] for name, ids in chosen.items() if ids}

    def scope(self) -> Scope:
        switches = {
            "search_tools": self.search.enable,
            "get_tool_schemas": self.search.enable,
            "call_tools": self.execute.enable_multi_execute,
            "connect_account": self.manage_connections.enable,
            "proxy": self.proxy_execute.enable,
        }
        echoed = self.experimental.echoed()
        own = [
            *echoed["custom_tools"],
            *(tool for group in echoed["custom_toolkits"] for tool in group["tools"]),
        ]
        return Scope(
            toolkits=self.toolkits.choice(),
            slugs=self.tool_slugs.choice(),
            tags=self.tags.choice(),
            tools={name.lower(): names.choice() for name, names in self.tools.items()},
            toolkit_tags={
                name.lower(): names.tags.choice() for name, names in self.tools.items() if names.tags
            },
            accounts=self._accounts(),
            meta=Choice(disable=tuple(name for name, is_on in switches.items() if is_on is False)),
            preload=(EVERY_TOOL,) if self.preload.tools == "all" else _lower(self.preload.tools) or (),
            own_tools=msgspec.convert(own, tuple[OwnTool, ...]),
            composio_names=True,
            code_mode=self.code_mode,
        )

    def echoed(self, user_id: str | None) -> Json:
        given = self.model_dump(exclude_unset=True, exclude_none=True, exclude={"experimental", "workbench"})
        echoed: Json = _renamed(given, _AS_ECHOED)
        return echoed | {
            "user_id": user_id or "",
            "preload": self.preload.model_dump(),
            "search": {"enable": self.search.enable is not False},
            "execute": {"enable_multi_execute": self.execute.enable_multi_execute is not False},
        }
