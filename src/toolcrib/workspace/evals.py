"""Reads an agent's `evals.yaml`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, RootModel

from toolcrib.core.errors import DefinitionError, did_you_mean
from toolcrib.core.evals import MOST_CASES, EvalCase
from toolcrib.core.keys import FileKeys, Text, key
from toolcrib.core.tool import Tool
from toolcrib.workspace.as_typed import arguments_as_typed, read_as_typed
from toolcrib.workspace.formats import Values
from toolcrib.workspace.locations import FileLocation, checked

EVAL_FILES = ("evals.yaml", "evals.yml", "evals.json")


class EvalKeys(FileKeys):
    ask: Annotated[Text, Field(pattern=r"\S")] = Field(description="What a user might say.")
    tool: Text = Field(description="The slug of the tool that should handle the request.")
    arguments: Values = key("Arguments that the model must give. It may give others too.", {})


class EvalFile(RootModel[list[EvalKeys]]):
    """Requests for a Toolcrib agent, each with the tool that should serve it."""


def eval_file(root: Path | None, agent: str) -> Path | None:
    paths = (root / "agents" / agent / name for name in EVAL_FILES) if root else ()
    return next((path for path in paths if path.is_file()), None)


def read_cases(root: Path, path: Path, agent: str, tools: Mapping[str, Tool]) -> list[EvalCase]:
    document, location = read_as_typed(path.read_bytes(), path.relative_to(root).as_posix(), EvalFile)
    return cases_in(document, location, agent, tools)


def cases_in(document: Any, location: FileLocation, agent: str, tools: Mapping[str, Tool]) -> list[EvalCase]:
    """`tools` are the agent's, by slug in lower case. It names every wrong line at once."""
    if not (document and isinstance(document, list)):
        raise location.error("expected a list of lines such as: - {ask: Where is order 7?, tool: getOrder}")
    if len(document) > MOST_CASES:
        raise location.error(f"an agent may have at most {MOST_CASES:,} requests.")
    cases, problems = [], []
    for index, entry in enumerate(document):
        try:
            cases.append(_case(entry, location.within(index), agent, tools))
        except DefinitionError as error:
            problems.append(error.problems)
    if problems:
        raise DefinitionError(*(problem for each in problems for problem in each))
    return cases


def _case(entry: Any, location: FileLocation, agent: str, tools: Mapping[str, Tool]) -> EvalCase:
    keys = checked(EvalKeys, entry, location)
    if (tool := tools.get(keys.tool.strip().lower())) is None:
        advice = did_you_mean(keys.tool, (each.slug for each in tools.values()))
        raise location.error(f"tool: the agent {agent} has no tool {keys.tool[:80]!r}.{advice}", "tool")
    known = tool.input_parameters.get("properties", {})
    for name in (
        keys.arguments.keys() - known.keys()
        if known or not tool.input_parameters.get("additionalProperties")
        else ()
    ):
        message = f"arguments: {tool.slug} shows a model no argument {name!r}.{did_you_mean(name, known)}"
        raise location.error(message, "arguments", name)
    typed = arguments_as_typed(replace(location, document=entry, keys=()), "arguments", [tool])
    return EvalCase(agent=agent, ask=keys.ask, tool=tool.slug, arguments=keys.arguments | typed)
