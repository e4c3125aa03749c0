"""The types that the keys of workspace files are checked against."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from toolcrib.core.addresses import origin_of


def as_list(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


def as_map(value: Any) -> Any:
    return {} if value is None else value


def checked_url(value: str) -> str:
    value = value.strip()
    if "${" in value:
        raise ValueError("${...} is filled in only in headers; write the URL itself")
    if not re.match(r"(?i)https?://[^/?#@\s]+(/[^?#\s]*)?$", value):
        raise ValueError("expected an http:// or https:// URL with no user, password, query or space")
    origin_of(value)
    return value.rstrip("/")


Text = Annotated[str, Field(coerce_numbers_to_str=True)]


Texts = Annotated[
    list[Text],
    BeforeValidator(as_list),
    WithJsonSchema({"type": ["array", "string"], "items": {"type": "string"}}),
]


Url = Annotated[str, AfterValidator(checked_url)]


def key(description: str, default: Any = None, **rules: Any) -> Any:
    return Field(default, description=description, **rules)


class FileKeys(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
