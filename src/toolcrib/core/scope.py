"""What a session narrows its caller's tools to. It can never add one."""

from msgspec import Struct

from toolcrib.core.tool import Tool, hint_tags


class Choice(Struct, frozen=True, omit_defaults=True):
    """Names in lower case. With `enable`, only those; and none of `disable`."""

    enable: tuple[str, ...] | None = None
    disable: tuple[str, ...] = ()

    def admits(self, *names: str) -> bool:
        is_enabled = self.enable is None or any(name in self.enable for name in names)
        return is_enabled and not any(name in self.disable for name in names)


EVERYTHING = Choice()


class Scope(Struct, frozen=True, kw_only=True, omit_defaults=True):
    toolkits: Choice = EVERYTHING
    tags: Choice = EVERYTHING
    tools: dict[str, Choice] = {}  # by toolkit
    toolkit_tags: dict[str, Choice] = {}  # by toolkit, in place of `tags`
    accounts: dict[str, str] = {}  # toolkit -> the connected account to use

    def admits(self, tool: Tool) -> bool:
        tags = [tag.lower() for tag in (*tool.tags, *hint_tags(tool))]
        return (
            self.toolkits.admits(tool.toolkit)
            and self.tools.get(tool.toolkit, EVERYTHING).admits(tool.slug.lower())
            and self.toolkit_tags.get(tool.toolkit, self.tags).admits(*tags)
        )

    def has_whole(self, toolkit: str) -> bool:
        """A raw request could stand in for any tool of the toolkit, so it takes all of them."""
        is_narrowed = toolkit in self.tools or self.toolkit_tags.get(toolkit, self.tags) != EVERYTHING
        return self.toolkits.admits(toolkit) and not is_narrowed
