"""`test-tool`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from toolcrib.cli.call import read_arguments, show_status
from toolcrib.cli.output import agent_option, json_option, print_json, say, user_option
from toolcrib.cli.workspace import Workspace
from toolcrib.core.principal import as_owner

if TYPE_CHECKING:
    from toolcrib.core.catalog import Catalog
    from toolcrib.core.tool import Json, Tool

SHOWN_BYTES = 600


@dataclass(frozen=True)
class _Options:
    arguments: Any
    user: str | None
    record: bool
    replay: bool
    exact: bool
    is_named: bool


@dataclass(frozen=True)
class _Trial:
    slug: str
    outcome: Literal["passed", "failed", "skipped"]
    note: str | None = None
    steps: "Json | None" = None
    result: "Json | None" = None


def _candidates(catalog: "Catalog", agent: str | None) -> list[tuple["Tool", str | None]]:
    """Each tool with the agent to run it as. An agent's own tool runs under that agent's limits."""
    if agent:
        return [(tool, agent) for tool in catalog.view(catalog.agent(agent)).values()]
    found: dict[tuple[str, str | None], tuple[Tool, str | None]] = {
        (slug, None): (tool, None) for slug, tool in catalog.view().items()
    }
    for owner in catalog.agents.values():
        for slug, tool in catalog.view(owner).items():
            if tool.source and tool.source.file.startswith(f"agents/{owner.slug}/"):
                found[slug, tool.only_for] = (tool, owner.slug)
    return list(found.values())


def _without_examples(chosen: list[tuple["Tool", str | None]], root: Path) -> list[tuple["Tool", str | None]]:
    """An app's fixtures name things that the user does not have, so its tools run only once they are recorded."""
    from toolcrib.publishing.adding import APP_FILE, record_in
    from toolcrib.workspace.recordings import recording_path

    files = {path.relative_to(root).as_posix(): path for path in root.glob(f"tools/*/{APP_FILE}")}
    copies = {name for name, path in files.items() if record_in(path.read_bytes(), name)}
    return [
        (tool, agent)
        for tool, agent in chosen
        if not (tool.source and copies & {tool.source.file, *tool.source.replaces})
        or (root / recording_path(tool)).exists()
    ]


async def _try(workspace: Workspace, tool: "Tool", agent: str | None, options: _Options) -> _Trial:
    from toolcrib.core.call import Call
    from toolcrib.core.replay import Replay
    from toolcrib.workspace.recordings import read_recording, recording_path, write_recording

    recording = read_recording(workspace.root, tool) if options.replay else None
    if not (options.is_named or tool.read_only or recording):
        return _Trial(
            tool.slug,
            "skipped",
            "This tool may change data. To run it, name it in the command, or mark it `read_only: true`.",
        )
    toolkit = workspace.app.catalog.toolkit_of(tool)
    base_path = (
        recording.base_path if recording else None if toolkit.plain_base_url is None else toolkit.base_path
    )
    replay = recording.replay(toolkit) if recording else Replay([] if options.replay else None)
    recorded = list(replay.exchanges)
    given = tool.args_fixture if options.arguments is None else options.arguments
    call = Call(
        slug=tool.slug,
        arguments={name: value for name, value in given.items() if name not in tool.fixed | tool.bound}
        if isinstance(given, dict)
        else given,
        principal=as_owner("test-tool", options.user, agent),
        trace=True,
        replay=replay,
        progress=show_status,
    )
    result = await workspace.app.execute(call)
    passed, note = result.successful, result.error
    if passed and options.record and replay.refusal:
        passed, note = False, f"Nothing was recorded. {replay.refusal}"
    elif passed and options.record:
        write_recording(
            workspace.root, tool, recorded if options.replay else replay.exchanges, result, base_path
        )
        note = f"Recorded in {recording_path(tool)}."
    elif passed and recording and recording.data != result.data:
        passed = not options.exact
        note = (
            f"The result differs from the one in {recording_path(tool)}. "
            "To accept the new result, run with --replay --record."
        )
    return _Trial(tool.slug, "passed" if passed else "failed", note, result.steps, result.to_dict())


def _print(trial: _Trial) -> None:
    import msgspec

    from toolcrib.shaping.cap import cap_text

    def step(label: str, value: Any, lead: str = "") -> None:
        text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
        say(f"  {label:<10} {lead}{cap_text(text, SHOWN_BYTES)}".rstrip())

    colours = {"passed": "green", "failed": "red", "skipped": "yellow"}
    say(f"{trial.outcome:<8} {trial.slug}", fg=colours[trial.outcome])
    if trial.steps and trial.result:
        step("arguments", trial.steps["arguments"])
        for exchange in trial.steps["exchanges"]:
            request, reply = exchange["request"], exchange["reply"]
            step("request", request["body"] or "", f"{request['method']} {request['url']} ")
            if reply:
                step("reply", reply["body"], f"{reply['status']}, {reply['bytes']:,} bytes: ")
        step("result", trial.result["data"], f"{trial.steps['output_bytes']:,} bytes: ")
        if trial.steps.get("redacted_nothing"):
            say("  `redact` matched nothing in this call. Check its paths against the reply.", fg="yellow")
        if keys := trial.steps.get("suggested_keys"):
            say(
                "  The reply looks like a failure. To report it as one, give the tool or its toolkit:",
                fg="yellow",
            )
            for key, expression in keys.items():
                say(f'    {key}: "{expression}"')
    if trial.note:
        say(f"  {trial.note}")


@click.command("test-tool")
@click.argument("slug", required=False)
@click.option(
    "--args",
    "arguments",
    callback=read_arguments,
    metavar="JSON",
    help="Use these arguments instead of the tool's args_fixture.",
)
@agent_option
@user_option
@click.option("--record", is_flag=True, help="Save the replies, without credentials, under recordings/.")
@click.option("--replay", is_flag=True, help="Use the recorded replies. This needs no network or credential.")
@click.option(
    "--exact", is_flag=True, help="With --replay: fail if the result differs from the recorded result."
)
@json_option
@click.pass_context
def test_tool(
    ctx: click.Context, /, slug: str | None, agent: str | None, as_json: bool, **flags: Any
) -> None:
    """Run a tool and show each step of the call.

    Without a SLUG, the command runs every tool that has an args_fixture.
    """
    from toolcrib.core.call import Call

    workspace: Workspace = ctx.obj
    options = _Options(is_named=slug is not None, **flags)
    if options.arguments is not None and not slug:
        raise click.UsageError("--args needs the SLUG of one tool.")
    workspace.app.workspace.compile()  # a broken file fails the test, where other commands would use what is published
    chosen = [
        (tool, owner)
        for tool, owner in _candidates(workspace.app.catalog, agent)
        if (tool.slug.lower() == slug.lower() if slug else tool.args_fixture is not None)
    ]
    if not slug:
        chosen = _without_examples(chosen, workspace.root)
    elif not chosen:
        chosen = [
            (workspace.run(workspace.app.get_tool(Call(principal=as_owner(agent=agent), slug=slug))), agent)
        ]
    trials = []
    for tool, owner in chosen[:1] if slug else chosen:
        trials.append(workspace.run(_try(workspace, tool, owner, options)))
        if not as_json:
            _print(trials[-1])
    outcomes = [trial.outcome for trial in trials]
    if as_json:
        print_json([asdict(trial) for trial in trials])
    elif trials:
        say(", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in ("passed", "failed", "skipped")))
    else:
        say("None of your tools has an args_fixture yet.", err=True)
    ctx.exit(1 if "failed" in outcomes else 0)
