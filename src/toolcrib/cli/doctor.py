"""`doctor`."""

import click

from toolcrib.cli.output import json_option, print_json, say
from toolcrib.cli.serve import checked_public_url
from toolcrib.cli.workspace import OWNER, Workspace


@click.command()
@click.option(
    "--public-url",
    envvar="TOOLCRIB_PUBLIC_URL",
    show_envvar=True,
    help="The URL at which clients reach the server.",
)
@json_option
@click.pass_obj
def doctor(workspace: Workspace, public_url: str | None, as_json: bool) -> None:
    """Check the installation, and say how to fix each problem.

    The command checks the store, the encryption key, the public URL, each toolkit, and the secrets and keys
    that expire soon. It runs no tool, and exits with 1 if a check fails.
    """
    findings = workspace.run(workspace.app.doctor.check(OWNER, checked_public_url(public_url)))
    if as_json:
        print_json(findings)
    else:
        say("\n".join(f"{each.status:<8} {each.subject}: {each.message}" for each in findings))
    click.get_current_context().exit(int(any(each.status == "failed" for each in findings)))
