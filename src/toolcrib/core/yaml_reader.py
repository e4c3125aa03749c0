"""YAML 1.2 as plain JSON data, built straight from the parser's events.

PyYAML's own composer recurses in C, so deep nesting would crash the process, and its constructor is slow.
"""

import math
import re
from collections.abc import Callable
from typing import Any

import yaml
from yaml.events import (
    AliasEvent,
    DocumentStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from toolcrib.core.errors import DefinitionError, Problem
from toolcrib.core.spellings import Spellings

# What aliases may add to a document, roughly in bytes of JSON.
ALIAS_BUDGET = 50_000_000
_NODE_WEIGHT = 16

_FastParser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
# A leading zero marks a code, such as a postcode, so it stays text.
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,999})|0x[0-9a-fA-F]{1,500}|0o[0-7]{1,500}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|(0|[1-9][0-9]*)(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_CONTROL = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_STANDARD = "tag:yaml.org,2002:"
_TYPED_TAGS = {_STANDARD + name for name in ("int", "float", "bool", "null")}
_TAGS = {"!", *_TYPED_TAGS} | {
    _STANDARD + name for name in ("str", "binary", "timestamp", "map", "seq", "set", "omap", "merge", "value")
}
# Valid YAML that the C parser refuses and the Python one reads.
_C_PARSER_FAULTS = ("tab character where an indentation space", "invalid Unicode character escape")
_HINTS = {
    "mapping values are not allowed": "Check the indentation, and put quotes around text that holds ': '.",
    "cannot start any token": "Indent with spaces, not tabs, and quote text that starts with @, ` or %.",
    "tab character": "Indent with spaces, not tabs.",
    "did not find expected key": "Check the indentation and the quotes.",
    "unknown escape": "Use single quotes around text with backslashes.",
}
_NO_KEY: Any = object()
_MERGE: Any = object()


class _RefusedError(Exception):
    def __init__(self, message: str, event: Any) -> None:
        super().__init__(message)
        self.mark = event.start_mark


def read_yaml(text: str, file: str, unique_keys: bool, max_depth: int, spellings: Spellings) -> Any:
    try:
        try:
            return _build(_FastParser(text).get_event, unique_keys, max_depth, spellings)
        except yaml.reader.ReaderError:
            # Stray control characters, left in prose by a bad paste.
            text = _CONTROL.sub("\ufffd", text)
            return _build(_FastParser(text).get_event, unique_keys, max_depth, spellings)
    except yaml.reader.ReaderError:
        line = text.count("\n", 0, max(text.find("\0"), 0)) + 1
        raise DefinitionError(Problem("this is a binary file, not JSON or YAML", file, line)) from None
    except _RefusedError as error:
        raise DefinitionError(Problem(str(error), file, error.mark.line + 1, error.mark.column + 1)) from None
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):  # the scanner's own limit, met while it reads ahead
            error.problem = f"nested more than {max_depth} levels deep"
        elif any(fault in (error.problem or "") for fault in _C_PARSER_FAULTS):
            try:
                return _build(_python_events(text), unique_keys, max_depth, spellings)
            except (yaml.YAMLError, _RefusedError, ValueError, OverflowError):
                pass
        raise DefinitionError(_syntax_problem(error, text, file)) from None


def yaml_line(text: str, wanted: list[str], max_depth: int) -> int | None:
    """The line of the deepest key or item on a path."""
    path: list[str] = []
    counts: list[int] = []  # nodes seen in each open collection
    is_mapping: list[bool] = []
    line = None
    try:
        for event in iter(_FastParser(text).get_event, None):
            if isinstance(event, yaml.CollectionEndEvent):
                del path[-1], counts[-1], is_mapping[-1]
            elif isinstance(event, yaml.NodeEvent):
                if path:
                    if not is_mapping[-1] or counts[-1] % 2 == 0:
                        path[-1] = getattr(event, "value", "") if is_mapping[-1] else str(counts[-1])
                        if path == wanted[: len(path)] and event.start_mark:
                            line = event.start_mark.line + 1
                    counts[-1] += 1
                if isinstance(event, yaml.CollectionStartEvent):
                    path.append("")
                    counts.append(0)
                    is_mapping.append(isinstance(event, MappingStartEvent))
            if len(path) > max_depth:
                break
    except yaml.YAMLError:
        pass
    return line


def _python_events(text: str) -> Callable[[], Any]:
    parser: Any = yaml.BaseLoader(text)

    def next_event() -> Any:
        event = parser.get_event()
        if isinstance(event, ScalarEvent):
            event.value = event.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return event

    return next_event


def _syntax_problem(error: yaml.MarkedYAMLError, text: str, file: str) -> Problem:
    cause = error.problem or "unreadable"
    mark, opened = error.problem_mark, error.context_mark
    hint = next((f" {hint}" for sign, hint in _HINTS.items() if sign in cause), "")
    near = text.split("\n", mark.line + 1)[max(mark.line - 1, 0) : mark.line + 1] if mark else []
    if any(line.startswith("```") for line in near):
        hint = " Remove the ``` lines, which are Markdown."
    elif any(quote in line for line in near for quote in "“”"):
        hint += " Typographic quotes (“ ”) do not quote in YAML. Use plain ones."
    elif any("\xa0" in line for line in near):
        hint = " Replace the non-breaking space (U+00A0) here or on the line above with a plain one."
    if error.context and mark and opened and opened.line != mark.line:
        cause += f", {error.context} that starts on line {opened.line + 1}"
    place = (mark.line + 1, mark.column + 1) if mark else (None, None)
    return Problem(f"not valid YAML: {cause}.{hint}", file, *place)


def _plain(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] in "0123456789-+.":
        if _INTEGER.fullmatch(text):
            return int(text, 0)
        if _FLOAT.fullmatch(text) and math.isfinite(number := float(text)):
            return number
    return text


def _check_tag(event: Any) -> None:
    if event.tag not in _TAGS:
        raise _RefusedError(
            f"the tag {event.tag[:60]} is not supported. Quote text that starts with !.", event
        )


def _merge(mapping: dict[str, Any], sources: Any, event: Any, spellings: Spellings) -> None:
    for source in sources if isinstance(sources, list) else [sources]:
        if not isinstance(source, dict):
            raise _RefusedError("<< takes a mapping, or a list of mappings", event)
        for name, value in source.items():
            if name not in mapping:
                mapping[name] = value
                if typed := spellings.typed(source, name):
                    spellings.record(mapping, name, value, typed)


def _build(next_event: Callable[[], Any], unique_keys: bool, max_depth: int, spellings: Spellings) -> Any:
    # One loop with its state in locals: it runs once for each token of a file of many megabytes.
    documents: list[Any] = []
    parent: Any = documents
    key: Any = None  # None in a list; _NO_KEY in a mapping that waits for a key
    written: set[str] | None = None  # the mapping's own keys, as against merged ones
    stack: list[tuple[Any, Any, set[str] | None, Any, int, int]] = []
    anchors: dict[str, tuple[Any, int, int]] = {}  # value, weight, height
    anchored_as: dict[str, str | None] = {}
    typed: str | None = None  # how the number or boolean at hand was spelt
    weight = repeated = deepest = 0
    value: Any
    for event in iter(next_event, None):
        kind = type(event)
        if kind is ScalarEvent:
            value = event.value
            weight += _NODE_WEIGHT + len(value)
            if event.tag is not None:
                _check_tag(event)
                if event.tag in _TYPED_TAGS and key is not _NO_KEY:
                    value = _plain(value)
            elif not event.style:
                if key is not _NO_KEY:
                    value = _plain(value)
                    if type(value) is not str and value is not None:
                        typed = event.value
                elif value == "<<":
                    key = _MERGE
                    continue
            if event.anchor is not None:
                anchors[event.anchor] = (value, _NODE_WEIGHT + len(event.value), 0)
                anchored_as[event.anchor] = typed
        elif kind is MappingStartEvent or kind is SequenceStartEvent:
            if key is _NO_KEY:
                raise _RefusedError(
                    "a key must be text. Put quotes around text that starts with { or [.", event
                )
            if len(stack) >= max_depth:
                raise _RefusedError(f"nested more than {max_depth} levels deep", event)
            if event.tag is not None:
                _check_tag(event)
            stack.append((parent, key, written, event.anchor, weight, deepest))
            weight += _NODE_WEIGHT
            deepest = len(stack)
            parent, key = ({}, _NO_KEY) if kind is MappingStartEvent else ([], None)
            written = set() if unique_keys else None
            continue
        elif kind is MappingEndEvent or kind is SequenceEndEvent:
            value = parent
            parent, key, written, anchor, weight_before, deepest_before = stack.pop()
            if anchor is not None:
                anchors[anchor] = (value, weight - weight_before, deepest - len(stack))
                anchored_as[anchor] = None
            if deepest_before > deepest:
                deepest = deepest_before
        elif kind is AliasEvent:
            if event.anchor not in anchors:
                message = (
                    f"*{event.anchor[:60]} does not refer to an anchor defined above it. "
                    "Quote text that starts with *."
                )
                raise _RefusedError(message, event)
            value, added, height = anchors[event.anchor]
            typed = anchored_as[event.anchor]
            weight += added
            repeated += added
            deepest = max(deepest, len(stack) + height)
            if repeated > ALIAS_BUDGET:
                raise _RefusedError(f"aliases expand to more than {ALIAS_BUDGET // 10**6} MB", event)
            if deepest > max_depth:
                raise _RefusedError(f"nested more than {max_depth} levels deep", event)
            if key is _NO_KEY:
                if isinstance(value, dict | list):
                    raise _RefusedError("a key must be text", event)
                value, typed = typed or str(value), None
        else:
            if kind is DocumentStartEvent and documents == [None]:
                documents.clear()
            continue

        if typed is not None:
            spellings.record(parent, len(parent) if key is None else key, value, typed)
            typed = None
        if key is None:
            if parent is documents and documents and value is not None:
                raise _RefusedError("a second document follows ---. Keep one document in a file.", event)
            parent.append(value)
        elif key is _NO_KEY:
            key = value
            if written is not None:
                if key in written:
                    raise _RefusedError(f"the key {key!r} is repeated", event)
                written.add(key)
        else:
            if key is _MERGE:
                _merge(parent, value, event, spellings)
            else:
                parent[key] = value
            key = _NO_KEY
    return documents[0] if documents else None
