"""What a session narrows its caller's tools to. It can never add one."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.tool import PROXY, Json, Tool, hint_tags


class Choice(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Names in lower case. With `enable`, only those; and none of `disable`."""

    enable: tuple[str, ...] | None = None
    disable: tuple[str, ...] = ()

    @classmethod
    def only(cls, names: Iterable[str] | None) -> "Choice":
        listed = [names] if isinstance(names, str) else names
        return cls(None if listed is None else tuple(name.lower() for name in listed))

    def admits(self, *names: str) -> bool:
        is_enabled = self.enable is None or any(name in self.enable for name in names)
        return is_enabled and not any(name in self.disable for name in names)


EVERYTHING = Choice()
EVERY_TOOL = "*"  # in `Scope.preload`


class OwnTool(Struct, frozen=True):
    """A tool that the session's client runs itself. Search shows it, and we cannot call it."""

    slug: str
    description: str = ""
    input_schema: Json = {}


class Scope(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    toolkits: Choice = EVERYTHING
    slugs: Choice = EVERYTHING
    tags: Choice = EVERYTHING
    tools: dict[str, Choice] = {}  # by toolkit
    toolkit_tags: dict[str, Choice] = {}  # by toolkit, in place of `tags`
    accounts: dict[str, str] = {}  # toolkit -> the connected account to use
    meta: Choice = EVERYTHING  # among the meta tools by our names, and `proxy`
    preload: tuple[str, ...] = ()  # slugs that are listed beside the meta tools
    own_tools: tuple[OwnTool, ...] = ()
    composio_names: bool = False  # for the meta tools
    code_mode: bool = False  # `run_code` is listed with them

    @classmethod
    def of(
        cls,
        toolkits: Iterable[str] | None,
        slugs: Iterable[str] | None,
        tags: Iterable[str] | None,
        code_mode: bool = False,
    ) -> "Scope":
        return cls(
            toolkits=Choice.only(toolkits),
            slugs=Choice.only(slugs),
            tags=Choice.only(tags),
            code_mode=code_mode,
        )

    @property
    def narrows(self) -> bool:
        return bool(self.tools or self.toolkit_tags) or {self.toolkits, self.slugs, self.tags} != {EVERYTHING}

    def admits(self, tool: Tool) -> bool:
        tags = [tag.lower() for tag in (*tool.tags, *hint_tags(tool))]
        return (
            self.toolkits.admits(tool.toolkit)
            and self.slugs.admits(tool.slug.lower())
            and self.tools.get(tool.toolkit, EVERYTHING).admits(tool.slug.lower())
            and self.toolkit_tags.get(tool.toolkit, self.tags).admits(*tags)
        )

    def has_whole(self, toolkit: str) -> bool:
        """A raw request could stand in for any tool of the toolkit, so it takes all of them."""
        choices = {self.slugs, self.tools.get(toolkit, EVERYTHING), self.toolkit_tags.get(toolkit, self.tags)}
        return self.toolkits.admits(toolkit) and self.meta.admits(PROXY) and choices == {EVERYTHING}


def with_code_mode(scope: Scope | None, is_asked: bool) -> Scope | None:
    return replace(scope or Scope(), code_mode=True) if is_asked else scope
