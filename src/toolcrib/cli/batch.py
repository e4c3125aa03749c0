"""`call --batch`: one call a line in, one result a line out, in the same order."""

import sys
from json import JSONDecodeError
from typing import IO, Any

import click
import msgspec

from toolcrib.cli.output import counted, say
from toolcrib.cli.workspace import Workspace
from toolcrib.core.errors import DefinitionError, Problem
from toolcrib.core.principal import as_owner

_KEYS = ("slug", "arguments", "text", "user_id", "agent", "version", "connected_account_id")


def _call_in(line: str, slug: str | None) -> dict[str, Any]:
    from toolcrib.core.documents import parse_json

    if not line.lstrip().startswith("{"):
        raise ValueError(
            "each line must be one complete JSON object, with no comments and no list around the lines"
        )
    try:
        given: dict[str, Any] = parse_json(line)
    except JSONDecodeError as error:
        raise ValueError(f"not valid JSON at column {error.colno}: {error.msg}") from None
    if slug:
        return {"slug": slug, "arguments": given}
    if unknown := [key for key in given if key not in _KEYS]:
        raise ValueError(f"{unknown[0]!r} is not a key of a call. The keys are {', '.join(_KEYS)}")
    if "slug" not in given:
        raise ValueError("the call has no `slug`. Add one, or name the tool after `call`")
    if wrong := [key for key, value in given.items() if key != "arguments" and not isinstance(value, str)]:
        raise ValueError(f"`{wrong[0]}` must be a string")
    return given


def read_calls(file: IO[bytes], slug: str | None) -> list[dict[str, Any]]:
    """With any broken line nothing runs, so that the file can be fixed and run again whole."""
    from toolcrib.core.documents import decode_text

    name, calls, problems = str(getattr(file, "name", "stdin")), [], []
    for number, line in enumerate(decode_text(file.read(), name).split("\n"), 1):
        try:
            calls += [_call_in(line, slug)] if line.strip() else []
        except ValueError as error:
            problems.append(Problem(f"{error}.", name, number))
    if problems:
        raise DefinitionError(*problems[:20], "No call was made.")
    return calls


def run_batch(
    workspace: Workspace, file: IO[bytes], slug: str | None, concurrency: int, shared: dict[str, Any]
) -> bool:
    """Says whether every call succeeded."""
    from toolcrib.core.call import Call, Result
    from toolcrib.crib.batch import in_order

    calls, ended, printed = read_calls(file, slug), dict[int, Result](), 0

    async def execute(
        slug: str,
        arguments: Any = None,
        text: str | None = None,
        user_id: str | None = None,
        agent: str | None = None,
        version: str | None = None,
        connected_account_id: str | None = None,
        dry_run: bool = False,
    ) -> Result:
        call = Call(
            slug=slug,
            arguments=arguments,
            text=text,
            principal=as_owner("command", user_id, agent),
            version=version,
            connected_account_id=connected_account_id,
            dry_run=dry_run,
        )
        return await workspace.app.execute(call)

    # The bar would be torn by results on the same screen.
    is_hidden = sys.stdout.isatty() or not sys.stderr.isatty()
    with click.progressbar(length=len(calls), file=sys.stderr, hidden=is_hidden, show_pos=True) as bar:

        def show(position: int, result: Result) -> None:
            """At once, so that an interrupted batch has told what it did."""
            nonlocal printed
            ended[position] = result
            bar.update(1)
            while ready := ended.pop(printed, None):
                click.echo(
                    msgspec.json.encode(ready.to_dict() | ({"code": ready.code} if ready.code else {}))
                )
                printed += 1

        results = workspace.run(in_order(execute, calls, concurrency, shared, show))
    failed = sum(not result.successful for result in results)
    say(f"{counted(len(results), 'call')}, {failed} failed.", err=True)
    return not failed
