"""`call`."""

from typing import TYPE_CHECKING, Any

import click

from toolcrib.cli.output import agent_option, json_option, pretty, print_json, say, user_option
from toolcrib.cli.workspace import Workspace
from toolcrib.core.errors import DefinitionError
from toolcrib.core.principal import as_owner

if TYPE_CHECKING:
    from toolcrib.core.call import Result


def read_arguments(ctx: click.Context, parameter: click.Parameter, given: str | None) -> Any:
    from toolcrib.core.documents import decode_text, parse_json

    if given is None:
        return None
    try:
        if given == "-" or given.startswith("@"):
            with click.open_file(given.removeprefix("@"), "rb") as file:
                given = decode_text(file.read(), given.removeprefix("@"))
        return parse_json(given)
    except (ValueError, RecursionError, DefinitionError) as error:
        advice = "Write it as '{\"id\": 7}', or put it in a file and give @FILE."
        raise click.BadParameter(f"this is not JSON ({error}). {advice}") from None


def show_status(text: str, done: float | None = None, total: float | None = None) -> None:
    if text:
        say(f"… {text}", err=True, dim=True)


def print_result(result: "Result", as_json: bool) -> None:
    if as_json:
        more = {"code": result.code, "content": result.content}
        print_json(result.to_dict() | {name: value for name, value in more.items() if value})
        return
    if not result.successful:
        say(f"error: {result.error}", err=True)
    if result.successful or result.data:
        say(pretty(result.data))


@click.command()
@click.argument("slug", required=False)
@click.option(
    "--args",
    "arguments",
    callback=read_arguments,
    metavar="JSON",
    help="The arguments as JSON. Use @FILE to read them from a file, or - for stdin.",
)
@click.option(
    "--text",
    metavar="WORDS",
    help="A request in plain language. The configured model turns it into arguments.",
)
@agent_option
@user_option
@click.option("--account", "connected_account_id", help="The id of the connected account to use.")
@click.option("--version", help="Use this version of the toolkit.")
@click.option("--dry-run", is_flag=True, help="Show the request, with credentials masked, and send nothing.")
@click.option(
    "--batch",
    type=click.File("rb"),
    metavar="FILE.jsonl",
    help="Make one call for each line of the file. "
    'A line is {"slug": ..., "arguments": ...}, or just the arguments if you give a SLUG.',
)
@click.option(
    "--concurrency",
    type=click.IntRange(1),
    default=16,
    show_default=True,
    help="With --batch: how many calls run at once.",
)
@json_option
@click.pass_context
def call(
    ctx: click.Context, /, user: str | None, as_json: bool, batch: Any, concurrency: int, **fields: Any
) -> None:
    """Call a tool."""
    from toolcrib.core.call import Call

    workspace: Workspace = ctx.obj
    if batch:
        from toolcrib.cli.batch import run_batch

        if fields["arguments"] is not None or fields["text"] is not None:
            raise click.UsageError(
                "With --batch, put the arguments in the file, and leave out --args and --text."
            )
        slug = fields.pop("slug")
        ctx.exit(0 if run_batch(workspace, batch, slug, concurrency, fields | {"user_id": user}) else 1)
    if fields["slug"] is None:
        raise click.UsageError("Name a tool, or give --batch FILE.jsonl.")
    principal = as_owner("command", user, fields.pop("agent"))
    result = workspace.run(workspace.app.execute(Call(principal=principal, progress=show_status, **fields)))
    print_result(result, as_json)
    ctx.exit(0 if result.successful else 1)
