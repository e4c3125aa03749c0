"""Which tools a listing asks for. The same filters serve Python, the command and REST."""

from collections.abc import Iterable

from msgspec import Struct

from toolcrib.core.call import Call
from toolcrib.core.principal import Principal
from toolcrib.core.tool import Tool, hint_tags


def names(value: str | Iterable[str] | None) -> tuple[str, ...]:
    """One name or several, as several."""
    return (value,) if isinstance(value, str) else tuple(value or ())


class Selection(Struct, frozen=True, kw_only=True):
    principal: Principal
    toolkit_versions: dict[str, str] = {}
    slugs: tuple[str, ...] = ()
    toolkits: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()  # it has one of these
    scopes: tuple[str, ...] = ()  # it needs one of these
    important: bool = False
    include_deprecated: bool = True
    search: str | None = None
    limit: int | None = None
    for_model: bool = False  # with `read_result`; with discovery, the meta tools in place of the list

    @classmethod
    def of(cls, call: Call) -> "Selection":
        """The tools as whoever makes this call sees them."""
        return cls(principal=call.principal, toolkit_versions=call.toolkit_versions)

    @property
    def narrows(self) -> bool:
        """Whether `narrow` could leave a tool out."""
        filters = (
            self.slugs,
            self.toolkits,
            self.tags,
            self.scopes,
            self.important,
            not self.include_deprecated,
        )
        return any(filters) or bool(self.principal.scope and self.principal.scope.narrows)

    def narrow(self, tools: Iterable[Tool]) -> list[Tool]:
        """By every filter but `search` and `limit`."""
        slugs, toolkits, tags = (
            {name.lower() for name in given} for given in (self.slugs, self.toolkits, self.tags)
        )
        kept = [
            tool
            for tool in tools
            if (not slugs or tool.slug.lower() in slugs)
            and (not toolkits or tool.toolkit in toolkits)
            and (not tags or any(tag.lower() in tags for tag in (*tool.tags, *hint_tags(tool))))
            and (not self.scopes or any(scope in self.scopes for scope in tool.scopes))
            and (self.include_deprecated or not tool.deprecated)
            and (self.principal.scope is None or self.principal.scope.admits(tool))
        ]
        if self.important:
            # A toolkit that marks nothing as important has nothing less important either.
            marking = {tool.toolkit for tool in kept if tool.important}
            kept = [tool for tool in kept if tool.important or tool.toolkit not in marking]
        return kept
