"""A toolkit's `mcp` key."""

import os
import shlex
from string import punctuation
from typing import Annotated, Any, Self
from urllib.parse import quote

from pydantic import AfterValidator, BeforeValidator, model_validator

from toolcrib.core.header_references import outside_reference
from toolcrib.core.keys import FileKeys, Text, Texts, as_map, checked_url, key


def _mcp_url(value: str) -> str:
    """It stays as it was typed, with its query and its last slash."""
    checked_url(value.partition("?")[0])
    return quote(value.strip(), safe=punctuation)


def _words(value: Any) -> Any:
    return shlex.split(value, posix=os.name != "nt") if isinstance(value, str) else value


class McpKeys(FileKeys):
    url: Annotated[str, AfterValidator(_mcp_url)] | None = key(
        "The server's streamable HTTP endpoint.", title="URL"
    )
    command: Annotated[Texts, BeforeValidator(_words)] = key("A program to start, with its arguments.", [])
    env: Annotated[dict[str, Text], BeforeValidator(as_map)] = key(
        "The command's environment. `${NAME}` and `${secret.KEY}` are filled in, and masked.", {}
    )
    cwd: str | None = key("The command's working directory, relative to the workspace.")
    trust_hints: bool = key(
        "Trust the server's hints about which tools are read-only or destructive.",
        False,
        title="Trust the server's hints",
    )
    oauth: bool = key(
        "Accounts sign in with the OAuth provider that the server names. "
        "This is turned on when a server requires it.",
        False,
        title="Sign in with OAuth",
    )
    list_as: Text | None = key("With `per_user`: the user whose account is used to list the tools.")

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give either `url` or `command`")
        if self.url and (self.env or self.cwd):
            raise ValueError("`env` and `cwd` are for a command. A URL takes the toolkit's `headers`")
        if self.command and self.oauth:
            raise ValueError("`oauth` is for a server with a URL")
        for name, value in self.env.items():
            if fault := outside_reference(value):
                raise ValueError(f"{name}: {fault}")
        return self
