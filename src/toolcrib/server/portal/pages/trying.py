"""Trying a tool, from a form or from plain words."""

from dataclasses import dataclass

from starlette.responses import Response

from toolcrib.core.agent import Agent
from toolcrib.core.call import Call, Result
from toolcrib.core.errors import ForbiddenError
from toolcrib.core.fixed import as_shown
from toolcrib.core.selection import Selection
from toolcrib.core.tool import BUILTIN_TOOLKIT, Json, Tool
from toolcrib.publishing.portal_trust import is_privileged
from toolcrib.server.portal.arguments import arguments_in, arguments_of, as_fields, is_open, mark_faults
from toolcrib.server.portal.editing import Opened, open_toolkit
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page

NOT_HANDED_OUT = (
    "This tool uses a secret or code of the organization, so members call it through an agent. "
    "No agent that is open to you has it. Ask an admin."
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
        return {"trial": self, "arguments": arguments_of(self.tool), "is_open": is_open(self.tool)}

    def selection(self) -> Selection:
        if not self.is_allowed:
            raise ForbiddenError(NOT_HANDED_OUT)
        return Selection(agent=self.agent.id if self.agent else None, user_id=self.request.me.name)

    def run(self, form: Form, *, dry_run: bool = False) -> Result:
        caller = self.selection()
        call = Call(
            slug=self.tool.slug,
            arguments=arguments_in(form, self.tool),
            user_id=caller.user_id,
            agent=caller.agent,
            via="portal",
            dry_run=dry_run,
            trace=True,
        )
        result = self.request.wait(self.request.runtime.execute(call))
        if result.code == "invalid_arguments":
            mark_faults(form, self.tool, result.data.get("errors", []))
        return result


def trial_of(opened: Opened, tool: Tool) -> Trial:
    request, key = opened.request, tool.slug.lower()
    catalog, me = request.catalog, request.me
    agents = [
        agent
        for agent in catalog.agents.values()
        if (agent.admits(me.name) or (me.is_admin and agent.owner is None)) and key in catalog.view(agent)
    ]
    # A slug of the organization hides a personal one, and a call by that slug would reach the wrong tool.
    seen = catalog.view(None, me.name).get(key)
    if tool.owner and seen and seen.owner is None:
        raise ForbiddenError(f"The organization now has a tool {tool.slug} too. Rename yours to call it.")
    is_direct = (
        tool.toolkit != BUILTIN_TOOLKIT
        and not tool.only_for
        and (me.is_admin or not is_privileged(tool, catalog))
    )
    fallback = None if is_direct else next(iter(agents), None)
    agent = next((agent for agent in agents if agent.id == request.query("agent")), fallback)
    return Trial(
        request, catalog.view(agent)[key] if agent else as_shown(tool, None), agents, is_direct, agent
    )


def _fill_from_words(trial: Trial, form: Form) -> None:
    asking = trial.request.runtime.generate_inputs(
        trial.tool.slug, form.required("words"), None, trial.selection()
    )
    written = trial.request.wait(asking)
    if not written.successful:
        raise FieldError("words", written.error or "The model gave no arguments.")
    fields = as_fields(written.arguments)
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
    values = {"form": form, "result": result, "is_dry": is_dry, "refusal": NOT_HANDED_OUT, **trial.values}
    return request.page("tool_try.html", opened=opened, tool=tool, **values)
