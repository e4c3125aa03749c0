"""`apps` and `add`."""

from typing import TYPE_CHECKING

import click

from toolcrib.cli.accounts import variables_option
from toolcrib.cli.output import counted, json_option, one_line, print_json, say, table, warn
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.apps import AppChoices, AppInfo

if TYPE_CHECKING:
    from toolcrib.publishing.adding import Added


def _describe(app: AppInfo) -> None:
    say(f"{app.title}: {app.description}")
    for heading, slugs in (("Tool", app.tools), ("Trigger", app.triggers)):
        if slugs:
            say(
                "\n"
                + table((heading, "Description"), [(s, one_line(app.descriptions[s], 70)) for s in slugs])
            )
    notes = {
        "With a key": app.key_help,
        "With --oauth": app.oauth_help,
        "With --base-url": app.self_hosted_help,
    }
    for heading, text in notes.items():
        if text:
            say(f"\n{heading}: {text}")
    say(f"\nTo add it: toolcrib add {app.name}")
    if app.import_commands:
        say("\n  ".join(["To import the rest of its API beside it:", *app.import_commands]))


@click.command()
@click.argument("words", nargs=-1)
@json_option
@click.pass_obj
def apps(workspace: Workspace, words: tuple[str, ...], as_json: bool) -> None:
    """List the ready apps, such as GitHub and Slack. Give an app's name to see its tools."""
    found = workspace.app.apps.search(text := " ".join(words))
    if as_json:
        print_json(found)
    elif not found:
        _describe(workspace.app.apps.get(text))  # for a slip, it raises with the nearest name
    elif named := [app for app in found if app.name == text.lower() or len(found) == 1]:
        _describe(named[0])
    else:
        rows = [(app.name, len(app.tools), len(app.triggers), app.description) for app in found]
        say(table(("App", "Tools", "Triggers", "Description"), rows))


def _next_steps(added: "Added") -> None:
    from toolcrib.core.account_values import untyped
    from toolcrib.core.auth_schemes import LOCAL_REDIRECT, application_command, key_help

    app, toolkit = added.app, added.toolkit
    user = " --user USER" * toolkit.per_user
    variables = "".join(f" --var {name}=VALUE" for name in untyped(toolkit, {}, by_oauth=bool(toolkit.oauth)))
    if toolkit.oauth:
        say(f"\n{app.oauth_help} The redirect address is {LOCAL_REDIRECT}. Then store the app, and connect:")
        say(f"  {application_command(toolkit)}\n  toolcrib connect {toolkit.slug}{user}{variables}")
    else:
        say(f"\n{key_help(toolkit)} Then connect:\n  toolcrib connect {toolkit.slug} --key{user}{variables}")
    if added.first_call:
        say(f"Try it:\n  toolcrib call {added.first_call}{user}")
    if app.oauth_help and not toolkit.oauth:
        say("To sign in through the browser instead, add the app again with --oauth.")


@click.command()
@click.argument("app")
@click.option("--name", help="The toolkit's slug, which also starts each tool's. By default the app's name.")
@click.option("--base-url", metavar="URL", help="The address of a self-hosted edition.")
@variables_option("A value that all accounts share, for one of the app's variables.")
@click.option("--per-user/--shared", default=None, help="Each user connects an account, or all share one.")
@click.option(
    "--oauth/--no-oauth", default=None, help="Connect by signing in, through an OAuth app of yours."
)
@click.option("--no-sync", is_flag=True, help="Write the files and publish nothing.")
@json_option
@click.pass_obj
def add(
    workspace: Workspace,
    app: str,
    name: str | None,
    base_url: str | None,
    variables: dict[str, str],
    per_user: bool | None,
    oauth: bool | None,
    no_sync: bool,
    as_json: bool,
) -> None:
    """Copy a ready app into the workspace.

    Adding it again updates the copy, shows what changed, and keeps your own file beside it.
    """
    from toolcrib.review.report import as_text

    choices = AppChoices(base_url=base_url, variables=variables, per_user=per_user, oauth=oauth)
    added = workspace.app.apps.add(OWNER, app, name, choices, publish=not no_sync)
    toolkit = added.toolkit
    if as_json:
        counts = {"tools": len(toolkit.tools), "triggers": len(toolkit.triggers)}
        notes = {"changes": added.changes or [], "warnings": list(map(str, added.warnings))}
        print_json({"toolkit": toolkit.slug, "version": toolkit.version, **counts, **notes})
        return
    for problem in added.warnings:
        warn(problem)
    if added.changes is not None:
        say(as_text(added.changes))
    state = "not published yet: run `toolcrib sync`" if no_sync else f"version {toolkit.version}"
    counts_text = f"{counted(len(toolkit.tools), 'tool')} and {counted(len(toolkit.triggers), 'trigger')}"
    verb = "Added" if added.changes is None else "Updated" if added.changes else "Kept"
    say(f"{verb} {added.app.title} in tools/{toolkit.slug}/ with {counts_text}, {state}.")
    if added.changes is None or oauth:
        _next_steps(added)


def serve_from_memory(
    workspace: Workspace, names: tuple[str, ...], choices: AppChoices, user: str | None
) -> None:
    """For `mcp --app`. Each key comes from the environment, and is kept only in memory."""
    from toolcrib.app.app import App
    from toolcrib.core.principal import as_owner

    workspace.app = App(None)
    for name in dict.fromkeys(names):
        if warning := workspace.app.apps.add_with_key(as_owner("command", user), name, choices):
            warn(warning)
