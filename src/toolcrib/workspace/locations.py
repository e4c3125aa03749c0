"""Where in a file something was written, and checking it against its model."""

import re
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from toolcrib.core.documents import line_of
from toolcrib.core.errors import DefinitionError, Problem, did_you_mean
from toolcrib.core.spellings import Spellings

T = TypeVar("T")


@dataclass(frozen=True)
class FileLocation:
    file: str
    text: bytes | None = None  # of a YAML or JSON file, in which lines are looked up only for an error
    keys: tuple[str | int, ...] = ()
    line: int | None = None
    document: Any = field(
        default=None, compare=False, repr=False
    )  # the whole file, to which `spellings` refer
    spellings: Spellings | None = field(default=None, compare=False, repr=False)

    def within(self, *keys: str | int) -> "FileLocation":
        return replace(self, keys=(*self.keys, *keys))

    def problem(self, message: str, *keys: str | int) -> Problem:
        line = line_of(self.text, (*self.keys, *keys)) if self.text else self.line
        return Problem(message, self.file, line)

    def error(self, message: str, *keys: str | int) -> DefinitionError:
        return DefinitionError(self.problem(message, *keys))


def nested_model(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(nested_model, get_args(annotation))), None)


def _known_keys(model: Any, path: tuple[str | int, ...]) -> list[str]:
    if is_dataclass(model):
        known = {each.name: each.type for each in fields(model) if not each.metadata.get("is_compiled")}
        return _known_keys(get_args(known[str(path[0])])[0], path[1:]) if path else list(known)
    steps = (step for step in path if isinstance(step, str))  # a number is a place in a list
    for step in steps:
        annotation = next(f.annotation for name, f in model.model_fields.items() if (f.alias or name) == step)
        if getattr(annotation, "__origin__", None) is dict:
            next(steps, None)
        model = nested_model(annotation)
    return [each.alias or name for name, each in model.model_fields.items()]


def _place_of(fault: ErrorDetails) -> tuple[str | int, ...]:
    """Without the tags, such as `<text>`, that tell the members of a union apart."""
    return tuple(step for step in fault["loc"] if not re.fullmatch(r"<\w+>", str(step)))


def _explain(fault: ErrorDetails, model: Any) -> str:
    path = _place_of(fault)
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        known = [key for key in _known_keys(model, path[:-1]) if not key.startswith("$")]
        advice = did_you_mean(str(path[-1]), known) or f" The keys here are {', '.join(known)}."
        return f"{'.'.join(map(str, path))}: unknown key.{advice}"
    is_map = fault["type"] in ("model_type", "dict_type", "dataclass_type")
    message = "expected a map of keys and values" if is_map else fault["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, path))}: {message}" if path else message


@cache
def _adapter(model: Any) -> TypeAdapter[Any]:
    return TypeAdapter(model)


def checked(model: type[T], value: Any, location: FileLocation) -> T:
    """The value as its model, or a DefinitionError that names every wrong key with its line."""
    try:
        valid: T = _adapter(model).validate_python({} if value is None else value)  # type: ignore[arg-type]
    except ValidationError as error:
        problems = [location.problem(_explain(fault, model), *_place_of(fault)) for fault in error.errors()]
        raise DefinitionError(*problems) from error
    return valid
