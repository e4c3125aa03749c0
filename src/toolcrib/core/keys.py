"""The types that the keys of workspace files are checked against."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from toolcrib.core.variables import example_origin, with_scheme


def as_list(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


def as_map(value: Any) -> Any:
    return {} if value is None else value


def checked_url(value: str) -> str:
    value = with_scheme(value.strip())
    if "${" in value:
        advice = "For a URL that differs between staging and production, see `environments` in toolcrib.yaml"
        raise ValueError(f"${{...}} is filled in only in headers. {advice}")
    if not re.match(r"(?i)https?://[^/?#@\s]+(/[^?#\s]*)?$", value):
        raise ValueError("expected an http:// or https:// URL with no user, password, query or space")
    if "*" in value.split("/")[2]:
        raise ValueError("its host cannot contain a wildcard")
    example_origin(value)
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
