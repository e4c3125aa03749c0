"""`audit`."""

from datetime import datetime
from functools import partial
from typing import Any

import click
import msgspec

from toolcrib.cli.exporting import Listing, list_options
from toolcrib.cli.output import one_line, say
from toolcrib.cli.store import stored
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.log_records import AuditFilter, AuditRecord


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _row(record: AuditRecord) -> tuple[object, ...]:
    changes = "; ".join(
        f"{each.field}: {_json(each.before)} → {_json(each.after)}" for each in record.changes
    )
    return (
        *(f"{datetime.fromtimestamp(record.at):%F %T}", record.actor, record.via, record.action),
        f"{record.name} ({record.target})" if record.name else record.target,
        one_line(changes, 200) or (record.detail and _json(record.detail)),
    )


@click.command()
@click.option("--actor", help="Show only changes made by this person or key.")
@click.option("--action", help="Show only this kind of action, such as `key` or `key.revoke`.")
@click.option("--target", help="Show only changes to the item with this name or id.")
@click.option(
    "--via", help="Show only changes made through this interface: command, library, rest, mcp or portal."
)
@list_options
@click.pass_obj
def audit(
    workspace: Workspace, /, limit: int | None, as_csv: bool, as_lines: bool, as_json: bool, **filters: Any
) -> None:
    """Show or export who changed what, newest first."""
    from toolcrib.core.exports import AUDIT_COLUMNS, audit_fields

    pages, fields = (
        stored(workspace).records.change_pages(OWNER, AuditFilter(**filters)),
        partial(audit_fields, zone=None),
    )
    headings = ("WHEN", "WHO", "THROUGH", "DID", "TO", "DETAIL")
    listing = Listing(limit, as_csv, as_lines, as_json)
    # Programs read the time of --json as a number.
    if listing.print(pages, fields, AUDIT_COLUMNS, _row, headings, as_json=lambda record: record):
        say("No change matches.")
