"""`trigger`."""

from typing import IO, Any

import click

from toolcrib.cli.call import read_arguments
from toolcrib.cli.output import json_option, pretty, print_json, say
from toolcrib.cli.workspace import OWNER, Workspace

_arguments = click.option(
    "--args", "arguments", callback=read_arguments, metavar="JSON", help="The trigger's arguments, or @FILE."
)


@click.group()
def trigger() -> None:
    """Hear what happens in a service, by webhook or by polling."""


def _payload(file: IO[bytes]) -> Any:
    from toolcrib.core.documents import decode_text
    from toolcrib.events.payloads import read_body

    text = decode_text(file.read(), getattr(file, "name", "stdin")).strip()
    is_form = "=" in text.partition("\n")[0]
    try:
        return read_body(text.encode(), "application/x-www-form-urlencoded" if is_form else "")
    except ValueError as error:
        raise click.BadParameter(
            f"this is neither JSON nor a form ({error}).", param_hint="--payload"
        ) from None


@trigger.command()
@click.argument("slug")
@click.option(
    "--payload",
    type=click.File("rb"),
    help="A webhook's body or a polled tool's result, or - for stdin. By default the trigger's `sample`.",
)
@click.option("--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="A header of the webhook.")
@_arguments
@json_option
@click.pass_obj
def test(
    workspace: Workspace,
    slug: str,
    payload: IO[bytes] | None,
    headers: tuple[str, ...],
    arguments: Any,
    as_json: bool,
) -> None:
    """Show the events that a payload would become. Nothing is stored or sent."""
    if any(":" not in line for line in headers):
        raise click.BadParameter("write it as 'X-GitHub-Event: issues'.", param_hint="--header")
    pairs = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in headers)}
    outcomes = workspace.existing.triggers.test(OWNER, slug, payload and _payload(payload), arguments, pairs)
    events = [each.data for each in outcomes if each.data is not None]
    errors = [each.error for each in outcomes if each.error]
    skipped = len(outcomes) - len(events) - len(errors)
    if as_json:
        print_json({"events": events, "skipped": skipped, "errors": errors})
    else:
        for data in events:
            say(pretty(data))
        for error in errors:
            say(f"error: {error}", err=True)
        if skipped or not outcomes:
            say(
                f"`when` left out {skipped} of {len(outcomes)}." if skipped else "It holds no item.", err=True
            )
    if errors:
        raise click.exceptions.Exit(1)
