"""`chat`."""

import sys
from typing import TYPE_CHECKING

import click

from toolcrib.cli.approvals import describe
from toolcrib.cli.call import show_status
from toolcrib.cli.output import agent_option, code_mode_option, one_line, say, user_option
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.errors import CallError, UsageError

if TYPE_CHECKING:
    from toolcrib.core.call import Result
    from toolcrib.core.tool import Json

MOST_ROUNDS = 20  # of tool calls, for one message


def _ask(prompt: str) -> str | None:
    """None at the end of the input."""
    click.echo(prompt, nl=False)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        say(line.strip())
    return line.strip() if line else None


class _Chat:
    def __init__(
        self, workspace: Workspace, agent: str | None, user: str | None, discovery: bool, code_mode: bool
    ) -> None:
        from toolcrib.crib.asynchronous import AsyncToolcrib
        from toolcrib.providers.vendors import OpenAIChat

        instructions = workspace.app.catalog.agent(agent, user).instructions if agent else ""
        self._workspace, self.crib = (
            workspace,
            AsyncToolcrib(workspace.root, environment=workspace.environment),
        )
        self._provider = OpenAIChat(
            self.crib,
            agent=agent,
            user_id=user,
            discovery=discovery,
            code_mode=code_mode,
            on_progress=show_status,
        )
        self._messages: list[Json] = [{"role": "system", "content": instructions}] if instructions else []
        self.suggestions: list[str] = []

    def _call(self, name: str, arguments: object) -> "Result":
        async def once() -> "Result":
            return await self._provider.call(name, arguments)

        say(f"→ {name} {one_line(str(arguments), 200)}", fg="cyan")
        result = self._workspace.run(once())
        while result.code == "approval_required":
            approvals, id = self._workspace.app.approvals, result.data["approval_id"]
            describe(approvals.get(OWNER, id))
            if (answer := _ask("Approve this call? [y/N] ")) is None:
                break
            approvals.decide(OWNER, id, approve=answer.lower() in ("y", "yes"))
            arguments = result.resuming or arguments
            result = self._workspace.run(once())
            if result.data.get("approval_id") == id:  # it needs someone else's approval as well
                break
        say(f"← {one_line(result.to_text(), 200)}", fg="green" if result.successful else "red")
        if result.successful and isinstance(offered := result.data.get("suggestions"), list):
            self.suggestions = [str(text) for text in offered]
        return result

    async def _next_message(self) -> "Json":
        from toolcrib.net.model import complete

        await self.crib.reload()
        tools = await self._provider.tools()
        return await complete(self._workspace.app.http, self._messages, **({"tools": tools} if tools else {}))

    def answer(self, text: str) -> None:
        self._messages.append({"role": "user", "content": text})
        self.suggestions = []
        for _ in range(MOST_ROUNDS):
            message = self._workspace.run(self._next_message())
            self._messages.append(message)
            if message.get("content"):
                say(str(message["content"]))
            if not (calls := self._provider.calls_in(message)):
                return
            self._messages += self._provider.messages(
                [(call, self._call(call.name, call.arguments)) for call in calls]
            )
        say(f"Stopped after {MOST_ROUNDS} rounds of tool calls.", err=True)


@click.command()
@agent_option
@user_option
@click.option(
    "--discovery",
    is_flag=True,
    help="Give the model a few meta tools that search and call tools, instead of every tool.",
)
@code_mode_option
@click.pass_obj
def chat(workspace: Workspace, agent: str | None, user: str | None, discovery: bool, code_mode: bool) -> None:
    """Chat with an agent, using the configured model.

    Type a number to pick a suggested reply. Type /quit or press Ctrl-D to exit.
    """
    from toolcrib.net.model import NO_MODEL, configured_model

    if configured_model() is None:
        raise UsageError(NO_MODEL)
    talk = _Chat(workspace, agent, user, discovery, code_mode)
    try:
        while (text := _ask("> ")) not in (None, "/quit"):
            numbered = {str(number): suggestion for number, suggestion in enumerate(talk.suggestions, 1)}
            if not text:
                continue
            try:
                talk.answer(numbered.get(text, text))
            except CallError as error:
                say(f"error: {error}", err=True)
            for number, suggestion in enumerate(talk.suggestions, 1):
                say(f"  {number}. {suggestion}", dim=True)
    finally:
        workspace.run(talk.crib.close())
