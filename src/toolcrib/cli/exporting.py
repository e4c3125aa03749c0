"""What `logs` and `audit` share: periods, formats, and saying when a list is cut."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, TypeVar

import click

from toolcrib.cli.output import json_option, pretty, say, table

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

SHOWN = 50
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def moment(text: str, flag: str = "--since") -> float:
    """`15m` ago, or a date or time, which is local unless it names its zone."""
    if ago := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])[a-z]*(?: ago)?", text.strip().lower()):
        return time.time() - float(ago[1]) * _UNITS[ago[2]]
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        raise click.BadParameter(
            "write it as 15m, 2h, 7d, 2030-12-31 or 2030-12-31T14:00.", param_hint=flag
        ) from None


def _moment(ctx: click.Context, option: click.Parameter, text: str | None) -> float | None:
    return moment(text, option.opts[0]) if text else None


def list_options(command: F) -> F:
    options = (
        click.option(
            "--since",
            metavar="WHEN",
            callback=_moment,
            help="Show only records since this time, such as 15m, 2h, 7d or 2030-12-31.",
        ),
        click.option("--until", metavar="WHEN", callback=_moment, help="Show only records before this time."),
        click.option(
            "--limit",
            type=click.IntRange(0),
            help="Show at most this many records, or 0 for all. "
            f"Defaults to {SHOWN}, or to all with --csv or --jsonl.",
        ),
        click.option("--csv", "as_csv", is_flag=True, help="Print CSV."),
        click.option("--jsonl", "as_lines", is_flag=True, help="Print one JSON object per line."),
        json_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def note_cut(limit: int, advice: str = "For all of them, pass --limit 0.") -> None:
    say(f"These are the newest {limit:,}, and there are more. {advice}", err=True)


class Listing:
    """How the flags of `list_options` say to print a list."""

    def __init__(self, limit: int | None, as_csv: bool, as_lines: bool, as_json: bool) -> None:
        if as_csv + as_lines + as_json > 1:
            raise click.UsageError("Give only one of --csv, --jsonl and --json.")
        self.as_csv, self.as_lines, self.as_json = as_csv, as_lines, as_json
        self._limit = (0 if as_csv or as_lines else SHOWN) if limit is None else limit
        self._is_cut = False

    def _within_limit(self, pages: Iterable[list[T]]) -> Iterator[list[T]]:
        left = self._limit or sys.maxsize
        for page in pages:
            yield page[:left]
            if (left := left - len(page)) < 0:
                self._is_cut = True
                return

    def print(
        self,
        pages: Iterable[list[T]],
        fields: Callable[[T], Any],
        columns: Sequence[str],
        row: Callable[[T], Sequence[object]],
        headings: Sequence[str],
        as_json: Callable[[T], Any] | None = None,
    ) -> bool:
        """Says whether a table would have had no row."""
        from toolcrib.core.exports import exported

        pages, rows = self._within_limit(pages), None
        if self.as_csv or self.as_lines:
            sys.stdout.buffer.writelines(exported(pages, fields, columns, "csv" if self.as_csv else "jsonl"))
        elif self.as_json:
            start = "["
            for page in filter(None, pages):
                sys.stdout.buffer.write(f"{start}{pretty(list(map(as_json or fields, page)))[1:-2]}".encode())
                start = ","
            sys.stdout.buffer.write(b"[]\n" if start == "[" else b"\n]\n")
        elif rows := [row(record) for page in pages for record in page]:
            say(table(headings, rows))
        sys.stdout.buffer.flush()
        if self._is_cut:
            note_cut(self._limit)
        return rows == []
