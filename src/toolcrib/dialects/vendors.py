"""Each vendor's rules, and a tool as it is shown under them."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from toolcrib.core.tool import Json, Tool
from toolcrib.dialects.strict import NotStrictError, strict_schema, without_added_nulls
from toolcrib.dialects.walker import inlined, tidied, with_plain_root, with_portable_patterns


@dataclass(frozen=True)
class Dialect:
    title: str
    most_tools: int | None = None  # in one request
    references: Literal["keep", "avoid", "never"] = "keep"  # `avoid` inlines them where nothing is lost
    has_strict: bool = False
    argument_names: str = r"[A-Za-z_][A-Za-z0-9_]{0,63}"


OPENAI = Dialect("OpenAI", 128, has_strict=True)
DIALECTS = {
    "openai-chat": OPENAI,
    "openai-responses": OPENAI,
    "anthropic": Dialect("Anthropic", references="avoid"),
    "gemini": Dialect("Gemini", 512, "never"),
    "bedrock": Dialect("Bedrock", references="avoid"),
}
PORTABLE = Dialect("Most vendors", 128, "avoid")  # for frameworks, which may talk to any of them
# A client passes our list on to a vendor that we do not know. Programs call by these names too, so only
# those that Anthropic refuses are changed. How many tools a model is given is the client's choice.
MCP = Dialect("An MCP client", argument_names=r"[A-Za-z0-9_.-]{1,64}")

_REFERS_INTO_A_UNION = re.compile(rb'"\$ref":"#/(allOf|anyOf|oneOf|if|then|else)/')


@dataclass(frozen=True)
class Exported:
    tool: Tool
    schema: Json
    strict: bool = False
    renamed: dict[str, str] = field(default_factory=dict)  # as shown -> the tool's own name
    notes: list[str] = field(
        default_factory=list
    )  # what the vendor would have refused, and what it is not told

    @property
    def description(self) -> str:
        return self.tool.description or self.tool.name or self.tool.slug

    def restored(self, arguments: Any) -> Any:
        """A model's arguments as the tool's own schema has them, which is what they are validated against."""
        if not isinstance(arguments, dict):
            return arguments
        arguments = {self.renamed.get(name, name): value for name, value in arguments.items()}
        original = self.tool.input_parameters
        return without_added_nulls(arguments, original, original) if self.strict else arguments


def _portable_names(names: list[str], dialect: Dialect) -> dict[str, str]:
    taken, shown = set(names), {}
    for name in (name for name in names if not re.fullmatch(dialect.argument_names, name)):
        stem = re.sub(r"^(?=\d)|^$", "_", re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_"))[:58]
        candidates = (f"{stem}_{number}" if number > 1 else stem for number in range(1, len(names) + 2))
        shown[name] = next(candidate for candidate in candidates if candidate not in taken)
        taken.add(shown[name])
    return shown


def export(tool: Tool, dialect: Dialect, *, strict: bool = False) -> Exported:
    schema, patterns = tidied(tool.input_parameters), list[str]()
    text = msgspec.json.encode(schema)  # searching it is many times faster than the walks that it saves
    if _REFERS_INTO_A_UNION.search(text):
        schema = inlined(schema)[0]
    schema, lost = with_plain_root(schema)
    if b'"pattern' in text:
        schema = with_portable_patterns(schema, patterns)
    notes = [f"{key} at the root is left out. It is still enforced." for key in lost]
    notes += [f"The pattern {p[:80]} is left out. It is still enforced." for p in dict.fromkeys(patterns)]
    if dialect.references != "keep" and re.search(rb'"(\$ref|\$defs|definitions)"', text):
        flat, was_cut = inlined(schema)
        if not was_cut or dialect.references == "never":
            schema = flat
            notes += ["A recursive or very large part is shown as any value. It is still enforced."] * was_cut
    if shown := _portable_names(list(schema["properties"]), dialect):
        schema["properties"] = {
            shown.get(name, name): member for name, member in schema["properties"].items()
        }
        schema["required"] = [shown.get(name, name) for name in schema.get("required", ())]
        if dependencies := schema.get("dependentRequired"):
            schema["dependentRequired"] = {
                shown.get(name, name): [shown.get(other, other) for other in others]
                for name, others in dependencies.items()
            }
        notes += [f"The argument {name!r} is shown as {new}." for name, new in shown.items()]
    renamed = {new: name for name, new in shown.items()}
    if strict and dialect.has_strict:
        try:
            return Exported(
                tool, strict_schema(schema, changes_things=not tool.read_only), True, renamed, notes
            )
        except NotStrictError as reason:
            notes.append(f"It is sent non-strict, because {reason}.")
    return Exported(tool, schema, False, renamed, notes)


def excess(count: int, dialect: Dialect) -> str | None:
    if dialect.most_tools is None or count <= dialect.most_tools:
        return None
    return (
        f"{dialect.title} would refuse {count:,} tools in one request: its limit is {dialect.most_tools}. "
        "Narrow them with an agent, or use discovery."
    )
