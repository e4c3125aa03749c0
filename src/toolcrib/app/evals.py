"""Whether search finds, and a model chooses, the right tool for an agent's requests. No tool runs."""

import asyncio
from typing import Any

import msgspec
from msgspec.structs import replace

from toolcrib.app.use_cases import UseCases
from toolcrib.capacity.threads import heavy
from toolcrib.core.agent import Agent
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.evals import FOUND_WITHIN, EvalCase, EvalReport, agrees
from toolcrib.core.principal import Principal
from toolcrib.core.selection import Selection
from toolcrib.core.tool import Json, Tool
from toolcrib.core.validation import Validator
from toolcrib.dialects.vendors import OPENAI, Exported, excess, export
from toolcrib.net.model import complete, configured_model
from toolcrib.policy.identity import agent_of, need_admin
from toolcrib.workspace.evals import cases_in, eval_file, read_cases
from toolcrib.workspace.locations import FileLocation

_AT_ONCE = 4  # questions to the model


class EvalCases(UseCases):
    async def run(
        self,
        principal: Principal,
        cases: Any = None,
        *,
        use_model: bool = True,
    ) -> EvalReport:
        """For the principal's agent, or else for each agent that has an `evals.yaml`. `cases` stand in for that."""
        catalog, root = self._live.get(), self._parts.root
        if has_model := use_model and configured_model() is not None:
            need_admin(principal, "evaluate an agent with the model")
        if cases is None:
            need_admin(principal, "run the workspace's evals")
        if own := agent_of(principal, catalog):
            agents = [own]
        elif cases is not None:
            raise UsageError("Name the agent that these requests are for.")
        elif not (
            agents := [
                each for each in catalog.agents_of(None) if each.enabled and eval_file(root, each.slug)
            ]
        ):
            raise UsageError("No agent has requests to evaluate. Write some in agents/<id>/evals.yaml.")
        outcomes: list[EvalCase] = []
        for agent in agents:
            selection = Selection(principal=replace(principal, agent=agent.slug))
            tools = await self._parts.directory.select(catalog, selection)
            wanted = await heavy(self._cases, agent, {tool.slug.lower(): tool for tool in tools}, cases)
            searched = [await self._searched(case, selection) for case in wanted]
            outcomes += await self._asked(agent, tools, searched) if has_model else searched
        return EvalReport.of(outcomes)

    def _cases(self, agent: Agent, tools: dict[str, Tool], given: Any) -> list[EvalCase]:
        if given is not None:
            return cases_in(given, FileLocation(""), agent.slug, tools)
        if (root := self._parts.root) is None or (path := eval_file(root, agent.slug)) is None:
            raise UsageError(
                f"The agent {agent.slug} has no requests to evaluate. Write some in agents/{agent.slug}/evals.yaml."
            )
        return read_cases(root, path, agent.slug, tools)

    async def _searched(self, case: EvalCase, selection: Selection) -> EvalCase:
        asked = replace(selection, search=case.ask, limit=FOUND_WITHIN)
        found = tuple(tool.slug for tool in await self._parts.directory.select(self._live.get(), asked))
        fault = f"Search found {', '.join(found) or 'nothing'}."
        return replace(case, found=found, faults=() if case.tool in found else (fault,))

    async def _asked(self, agent: Agent, tools: list[Tool], cases: list[EvalCase]) -> list[EvalCase]:
        """A model that would have to search chooses among what search found."""
        searches = agent.discovery or agent.code_mode or excess(len(tools), OPENAI)
        by_slug, turns = {tool.slug: tool for tool in tools}, asyncio.Semaphore(_AT_ONCE)
        needed = (
            {slug for case in cases for slug in case.found} & by_slug.keys() if searches else by_slug.keys()
        )
        exported = await heavy(lambda: {slug: export(by_slug[slug], OPENAI) for slug in needed})
        opening = [{"role": "system", "content": agent.instructions}] if agent.instructions else []

        async def outcome(case: EvalCase) -> EvalCase:
            shown = (
                {slug: exported[slug] for slug in case.found if slug in exported} if searches else exported
            )
            if not shown:
                return case
            async with turns:
                messages = [*opening, {"role": "user", "content": case.ask}]
                message = await complete(self._parts.http, messages, tools=_offered(shown), temperature=0)
            return await heavy(_judged, case, message, shown)

        tasks = [asyncio.create_task(outcome(case)) for case in cases]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()


def _offered(shown: dict[str, Exported]) -> list[Json]:
    functions = (
        {"name": slug, "description": one.description, "parameters": one.schema}
        for slug, one in shown.items()
    )
    return [{"type": "function", "function": function} for function in functions]


def _judged(case: EvalCase, message: Json, shown: dict[str, Exported]) -> EvalCase:
    """Of several calls side by side, one that is right will do."""
    made = message.get("tool_calls") if isinstance(message.get("tool_calls"), list) else []
    calls = [
        call["function"]
        for call in made or ()
        if isinstance(call, dict) and isinstance(call.get("function"), dict)
    ]
    outcomes = [_judged_call(replace(case, has_model=True), call, shown) for call in calls]
    silent = replace(case, has_model=True, faults=(*case.faults, "The model called no tool."))
    return min(outcomes, key=lambda each: (each.chosen != case.tool, len(each.faults)), default=silent)


def _judged_call(case: EvalCase, call: Json, shown: dict[str, Exported]) -> EvalCase:
    chosen, given, faults = str(call.get("name"))[:80], call.get("arguments"), []
    if chosen != case.tool or chosen not in shown:
        faults = [f"The model chose {chosen}."]
    else:
        try:
            given = shown[chosen].restored(
                parse_json(given.strip() or "{}") if isinstance(given, str) else given
            )
            given = Validator(shown[chosen].tool.input_parameters).check(given)
            faults = [
                f"The model gave {name} = {_text(given.get(name))} instead of {_text(value)}."
                for name, value in case.arguments.items()
                if not agrees(value, given.get(name))
            ]
        except (ValueError, CallError) as error:
            faults = [f"The model's arguments would be refused. {error}"]
    return replace(case, chosen=chosen, given=given, faults=(*case.faults, *faults))


def _text(value: Any) -> str:
    return msgspec.json.encode(value).decode()[:200]
