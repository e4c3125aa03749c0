"""Reads a typed Python function as a tool: its description, its schemas, and how to pass it arguments."""

import inspect
import re
from collections.abc import Callable
from functools import cached_property, partial
from typing import Annotated, Any, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model
from pydantic.errors import PydanticUserError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import CoreSchema

from toolcrib.core.call import Content, Result
from toolcrib.core.context import Context
from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.core.tool import Json

_SECTION = re.compile(
    r"^(Args|Arguments|Parameters|Returns|Raises):\s*$|^:(param|returns?|raises)\b", re.MULTILINE
)
_DOCUMENTED = r"^(?::param (?:\S+ )?{name}|( +){name}(?: \(.*?\))?):(.*(?:\n(?(1)\1| ) +\S.*)*)"


class _Untitled(GenerateJsonSchema):
    """Titles only repeat names, and would cost a model tokens."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def generate(self, schema: CoreSchema, mode: Any = "validation") -> JsonSchemaValue:
        generated = super().generate(schema, mode)
        for part in (generated, *generated.get("$defs", {}).values()):
            part.pop("title", None)
        return generated


def _annotations(function: Callable[..., Any]) -> dict[str, Any]:
    while isinstance(function, partial):
        function = function.func
    target = inspect.unwrap(function if inspect.isroutine(function) else type(function).__call__)
    return get_type_hints(target, include_extras=True)


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.name: str = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
        self._doc = inspect.getdoc(getattr(function, "func", function)) or ""
        try:
            self._hints = _annotations(function)
        except NameError as error:
            raise DefinitionError(
                f"An annotation of {self.name} cannot be read: {error}. Define the type at the top of the module."
            ) from error
        handed = function.keywords if isinstance(function, partial) else {}
        parameters = [p for p in inspect.signature(function).parameters.values() if p.name not in handed]
        if odd := [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL)]:
            raise DefinitionError(
                f"{self.name} takes {odd[0]} by position only, but a tool's arguments have names."
            )
        self._context = [p.name for p in parameters if self._is_context(p.name)]
        self._takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
        self._parameters = [
            p for p in parameters if p.kind is not p.VAR_KEYWORD and p.name not in self._context
        ]

    def _is_context(self, name: str) -> bool:
        hint = self._hints.get(name)
        return Context in (hint, *get_args(hint)) or (name == "ctx" and hint in (None, Any))

    @property
    def description(self) -> str:
        return _SECTION.split(self._doc, maxsplit=1)[0].strip()

    @cached_property
    def _model(self) -> type[BaseModel]:
        # Fields go by alias, so that an argument may be called `json`, `schema` or `model_id`.
        fields: dict[str, Any] = {
            f"argument_{index}": (
                Annotated[self._hints.get(p.name, Any), Field(alias=p.name)],
                ... if p.default is p.empty else p.default,
            )
            for index, p in enumerate(self._parameters)
        }
        config = ConfigDict(extra="allow" if self._takes_any else "ignore")
        return create_model(self.name, __config__=config, **fields)

    def input_schema(self) -> Json:
        try:
            schema = self._model.model_json_schema(schema_generator=_Untitled)
        except PydanticUserError as error:
            raise DefinitionError(
                f"{self.name} takes a type that JSON cannot represent ({str(error).split('. ')[0]}). "
                "Use JSON's types, a dataclass or a pydantic model, or pass the value in a closure."
            ) from error
        for name, part in schema["properties"].items():
            if found := re.search(_DOCUMENTED.format(name=re.escape(name)), self._doc, re.MULTILINE):
                part.setdefault("description", " ".join(found[2].split()))
        return schema

    def output_schema(self) -> Json | None:
        hint = self._hints.get("return", Any)
        if hint in (Any, type(None), bytes, Content, Result):
            return None
        try:
            schema = TypeAdapter(hint).json_schema(mode="serialization", schema_generator=_Untitled)
        except PydanticUserError:
            return None
        if schema.get("type") == "object":
            return schema
        if "type" not in schema:  # a union is wrapped or not, depending on its value
            return None
        shared = {"$defs": schema.pop("$defs")} if "$defs" in schema else {}
        return {"type": "object", "properties": {"result": schema}, **shared}

    def keywords(self, arguments: Json, context: Context) -> dict[str, Any]:
        """The arguments as the types that the function declares."""
        try:
            typed = self._model.model_validate(arguments)
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:20])
            raise CallError(f"Invalid arguments. {faults}", "invalid_arguments") from error
        values = {p.name: getattr(typed, f"argument_{index}") for index, p in enumerate(self._parameters)}
        return (typed.model_extra or {}) | values | dict.fromkeys(self._context, context)
