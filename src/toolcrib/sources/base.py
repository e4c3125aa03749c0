"""What every source of tools is. A package adds one with an entry point in the group `toolcrib.sources`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.call import Content
from toolcrib.core.errors import CallError, DefinitionError, Problem
from toolcrib.core.http import Reply, Request
from toolcrib.core.plugins import Registry
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit

if TYPE_CHECKING:
    from toolcrib.credentials.access import Access
    from toolcrib.sources.execution import Execution

SOURCES: "Registry[type[Source]]" = Registry("toolcrib.sources", "source of tools")


class Described(Struct, frozen=True):
    """A toolkit as its description, or its server's list, alone has it."""

    toolkit: Toolkit
    slugs: dict[str, str]  # each operation's own name -> its slug, in the order of the tools
    skipped: list[Problem] = []
    mended: list[Problem] = []


class Output(Struct, kw_only=True):
    """What running a tool gave. A source may also raise CallError."""

    value: Any = None
    content: tuple[Content, ...] = ()
    reply: Reply | None = None  # the one that a template sees
    failure: CallError | None = None
    incomplete: str | None = None  # why a list lacks its last pages, or a stream its end
    gap: str | None = None  # why some of the reply's letters may be wrong
    headers: dict[str, str] = {}  # those of the reply that say what its body does not


class Source:
    """One instance serves a process. Import heavy libraries inside the methods that need them."""

    title: ClassVar[str] = ""  # as in "an MCP server"
    # The key of a toolkit that chooses this source. Its value arrives as `settings`.
    toolkit_key: ClassVar[str | None] = None
    # The key of a tool that is written by hand. Its value becomes `Tool.spec`.
    tool_key: ClassVar[str | None] = None
    # True where `fetch` asks a server for its tools. Otherwise a `toolkit_key` names a file that describes them.
    is_listed: ClassVar[bool] = False
    files_only: ClassVar[tuple[str, ...]] = ()  # fields of `settings` that may not arrive over HTTP

    @classmethod
    def key_types(cls) -> dict[str, tuple[Any, str]]:
        """For each of its two keys, the type that pydantic checks it against, and a sentence that describes it.

        The settings of a source that `is_listed` are a `FileKeys` model, from which the portal makes its form.
        """
        return {}

    @classmethod
    def urls(cls, settings: Any) -> list[str]:
        """What the toolkit may reach, since its author typed it."""
        return []

    @classmethod
    def configure(cls, toolkit: Toolkit, settings: Any) -> Toolkit:
        """Set `has_program` on it if calls run something on this machine."""
        return replace(toolkit, kind=source_name(cls), settings=settings)

    @classmethod
    def describe(
        cls, slug: str, settings: Any, path: str, read: Callable[[str], bytes], locked: Mapping[str, str]
    ) -> Described:
        """The tools in the file at `path`. An operation that is in `locked` keeps that slug."""
        return Described(Toolkit(slug=slug), {})

    @classmethod
    async def fetch(cls, toolkit: Toolkit, access: "Access", root: Path | None, deadline: float) -> Json:
        """The server's list of tools. It is kept as the file that `describe` reads."""
        raise NotImplementedError

    def preview(self, execution: "Execution", arguments: Json) -> list[Request]:
        """What `run` would send, for a dry run."""
        return []

    async def run(self, execution: "Execution", arguments: Json) -> Output:
        raise NotImplementedError

    async def close(self) -> None:
        """End whatever it keeps between calls."""


def source_name(source: type[Source]) -> str:
    return next(name for name, each in SOURCES.all.items() if each is source)


def source_in(keys: Json) -> tuple[type[Source] | None, Any]:
    """The source that a toolkit's keys choose, and its settings."""
    chosen = [
        source for source in SOURCES.all.values() if source.toolkit_key and keys.get(source.toolkit_key)
    ]
    if len(chosen) > 1:
        first, second = (source.toolkit_key for source in chosen[:2])
        raise DefinitionError(f"{second}: a toolkit takes `{first}` or `{second}`, not both.")
    return (chosen[0], keys[chosen[0].toolkit_key or ""]) if chosen else (None, None)


def listing_name(slug: str, source: type[Source]) -> str:
    """The file that holds what a toolkit's server last listed."""
    return f"_{slug}.{source.toolkit_key}.json"


def listed_sources() -> dict[str, type[Source]]:
    return {name: source for name, source in SOURCES.all.items() if source.is_listed}
