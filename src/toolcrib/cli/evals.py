"""`eval`."""

from typing import TYPE_CHECKING

import click

from toolcrib.cli.output import agent_option, counted, json_option, one_line, print_json, say
from toolcrib.cli.workspace import Workspace
from toolcrib.core.principal import as_owner

if TYPE_CHECKING:
    from toolcrib.core.evals import EvalReport


def _share(_ctx: click.Context, _param: click.Parameter, given: str) -> float:
    try:
        number = float(given.strip().removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise click.BadParameter("give a pass rate, such as 0.9 or 90%.")
    return number / 100 if number > 1 or "%" in given else number


def _show(report: "EvalReport") -> None:
    cases, total = report.cases, len(report.cases)
    for case in cases:
        if not case.passed:
            say(f"{case.agent}: {one_line(case.ask)!r} should call {case.tool}. {' '.join(case.faults)}")
    for pair in report.confused:
        how = "Search put {} before {}" if pair.by == "search" else "The model chose {} in place of {}"
        say(f"{how.format(pair.taken, pair.tool)} for {counted(pair.count, 'request')}.")
    first = sum(case.found[:1] == (case.tool,) for case in cases)
    say(f"Search found {sum(case.tool in case.found for case in cases)} of {total}, and put {first} first.")
    if any(case.has_model for case in cases):
        say(
            f"The model chose the right tool for {sum(case.chosen == case.tool for case in cases)} of {total}."
        )
    else:
        say("No model was asked.")
    say(f"{report.passed} of {total} passed ({report.score:.0%}).")


@click.command("eval")
@agent_option
@click.option(
    "--min",
    "least",
    default="100%",
    show_default=True,
    callback=_share,
    metavar="SHARE",
    help="The lowest pass rate to accept, such as 0.9 or 90%. Below it, the command exits with 1.",
)
@click.option("--no-model", is_flag=True, help="Test only search, even if a model is configured.")
@json_option
@click.pass_context
def eval_(ctx: click.Context, /, agent: str | None, least: float, no_model: bool, as_json: bool) -> None:
    """Test whether search and the model pick the right tools.

    The test requests are in each agent's evals.yaml. No tool runs. Without --agent, the command tests every
    agent that has that file.
    """
    workspace: Workspace = ctx.obj
    report = workspace.run(workspace.app.evals.run(as_owner("command", agent=agent), use_model=not no_model))
    if as_json:
        print_json(report)
    else:
        _show(report)
    ctx.exit(1 if report.score < least - 1e-9 else 0)
