"""The `toolcrib` command. A command's module is loaded when it is named, and loads its libraries when it runs."""

import gc
import io
import logging
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from toolcrib.cli.output import Notices, say
from toolcrib.cli.workspace import Workspace
from toolcrib.core.errors import DefinitionError, ToolcribError, UsageError
from toolcrib.core.release import RELEASE

# In the order in which help lists them.
COMMANDS = {
    "demo": "demo:demo",
    "init": "importing:init",
    "apps": "apps:apps",
    "add": "apps:add",
    "import": "importing:import_",
    "list": "tools:list_",
    "show": "tools:show",
    "search": "tools:search",
    "call": "call:call",
    "mcp": "mcp:mcp",
    "serve": "serve:serve",
    "key": "keys:key",
    "chat": "chat:chat",
    "sync": "syncing:sync",
    "test-tool": "testing:test_tool",
    "eval": "evals:eval_",
    "check": "check:check",
    "export": "export:export",
    "diff": "versions:diff",
    "versions": "versions:versions",
    "schema": "syncing:schema",
    "recipe": "recipes:recipe",
    "logs": "logs:logs",
    "monitor": "logs:monitor",
    "approvals": "approvals:approvals",
    "trigger": "triggers:trigger",
    "events": "events:events",
    "subscription": "events:subscription",
    "secret": "secrets:secret",
    "connect": "accounts:connect",
    "accounts": "accounts:accounts",
    "member": "members:member",
    "audit": "audit:audit",
    "doctor": "doctor:doctor",
    "store": "store:store",
}


class _Commands(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """As a process of its own. Collecting among the imports, and again at the end, is a fifth of its time."""
        gc.set_threshold(20_000)
        try:
            return super().__call__(*args, **kwargs)
        finally:
            gc.freeze()

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"toolcrib.cli.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ToolcribError as error:
            for problem in error.problems if isinstance(error, DefinitionError) else (error,):
                say(f"error: {problem}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except BrokenPipeError:
            raise  # click ends quietly on it
        except OSError as error:
            say(f"error: {error.filename or 'The system'}: {error.strerror or error}", err=True)
            ctx.exit(1)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.option(
    "-w",
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="TOOLCRIB_WORKSPACE",
    default=".",
    metavar="FOLDER",
    help="The workspace folder. Defaults to TOOLCRIB_WORKSPACE, or else the current folder.",
)
@click.option(
    "-e",
    "--environment",
    envvar="TOOLCRIB_ENVIRONMENT",
    metavar="NAME",
    help="Use one of the `environments` in toolcrib.yaml. Defaults to TOOLCRIB_ENVIRONMENT.",
)
@click.version_option(RELEASE, prog_name="toolcrib", message="%(prog)s %(version)s")
@click.pass_context
def main(ctx: click.Context, workspace: Path, environment: str | None) -> None:
    """Turn APIs and Python functions into tools for LLM agents."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe's encoding lacks most scripts
        sys.stdout.reconfigure(errors="backslashreplace")
    logger, notices = logging.getLogger("toolcrib"), Notices(logging.WARNING)
    logger.addHandler(notices)
    ctx.call_on_close(lambda: logger.removeHandler(notices))
    ctx.obj = Workspace(workspace.expanduser().absolute(), environment)
    ctx.call_on_close(ctx.obj.close)
