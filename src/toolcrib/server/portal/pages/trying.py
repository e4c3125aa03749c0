"""Trying a tool, from a form or from plain words."""

from dataclasses import dataclass
from secrets import token_urlsafe
from typing import Any

from starlette.responses import Response

from toolcrib.core.agent import Agent
from toolcrib.core.call import Call, InputsOnly, Result
from toolcrib.core.errors import ForbiddenError
from toolcrib.core.fixed import as_shown
from toolcrib.core.tool import Json, Tool
from toolcrib.net.model import configured_model
from toolcrib.policy.calls import tools_of
from toolcrib.policy.identity import acting_as, is_open_to
from toolcrib.server.portal.arguments import arguments_in, arguments_of, as_fields, is_open, mark_faults
from toolcrib.server.portal.editing import OpenToolkit, open_toolkit, stamp
from toolcrib.server.portal.forms import WHOLE_FORM, FieldError, Form
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.server.portal.uploads import KEPT_SECONDS

_FILES = "try-file"  # a kind of door state
NOT_GRANTED = (
    "This tool uses a secret or code of the organization, so members can call it only through an agent. "
    "None of the agents that you may use has this tool. Ask an admin."
)


@dataclass(frozen=True)
class Trial:
    """How this person may call this tool."""

    request: PageRequest
    tool: Tool  # as the caller sees it
    agents: list[Agent]  # those that have the tool and are open to the person
    is_direct: bool  # whether it may be called with no agent
    agent: Agent | None

    @property
    def is_allowed(self) -> bool:
        return self.is_direct or self.agent is not None

    @property
    def values(self) -> Json:
        return {
            "trial": self,
            "arguments": arguments_of(self.tool),
            "is_open": is_open(self.tool),
            "has_model": configured_model() is not None,
        }

    def execute(self, **call: Any) -> Result:
        if not self.is_allowed:
            raise ForbiddenError(NOT_GRANTED)
        request = self.request
        principal = acting_as(request.principal, request.catalog, agent=self.agent.id if self.agent else None)
        return request.wait(request.app.execute(Call(principal=principal, slug=self.tool.slug, **call)))

    def _keep_files(self, form: Form) -> None:
        """A browser cannot be given back the file that was chosen, so it is kept here for the next step."""
        state, me = self.request.app.door_state, self.request.me.name
        for argument in (each for each in arguments_of(self.tool) if each.control == "file"):
            id, _, name = form[argument.kept_field].partition(" ")
            if chosen := form.files(argument.field):
                id = token_urlsafe(12)
                state.put(_FILES, f"{me} {id}", chosen[0][1], KEPT_SECONDS)
                form.set(argument.kept_field, f"{id} {chosen[0][0]}")
            elif id and (content := state.get(_FILES, f"{me} {id}")) is not None:
                form.add_file(argument.field, name, content)
            elif id:
                form.set(argument.kept_field, "")
                raise FieldError(argument.field, "This file was chosen over an hour ago. Choose it again.")

    def _refuse_repeat(self, arguments: Json) -> None:
        if self.request.is_repeat(stamp(arguments)):
            message = (
                "This exact call was already made, so it was not repeated. "
                "To make it again, press the button."
            )
            raise FieldError(WHOLE_FORM, message, 409)

    def run(self, form: Form, *, dry_run: bool = False) -> Result:
        self._keep_files(form)
        arguments = arguments_in(form, self.tool)
        if not (dry_run or self.tool.read_only):
            self._refuse_repeat(arguments)
        result = self.execute(arguments=arguments, dry_run=dry_run, trace=True)
        if result.code == "invalid_arguments":
            mark_faults(form, self.tool, result.data.get("errors", []))
        return result


def trial_of(opened: OpenToolkit, tool: Tool) -> Trial:
    request, key = opened.request, tool.slug.lower()
    catalog, me = request.catalog, request.principal
    open_ones = (agent for agent in catalog.agents.values() if is_open_to(agent, me))
    agents = [
        agent
        for agent in open_ones
        if key in tools_of(acting_as(me, catalog, agent=agent.id), agent, catalog)
    ]
    # A slug of the organization hides a personal one, and a call by that slug would reach the wrong tool.
    seen = catalog.view(None, me.name).get(key)
    if tool.owner and seen and seen.owner is None:
        raise ForbiddenError(f"The organization now has a tool {tool.slug} too. Rename yours to call it.")
    is_direct = not tool.only_for and key in tools_of(me, None, catalog)
    fallback = None if is_direct else next(iter(agents), None)
    agent = next((agent for agent in agents if agent.id == request.query("agent")), fallback)
    return Trial(
        request, catalog.view(agent)[key] if agent else as_shown(tool, None), agents, is_direct, agent
    )


def _fill_from_words(trial: Trial, form: Form) -> None:
    written = trial.execute(text=form.required("words"), inputs_only=InputsOnly())
    if not written.successful:
        raise FieldError("words", written.error or "The model gave no arguments.")
    fields = as_fields(written.data)
    for argument in arguments_of(trial.tool):
        form.set(argument.field, fields.get(argument.field))


@form_page("/toolkits/{kit}/tools/{slug}")
def try_tool(request: PageRequest, kit: str, slug: str) -> Response:
    opened = open_toolkit(request, kit)
    tool = opened.tool(slug)
    trial, form, result = trial_of(opened, tool), request.form(as_fields(tool.args_fixture)), None
    # What a model wrote is read by a person before it changes anything.
    is_dry = form["do"] == "dry" or (form["do"] == "words" and not tool.read_only)
    if request.posted:
        with form.attempt():
            if form["do"] == "words":
                _fill_from_words(trial, form)
            result = trial.run(form, dry_run=is_dry)
    values = {"form": form, "result": result, "is_dry": is_dry, "refusal": NOT_GRANTED, **trial.values}
    return request.page("tool_try.html", opened=opened, tool=tool, **values)
