"""Hands a hand-written tool to its source, and gives what the source finds a place in the workspace's files."""

from dataclasses import dataclass

from msgspec.structs import replace

from toolcrib.core.documents import decode_text
from toolcrib.core.errors import DefinitionError, Problem
from toolcrib.core.tool import DEFAULT_TOOLKIT, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.sources.base import SOURCES, Written
from toolcrib.workspace.declarations import Declarations, Declared
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.folder import beside


def _placed(problem: Problem, declared: Declared, key: str) -> Problem:
    location, message = declared.location, f"{declared.slug}: {problem.message}"
    if problem.file:
        return replace(problem, message=message)
    at_key = location.problem(message, problem.message.partition(":")[0])
    text = declared.keys.get(key)
    if not (problem.line and isinstance(text, str) and "\n" in text.strip()):
        return at_key
    # However YAML quoted or indented the text, its line is found again by what it says.
    wanted = "".join(text.splitlines()[problem.line - 1 : problem.line]).strip()
    lines = decode_text(location.text or b"", location.file).splitlines()
    first = (at_key.line or 1) + problem.line - 1
    found = (number for number, line in enumerate(lines, 1) if number >= first and wanted in line)
    if declared.layer != "portal" and (line := next(found, None)):
        return replace(at_key, line=line)
    return replace(at_key, message=f"{message} (Line {problem.line} of the text.)")


@dataclass(frozen=True)
class SourceChecks:
    toolkits: dict[str, Toolkit]
    reader: FileReader
    found: Declarations

    def checked(self, tool: Tool, declared: Declared) -> Tool:
        source, found = SOURCES[tool.source_name], self.found
        toolkit = self.toolkits.get(tool.toolkit, Toolkit(slug=tool.toolkit))
        if tool.toolkit not in self.toolkits and tool.toolkit != DEFAULT_TOOLKIT:
            return tool  # that the toolkit is missing or broken is reported instead

        def read(name: str, named_in: str) -> tuple[str, str]:
            path = beside(named_in or declared.location.file, name)
            text = decode_text(self.reader.read(path), path)
            found.listings.setdefault(tool.toolkit, []).append(path)
            return path, text

        def warn(message: str) -> None:
            found.warnings.append(_placed(Problem(message), declared, ""))

        written = Written(
            tool=tool,
            keys=declared.keys,
            toolkit=toolkit,
            has_base_url=bool(toolkit.base_url) or toolkit.slug in found.placed_later,
            read=read,
            read_blob=self.reader.blobs.__getitem__,
            warn=warn,
        )
        try:
            return source.compile(written)
        except DefinitionError as error:
            raise DefinitionError(
                *(_placed(p, declared, source.tool_key or "") for p in error.problems)
            ) from error
