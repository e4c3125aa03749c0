"""Printing. Descriptions and replies are untrusted, so nothing in them may control the terminal."""

import logging
import re
from collections.abc import Iterable, Sequence
from typing import Any

import click
import msgspec

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
code_mode_option = click.option(
    "--code-mode",
    is_flag=True,
    help="Add the tool run_code, with which the model can write Python that calls the tools.",
)
agent_option = click.option("--agent", help="Act as this agent, with its allowlist and limits.")
user_option = click.option("--user", help="Act for this end user.")


def inert(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def say(text: str = "", *, err: bool = False, **style: Any) -> None:
    click.echo(click.style(inert(text), **style) if style else inert(text), err=err)


def warn(problem: object) -> None:
    say(f"warning: {problem}", err=True)


def pretty(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode()


def print_json(value: Any) -> None:
    click.echo(pretty(value).encode())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def one_line(text: str, width: int = 80) -> str:
    line = text.strip().partition("\n")[0].strip()
    return line if len(line) <= width else f"{line[: width - 1]}…"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [
        [" ".join(str("-" if cell is None else cell).split()) for cell in row] for row in (headings, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


class Notices(logging.Handler):
    """Shows the library's warnings as the command's own."""

    def emit(self, record: logging.LogRecord) -> None:
        say(f"{record.levelname.lower()}: {self.format(record)}", err=True)
