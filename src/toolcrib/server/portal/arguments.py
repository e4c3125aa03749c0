"""A form made from a tool's schema, and the arguments that were typed into it. Pure."""

import mimetypes
import re
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from toolcrib.core.documents import parse_json
from toolcrib.core.tool import Json, Tool
from toolcrib.server.portal.forms import FieldError, Form

FURTHER = "further"  # the field for arguments that the schema allows without naming them
_PROSE = re.compile(r"(?i)body|content|text|message|description|comment|prompt")


@dataclass(frozen=True)
class Argument:
    name: str
    schema: Json
    is_required: bool

    @property
    def field(self) -> str:
        return f"arg.{self.name}"

    @property
    def kept_field(self) -> str:
        """For a file that was chosen on an earlier page: the id under which it is kept, and its name."""
        return f"kept.{self.name}"

    @property
    def type(self) -> str:
        """One word, where the schema allows one type besides null."""
        branches = self.schema.get("anyOf") or [self.schema]
        given = [branch.get("type") for branch in branches if isinstance(branch, dict)]
        types = {t for each in given for t in (each if isinstance(each, list) else [each]) if t != "null"}
        return str(types.pop() or "any") if len(types) == 1 else "any"

    @property
    def choices(self) -> list[str]:
        values = [True, False] if self.type == "boolean" else self.schema.get("enum", ())
        return [as_typed(value) for value in values if value is not None]

    @property
    def example(self) -> str:
        examples = self.schema.get("examples")
        value = self.schema.get("default", examples[0] if isinstance(examples, list) and examples else None)
        return "" if value is None else as_typed(value)[:100]

    @property
    def control(self) -> str:
        if self.schema.get("file_uploadable"):
            return "file"
        if self.choices:
            return "choice"
        if self.type in ("array", "object"):
            return "json"
        return "prose" if self.type == "string" and _PROSE.fullmatch(self.name) else "line"

    def value_in(self, form: Form) -> Any:
        """None where it was left empty. What does not fit is passed on, for the validator to explain."""
        if self.control == "file":
            for name, content in form.files(self.field):
                mimetype = mimetypes.guess_type(name)[0] or "application/octet-stream"
                return {"name": name, "mimetype": mimetype, "content_base64": b64encode(content).decode()}
        if not (text := form[self.field]):
            return None
        if self.type == "string":
            return form.raw(self.field) if self.control == "prose" else text
        if self.type == "array" and not text.startswith(("[", "- ")):
            item = Argument(self.name, self.schema.get("items") or {}, False)
            return [item.value_in(Form({item.field: line})) for line in text.splitlines() if line.strip()]
        if self.control == "json":
            return form.document(self.field)
        with suppress(ValueError):
            return parse_json(text)
        return text


def as_typed(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def arguments_of(tool: Tool) -> list[Argument]:
    """The required ones first."""
    schema = tool.input_parameters

    def resolved(member: Any) -> Json:
        member = member if isinstance(member, dict) else {}
        target = schema.get("$defs", {}).get(str(member.get("$ref", "")).rpartition("/")[2])
        return {**target, **member} if isinstance(target, dict) else {**member}

    required = schema.get("required", ())
    found = [
        Argument(name, resolved(member), name in required)
        for name, member in schema.get("properties", {}).items()
    ]
    return sorted(found, key=lambda argument: not argument.is_required)


def is_open(tool: Tool) -> bool:
    schema = tool.input_parameters
    return bool(
        schema.get("additionalProperties") or schema.keys() & {"allOf", "anyOf", "oneOf", "patternProperties"}
    )


def as_fields(values: Json | None) -> dict[str, str]:
    return {f"arg.{name}": as_typed(value) for name, value in (values or {}).items() if value is not None}


def arguments_in(form: Form, tool: Tool) -> Json:
    further = form.document(FURTHER) if form[FURTHER] else {}
    if not isinstance(further, dict):
        raise FieldError(FURTHER, 'Enter an object, such as {"name": "value"}.')
    typed = {argument.name: argument.value_in(form) for argument in arguments_of(tool)}
    return further | {name: value for name, value in typed.items() if value is not None}


def mark_faults(form: Form, tool: Tool, faults: list[Json]) -> None:
    """Puts each of the validator's complaints beside the argument that it is about."""
    fields = {argument.name: argument.field for argument in arguments_of(tool)}
    for fault in faults:
        name = re.split(r"[.\[]", fault["field"])[0]
        if name in fields:
            form.refuse(fields[name], f"{fault['field']}: {fault['message']}".removeprefix(f"{name}: "))
