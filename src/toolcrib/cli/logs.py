"""`logs` and `monitor`."""

import codecs
import csv
import re
import sys
import time
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import click
import msgspec
from msgspec.structs import asdict

from toolcrib.cli.output import inert, json_option, one_line, print_json, say, table
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.log_records import CallRecord

PAGE = 1000
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_PAYLOADS = ("arguments", "request", "reply", "result")


def moment(text: str) -> float:
    """`15m` ago, or a date or time, which is local unless it names its zone."""
    if ago := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])[a-z]*(?: ago)?", text.strip().lower()):
        return time.time() - float(ago[1]) * _UNITS[ago[2]]
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        raise click.BadParameter(
            "write it as 15m, 2h, 7d, 2030-12-31 or 2030-12-31T14:00.", param_hint="--since"
        ) from None


def _records(workspace: Workspace, limit: int, **filters: Any) -> Iterator[CallRecord]:
    before, left = None, limit or sys.maxsize
    while left and (
        page := workspace.existing.records.calls(OWNER, before=before, limit=min(left, PAGE), **filters)
    ):
        yield from page
        before, left = page[-1].id, left - len(page)


def _fields(record: CallRecord) -> dict[str, Any]:
    when = datetime.fromtimestamp(record.at).astimezone().isoformat(timespec="milliseconds")
    return asdict(record) | {"at": when, "duration_ms": round(record.duration_ms, 1)}


def _parsed(record: CallRecord) -> dict[str, Any]:
    return _fields(record) | {name: msgspec.Raw(getattr(record, name) or "null") for name in _PAYLOADS}


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _row(record: CallRecord) -> tuple[object, ...]:
    when, outcome = f"{datetime.fromtimestamp(record.at):%F %T}", "ok" if record.successful else record.code
    who = (record.agent, record.user_id)
    arguments = one_line(record.arguments or "", 40)
    return (
        when,
        record.tool,
        record.version,
        *who,
        outcome,
        f"{record.duration_ms:.0f}",
        record.id,
        arguments,
    )


@click.command()
@click.argument("id", required=False)
@click.option(
    "--limit", type=click.IntRange(0), default=50, show_default=True, help="The newest this many. 0: all."
)
@click.option("--tool", help="Only this tool's calls.")
@click.option("--agent", help="Only this agent's calls.")
@click.option("--user", "user_id", help="Only this user's calls.")
@click.option("--since", metavar="WHEN", help="Such as 15m, 2h, 7d or 2030-12-31.")
@click.option("--failed", is_flag=True, help="Only calls that failed.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
@click.pass_obj
def logs(
    workspace: Workspace,
    /,
    id: str | None,
    since: str | None,
    failed: bool,
    as_csv: bool,
    as_json: bool,
    **filters: Any,
) -> None:
    """Show or export recorded calls, newest first. With an ID, show all of that call."""
    if id:
        print_json(_parsed(workspace.existing.records.call(OWNER, id)))
        return
    records = _records(
        workspace, since=moment(since) if since else None, successful=False if failed else None, **filters
    )
    if as_json:
        print_json([_parsed(record) for record in records])
    elif as_csv:
        writer = csv.writer(codecs.getwriter("utf-8")(sys.stdout.buffer))
        writer.writerow(CallRecord.__struct_fields__)
        writer.writerows(map(_cell, _fields(record).values()) for record in records)
    elif rows := [_row(record) for record in records]:
        say(table(("WHEN", "TOOL", "VERSION", "AGENT", "USER", "OUTCOME", "MS", "ID", "ARGUMENTS"), rows))
    else:
        say("No call matches.", err=True)


@click.command()
@click.option("--since", metavar="WHEN", default="24h", show_default=True, help="How far back to look.")
@click.option("--agent", help="Only this agent's calls.")
@click.option("--user", help="Only this user's calls.")
@click.option("--once", is_flag=True, help="Print once and end, as it does when piped.")
@json_option
@click.pass_obj
def monitor(
    workspace: Workspace, since: str, agent: str | None, user: str | None, once: bool, as_json: bool
) -> None:
    """Watch each tool's calls, errors, latency and output size, from every process."""
    records = workspace.existing.records

    def view() -> str:
        rows = [
            (s.tool, s.calls, s.errors, f"{s.p50_ms:.1f}", f"{s.p95_ms:.1f}", f"{s.mean_output_bytes:,.0f}")
            for s in records.stats(OWNER, moment(since), agent=agent, user_id=user)
        ]
        headings = ("TOOL", "CALLS", "ERRORS", "P50 MS", "P95 MS", "MEAN BYTES")
        return inert(table(headings, rows)) if rows else f"No calls since {since}."

    if as_json:
        print_json(records.stats(OWNER, moment(since), agent=agent, user_id=user))
    elif once or not sys.stdout.isatty():
        say(view())
    else:
        from rich.live import Live
        from rich.text import Text

        with Live(auto_refresh=False) as live:
            try:
                while True:
                    live.update(Text(f"{view()}\n\n{datetime.now():%T}  Ctrl-C ends it."), refresh=True)
                    time.sleep(1)
            except KeyboardInterrupt:
                return
