"""Reads each file of the layers into the toolkits, tools and agents that it declares."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any, Literal

from toolcrib.core.decorator import keys_of
from toolcrib.core.errors import DefinitionError, Problem, did_you_mean
from toolcrib.core.tool import CODE_KEYS, SLUG, Json, Tool
from toolcrib.sources.base import SOURCES
from toolcrib.usercode.signatures import Signature
from toolcrib.workspace.as_typed import read_as_typed
from toolcrib.workspace.evals import EVAL_FILES
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.folder import SHARED, beside
from toolcrib.workspace.formats import AGENT_SLUG, TOOLKIT_SLUG, AgentFile, ToolFile, ToolKeys
from toolcrib.workspace.locations import FileLocation, checked
from toolcrib.workspace.slips import slips_in

Layer = Literal["builtin", "shared", "workspace", "agent", "portal"]
BUILTIN_MODULES = ("files", "http", "knowledge", "suggestions")
_DOCUMENTS = (".yaml", ".yml", ".json")


@dataclass(frozen=True, eq=False)
class Declared:
    """A toolkit, tool or agent as written: only the keys that its author gave."""

    slug: str
    keys: Json
    location: FileLocation
    layer: Layer
    agent: str | None = None  # whose own it is, in layer 3
    compiled: Tool | None = None  # an imported tool needs no building
    is_app: bool = False  # in the copy that `add` made, which lies under the files that people write


@dataclass
class Declarations:
    toolkits: list[Declared] = field(default_factory=list)
    tools: list[Declared] = field(default_factory=list)
    triggers: list[Declared] = field(default_factory=list)
    agents: list[Declared] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    slips: list[Problem] = field(default_factory=list)  # warnings that may well be the cause of a problem
    # Slugs in lower case that broken files declare: what refers to them gets no second error.
    broken: set[str] = field(default_factory=set)

    # How the slugs start, in lower case, of servers whose tools are not known yet.
    unlisted: tuple[str, ...] = ()

    # By toolkit, the further files that declare it: its server's list of tools, and its tools' queries.
    listings: dict[str, list[str]] = field(default_factory=dict)
    # Toolkits that an environment gives a base URL, so that they need none of their own.
    placed_later: frozenset[str] = frozenset()
    dropped: list[str] = field(default_factory=list)  # the portal's edits of operations that are gone

    def excuses(self, slug: str) -> bool:
        """Whether its absence has been reported already."""
        return slug.lower() in self.broken or slug.lower().startswith(self.unlisted)

    @contextmanager
    def collecting(self, *slugs: str) -> Iterator[None]:
        """Note a DefinitionError and go on, so that one run names every broken file."""
        try:
            yield
        except DefinitionError as error:
            self.problems.extend(error.problems)
            self.broken.update(slug.lower() for slug in slugs)


def check_slug(slug: str, location: FileLocation, kind: str = "tool") -> None:
    if not SLUG.fullmatch(slug):
        rule = "up to 64 letters, digits, _ and -, starting with a letter or _"
        raise location.error(f"{slug!r} cannot be a {kind}'s slug. Use {rule}.")


def _anchored(keys: Json, file: str) -> Json:
    """With the files that the keys name relative to the workspace, so that they can be inherited."""
    documents = (source.toolkit_key or "" for source in SOURCES.all.values() if source.names_file())
    return keys | {key: beside(file, keys[key]) for key in (*CODE_KEYS, "logo", *documents) if keys.get(key)}


def _parsed(
    path: str, reader: FileReader, model: type[ToolFile | AgentFile], found: Declarations
) -> tuple[Any, FileLocation]:
    document, location = read_as_typed(reader.read(path), path, model)
    slips = slips_in(document, location)
    found.slips += slips
    found.warnings += slips
    return document, location


def read_tool_file(
    path: str, layer: Layer, agent: str | None, reader: FileReader, found: Declarations
) -> None:
    document, location = _parsed(path, reader, ToolFile, found)
    sections = document if isinstance(document, dict) else {}
    if "openapi" in sections or "swagger" in sections:
        raise location.error(
            "this is an API spec, not a tool file. Start its name with _, or run `toolcrib import` on it."
        )
    names = [
        name
        for key in ("toolkits", "tools", "triggers")
        if isinstance(sections.get(key), dict)
        for name in sections[key]
    ]
    with found.collecting(*names):
        file = checked(ToolFile, document, location)
        is_app = file.app is not None
        home = {"toolkit": next(iter(file.toolkits))} if is_app and file.toolkits else {}
        for slug, toolkit in file.toolkits.items():
            here, keys = location.within("toolkits", slug), toolkit.model_dump(exclude_unset=True)
            if not TOOLKIT_SLUG.fullmatch(slug):
                raise here.error(
                    f"{slug!r} cannot be a toolkit's slug. Use a letter, then up to 39 letters, digits, _ and -."
                )
            found.toolkits.append(
                Declared(slug.lower(), _anchored(keys, path), here, layer, agent, is_app=is_app)
            )
        for slug, tool in file.tools.items():
            here, keys = location.within("tools", slug), tool.model_dump(exclude_unset=True)
            check_slug(slug, here)
            found.tools.append(
                Declared(slug, home | _anchored(keys, path), here, layer, agent, is_app=is_app)
            )
        for slug, trigger in file.triggers.items():
            check_slug(slug, here := location.within("triggers", slug), "trigger")
            keys = trigger.model_dump(exclude_unset=True, by_alias=True)
            found.triggers.append(Declared(slug, home | keys, here, layer, agent, is_app=is_app))


def declare_function(
    function: Callable[..., Any], reference: str, location: FileLocation, given: Json
) -> tuple[str, Json]:
    """A function's slug and keys: what `given` says, and for the rest what its signature does."""
    given = dict(given)
    try:
        signature = Signature(function)
        slug = str(given.pop("slug", signature.name))
        keys = checked(ToolKeys, given, location).model_dump(exclude_unset=True)
        if "api" in keys or "handler" in keys:
            raise DefinitionError(
                f"{slug}: a function is its own handler. Use ctx.api instead of api or handler."
            )
        derived = {"description": signature.description} if signature.description else {}
        described = {} if "parameters" in keys else {"parameters": signature.input_schema()}
        runs = {"function": reference, "output_schema": signature.output_schema()}
    except DefinitionError as error:
        raise DefinitionError(*(location.problem(problem.message) for problem in error.problems)) from error
    check_slug(slug, location)
    return slug, derived | described | _anchored(keys, location.file) | runs


def load_module(path: str, reader: FileReader) -> ModuleType:
    modules = reader.modules(path)
    try:
        return modules.load(path)
    except (Exception, SystemExit) as error:
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in reader.python
        ]
        file, line = (
            (frames[-1].filename, frames[-1].lineno) if frames else (path, getattr(error, "lineno", None))
        )
        is_import = isinstance(error, ModuleNotFoundError)
        advice = ". Install it, or if it is a helper of yours, start its name with _" if is_import else ""
        raise DefinitionError(Problem(f"{type(error).__name__}: {error}{advice}", file, line)) from error


def function_fault(path: str, name: str, signature: str, reader: FileReader) -> str | None:
    """Why the file has no function of this name that can be called so."""
    members = vars(load_module(path, reader))
    if not callable(members.get(name)):
        return f"{path} has no function {name}.{did_you_mean(name, members)}"
    try:
        inspect.signature(members[name]).bind(*signature.split(", "))
    except TypeError:
        return f"{name} must take ({signature})."
    return None


def _read_module(module: ModuleType, home: str, layer: Layer, agent: str | None, found: Declarations) -> None:
    marked = {name: value for name, value in vars(module).items() if keys_of(value) is not None}
    if not marked:
        found.warnings.append(
            Problem("has no function marked @tool. If it is a helper, start its name with _.", home)
        )
    for name, function in marked.items():
        line = getattr(getattr(inspect.unwrap(function), "__code__", None), "co_firstlineno", None)
        location = FileLocation(home, line=line)
        with found.collecting(name):
            slug, keys = declare_function(function, f"{home}:{name}", location, keys_of(function) or {})
            found.tools.append(Declared(slug, keys, location, layer, agent))


def read_agent_file(path: str, slug: str, layer: Layer, reader: FileReader, found: Declarations) -> None:
    document, location = _parsed(path, reader, AgentFile, found)
    if not AGENT_SLUG.fullmatch(slug):
        raise location.error(f"{slug!r} cannot be an agent's id. Use up to 64 letters, digits, _, . and -.")
    if any(agent.slug.lower() == slug.lower() for agent in found.agents):
        raise location.error(f"the agent {slug} is defined twice. Keep one file.")
    keys = checked(AgentFile, document, location).model_dump(exclude_unset=True, exclude={"schema_"})
    found.agents.append(Declared(slug, keys, location, layer))


def _read_file(path: str, reader: FileReader, found: Declarations) -> None:
    top, *parts = path.split("/")
    if top == "knowledge" or any(part.startswith(("_", "~$")) for part in parts):
        return
    layer: Layer = "shared" if top == SHARED else "workspace" if top == "tools" else "agent"
    agent = parts[0] if layer == "agent" else None
    if agent and len(parts) == 2 and parts[1].lower() in [f"agent{ending}" for ending in _DOCUMENTS]:
        read_agent_file(path, agent, layer, reader, found)
    elif agent and (len(parts) < 3 or parts[1] != "tools"):
        if path.lower().endswith(_DOCUMENTS) and "/".join(parts[1:]) not in EVAL_FILES:
            message = (
                "is not read. An agent is agents/<id>/agent.yaml, and its tools are in agents/<id>/tools/."
            )
            found.warnings.append(Problem(message, path))
    elif path.lower().endswith(_DOCUMENTS):
        read_tool_file(path, layer, agent, reader, found)
    elif path.endswith(".py"):
        _read_module(load_module(path, reader), path, layer, agent, found)
    elif path.lower().removesuffix(".txt").endswith(_DOCUMENTS):
        found.warnings.append(Problem("is not read, because its name ends in .txt.", path))


def read_builtins(found: Declarations) -> None:
    for name in BUILTIN_MODULES:
        module = import_module(f"toolcrib.builtin.{name}")
        _read_module(module, module.__name__, "builtin", None, found)


def read_layers(reader: FileReader) -> Declarations:
    found = Declarations()
    for path in reader.paths:
        with found.collecting():
            _read_file(path, reader, found)
    # Most workspaces are imports alone, and need not pay for the built-ins.
    if found.agents or any(tool.keys.get("extends") for tool in found.tools):
        read_builtins(found)
    return found
