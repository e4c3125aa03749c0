"""`logs` and `monitor`."""

import sys
import time
from datetime import datetime
from functools import partial
from typing import Any

import click

from toolcrib.cli.exporting import Listing, list_options, moment
from toolcrib.cli.output import inert, json_option, one_line, print_json, say, table
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.log_records import CallFilter, CallRecord, ToolStats


def _row(record: CallRecord) -> tuple[object, ...]:
    when = f"{datetime.fromtimestamp(record.at):%F %T}"
    outcome = record.code or (f"{record.failed_inside} failed inside" if record.failed_inside else "ok")
    who = (record.agent, record.user_id)
    arguments = one_line(record.arguments or "", 40)
    return (
        when,
        f"↳ {record.tool}" if record.parent else record.tool,
        record.version,
        *who,
        outcome,
        f"{record.duration_ms:.0f}",
        record.id,
        arguments,
    )


@click.command()
@click.argument("id", required=False)
@click.option("--tool", help="Show only calls of this tool.")
@click.option("--agent", help="Show only this agent's calls.")
@click.option("--user", help="Show only this user's calls.")
@click.option(
    "--failed",
    is_flag=True,
    help="Show only calls that failed. A call that waits for approval does not count as failed.",
)
@list_options
@click.pass_obj
def logs(
    workspace: Workspace,
    /,
    id: str | None,
    failed: bool,
    limit: int | None,
    as_csv: bool,
    as_lines: bool,
    as_json: bool,
    **filters: Any,
) -> None:
    """Show or export recorded calls, newest first. With an ID, show that call in full."""
    from toolcrib.core.exports import CALL_COLUMNS, call_fields

    records, fields = workspace.existing.records, partial(call_fields, zone=None)
    if id:
        print_json(fields(records.call(OWNER, id)))
        return
    pages = records.call_pages(OWNER, CallFilter(outcome="failed" if failed else None, **filters))
    headings = ("WHEN", "TOOL", "VERSION", "AGENT", "USER", "OUTCOME", "MS", "ID", "ARGUMENTS")
    if Listing(limit, as_csv, as_lines, as_json).print(pages, fields, CALL_COLUMNS, _row, headings):
        say("No call matches.", err=True)


@click.command()
@click.option(
    "--since",
    metavar="WHEN",
    default="24h",
    show_default=True,
    help="How far back to look, such as 15m, 2h or 7d.",
)
@click.option("--agent", help="Show only this agent's calls.")
@click.option("--user", help="Show only this user's calls.")
@click.option(
    "--once",
    is_flag=True,
    help="Print the table once and exit. This is the default when the output is piped.",
)
@json_option
@click.pass_obj
def monitor(
    workspace: Workspace, since: str, agent: str | None, user: str | None, once: bool, as_json: bool
) -> None:
    """Watch each tool's calls, errors, latency and output size. The table covers all processes."""
    records = workspace.existing.records

    def stats() -> list[ToolStats]:
        return records.stats(OWNER, CallFilter(since=moment(since), agent=agent, user=user))

    def view() -> str:
        rows = [
            (
                s.tool,
                s.calls,
                s.errors,
                f"{s.p50_ms:.1f}",
                f"{s.p95_ms:.1f}",
                f"{s.mean_output_bytes:,.0f}",
                s.inner_calls,
                s.inner_errors,
            )
            for s in stats()
        ]
        headings = (
            "TOOL",
            "CALLS",
            "ERRORS",
            "P50 MS",
            "P95 MS",
            "MEAN BYTES",
            "INNER CALLS",
            "INNER ERRORS",
        )
        return inert(table(headings, rows)) if rows else f"No calls since {since}."

    if as_json:
        print_json(stats())
    elif once or not sys.stdout.isatty():
        say(view())
    else:
        from rich.live import Live
        from rich.text import Text

        with Live(auto_refresh=False) as live:
            try:
                while True:
                    live.update(Text(f"{view()}\n\n{datetime.now():%T}  Press Ctrl-C to stop."), refresh=True)
                    time.sleep(1)
            except KeyboardInterrupt:
                return
