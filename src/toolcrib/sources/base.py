"""What every source of tools is. A package adds one with an entry point in the group `toolcrib.sources`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.call import Content
from toolcrib.core.errors import CallError, DefinitionError, Problem, UsageError
from toolcrib.core.http import Reply, Request
from toolcrib.core.plugins import Registry
from toolcrib.core.tool import Json, Tool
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


class Written(Struct, frozen=True, kw_only=True):
    """A tool that is written by hand, or extends another, as its source is given it to check."""

    tool: Tool  # its `spec` is the value of the source's key, or else what it inherits
    keys: Json  # as its author gave them
    toolkit: Toolkit  # with no tools yet
    has_base_url: bool  # now, or once an environment gives one
    # A file's path and text, by its name and the file that names it. Empty stands for the tool's own file.
    read: Callable[[str, str], tuple[str, str]]
    read_blob: Callable[[str], bytes]  # one of `toolkit.files`, by its hash
    warn: Callable[[str], None]


class Subject(Struct, frozen=True):
    """What someone named in order to import it."""

    keys: Json  # the toolkit's keys that follow from it
    file: str | None = None  # the path or URL of a file that describes the tools
    login: tuple[str, str] | None = None  # a user name and password that it held, which become a secret


class Examined(Struct, frozen=True):
    """What a server said when it was imported."""

    content: bytes | None = None  # of the source's `kept_file`
    warnings: list[str] = []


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
    label: ClassVar[str] = ""  # beside each of its tools, as in "MCP"
    # The key of a toolkit that chooses this source. Its value arrives as `settings`.
    toolkit_key: ClassVar[str | None] = None
    # The key of a tool that is written by hand. Its value becomes `Tool.spec`.
    tool_key: ClassVar[str | None] = None
    text_hint: ClassVar[str] = ""  # where that value is text: how to write it in the portal's form
    # With neither of these two, a `toolkit_key` names a file that describes the tools.
    is_listed: ClassVar[bool] = False  # `fetch` asks a server for them at each sync
    has_settings: ClassVar[bool] = False  # they follow from the key's value alone
    kept_file: ClassVar[str | None] = None  # the name under which an import keeps that file
    files_only: ClassVar[tuple[str, ...]] = ()  # fields of `settings` that may not arrive over HTTP
    takes_admin: ClassVar[bool] = False  # a member may not write or change such a toolkit
    follows_pages: ClassVar[bool] = False  # `compile` checks `paginate`, and `run` obeys it

    @classmethod
    def names_file(cls) -> bool:
        return not (cls.is_listed or cls.has_settings)

    @classmethod
    def key_types(cls) -> dict[str, tuple[Any, str]]:
        """For each of its two keys, the type that pydantic checks it against, and a sentence that describes it.

        Settings that name no file are a `FileKeys` model, from which the portal makes its form.
        """
        return {}

    @classmethod
    def urls(cls, settings: Any) -> list[str]:
        """What the toolkit may reach, since its author typed it."""
        return []

    @classmethod
    def only_for_files(cls, settings: Any) -> str | None:
        """What in these settings may not arrive over HTTP."""
        return next((f"`{key}`" for key in cls.files_only if key in settings), None)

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

    @classmethod
    def compile(cls, written: Written) -> Tool:
        """The tool with its `spec` checked, and with what follows from it, such as its arguments and hints.

        Raises DefinitionError. A problem with a line and no file is at that line of the text of `tool_key`.
        """
        return written.tool

    @classmethod
    def written_text(cls, tool: Tool) -> str:
        """What the tool runs, for a person to read."""
        return ""

    @classmethod
    def subject(cls, given: str, root: Path) -> Subject:
        """For a source that `import` takes. Raises UsageError."""
        raise UsageError(f"{cls.title or source_name(cls)} cannot be imported this way.")

    @classmethod
    def kept_form(cls, content: bytes, name: str) -> bytes:
        """A file that someone gave, as the content of `kept_file`. Raises DefinitionError."""
        return content

    @classmethod
    async def examine(
        cls, toolkit: Toolkit, access: "Access", root: Path | None, deadline: float
    ) -> Examined:
        """Asks the server once, when it is imported with no file. Raises CallError."""
        return Examined()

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


def settings_keys() -> list[str]:
    """The keys of a toolkit that name a server. Like its base URL, they are no part of a version."""
    return [each.toolkit_key for each in SOURCES.all.values() if each.toolkit_key and not each.names_file()]


def server_sources() -> dict[str, type[Source]]:
    """Those whose toolkit can be made from a server's address."""
    return {name: each for name, each in SOURCES.all.items() if each.kept_file or not each.names_file()}
