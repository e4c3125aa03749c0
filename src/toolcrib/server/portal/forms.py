"""A form's values and faults. A wrong form comes back with what was typed, and the field marked."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from starlette.datastructures import FormData, UploadFile

from toolcrib.core.documents import parse_document, whole_characters
from toolcrib.core.errors import (
    CallError,
    ConflictError,
    DefinitionError,
    ForbiddenError,
    ToolcribError,
    UsageError,
)
from toolcrib.openapi.bare_values import parse_pasted

WHOLE_FORM = ""


class FieldError(ToolcribError):
    def __init__(self, field: str, message: str, status: int = 422) -> None:
        super().__init__(message)
        self.field, self.status = field, status


def status_of(error: Exception) -> int:
    return 403 if isinstance(error, ForbiddenError) else 409 if isinstance(error, ConflictError) else 422


def _clean(text: str) -> str:
    return whole_characters(text.replace("\r\n", "\n").replace("\0", ""))


def _sentence(text: str) -> str:
    is_word = text.partition(" ")[0].isalpha()
    return (text[:1].upper() + text[1:] if is_word else text) + "." * (not text.endswith((".", "?")))


class Form:
    def __init__(self, defaults: Mapping[str, Any], sent: FormData | None = None) -> None:
        self.errors: dict[str, str] = {}
        self.status = 200
        self._values: dict[str, list[str]] = {}
        self._files: dict[str, list[UploadFile]] = {}
        self._contents: dict[str, list[tuple[str, bytes]]] = {}
        for name, value in defaults.items() if sent is None else ():
            self.set(name, value)
        for name, given in sent.multi_items() if sent else ():
            if isinstance(given, str):
                self._values.setdefault(name, []).append(_clean(given))
            elif given.filename:
                self._files.setdefault(name, []).append(given)
        for name, text in (
            defaults.items() if sent else ()
        ):  # a browser drops the line breaks of a one-line field
            if isinstance(text, str) and self.all(name) == [re.sub("[\r\n]", "", text)]:
                self.set(name, _clean(text))

    def __getitem__(self, name: str) -> str:
        return self.raw(name).strip()

    def raw(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def all(self, name: str) -> list[str]:
        return self._values.get(name, [])

    def set(self, name: str, value: Any) -> None:
        values = value if isinstance(value, list | tuple) else [value]
        self._values[name] = [
            "on" if each is True else str(each) for each in values if each is not None and each is not False
        ]

    def files(self, name: str) -> list[tuple[str, bytes]]:
        for file in self._files.pop(name, []):
            self.add_file(name, _clean(file.filename or ""), file.file.read())
        return self._contents.get(name, [])

    def add_file(self, field: str, name: str, content: bytes) -> None:
        self._contents.setdefault(field, []).append((name, content))

    def required(self, name: str) -> str:
        if not self[name]:
            raise FieldError(name, "This field is required.")
        return self[name]

    def words(self, name: str) -> list[str]:
        return self[name].replace(",", " ").split()

    def number(self, name: str) -> int | None:
        if self[name] and not re.fullmatch(r"[0-9]{1,12}|[0-9]{1,3}([ ,_][0-9]{3}){1,3}", self[name]):
            raise FieldError(name, "Enter a whole number.")
        return int(re.sub("[ ,_]", "", self[name])) if self[name] else None

    def decimal(self, name: str) -> float | None:
        """With a point or a comma. Three digits after either could be thousands, so that is refused."""
        if self[name] and not re.fullmatch(r"[0-9]{1,12}([.,][0-9]{1,2})?|0?[.,][0-9]{1,6}", self[name]):
            raise FieldError(name, "Enter a number, such as 30 or 1.5.")
        value = float(self[name].replace(",", ".")) if self[name] else None
        return int(value) if value and value.is_integer() else value

    def document(self, name: str, *, holds_schemas: bool = False) -> Any:
        """JSON or YAML."""
        try:
            if not holds_schemas:
                return parse_document(self.raw(name).encode(), "", unique_keys=True)
            return parse_pasted(self.raw(name))
        except DefinitionError as error:
            problem = error.problems[0]
            raise FieldError(name, f"Line {problem.line or 1}: {problem.message}") from None

    def pairs(self, name: str, separator: str) -> dict[str, str]:
        """One pair a line. A message repeats none of it, since it may be a secret."""
        pairs = {}
        for number, line in enumerate(self[name].splitlines(), 1):
            key, found, value = line.partition(separator)
            if line.strip() and not (found and key.strip()):
                raise FieldError(name, f"Line {number} needs a name, then {separator} and a value.")
            if found:
                pairs[key.strip()] = value.strip()
        return pairs

    def refuse(self, field: str, message: str, status: int = 422) -> None:
        self.errors[field] = f"{self.errors.get(field, '')} {_sentence(message)}".strip()
        self.status = status

    @contextmanager
    def attempt(self, fields: Mapping[str, str] | None = None, otherwise: str = WHOLE_FORM) -> Iterator[None]:
        """Ends at the first fault, and notes it. `fields` says which field stands for which key of a file."""
        try:
            yield
        except FieldError as error:
            self.refuse(error.field, str(error), error.status)
        except (DefinitionError, UsageError, CallError) as error:
            problems = error.problems if isinstance(error, DefinitionError) else [error]
            for message in map(str, problems[:10]):
                self.refuse(*_placed(message, fields or {}, otherwise), status_of(error))


def _placed(message: str, fields: Mapping[str, str], otherwise: str) -> tuple[str, str]:
    """Messages about files lead with the key at fault, as in `getOrder: api: ...` or `tools.x.timeout: ...`."""
    keys = "|".join(map(re.escape, fields)) or "(?!)"
    if found := re.match(rf"(?:\S+: |\S+\.)?({keys})(?:\.\S+)?: ", message):
        return fields[found[1]], message[found.end() :]
    marks = [key for key in fields if " " in key and key in message]  # a phrase, where no key leads
    return fields[marks[0]] if marks else otherwise, message


@contextmanager
def blaming(field: str) -> Iterator[None]:
    try:
        yield
    except (DefinitionError, UsageError, CallError) as error:
        raise FieldError(field, str(error), status_of(error)) from None
