"""One `run_code`: the calls that its code asks for, its pause at a guarded one, and what it reports."""

import asyncio
import re
import time
from functools import partial
from secrets import token_hex

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toolcrib.capacity.memory import in_branch
from toolcrib.capacity.threads import SMALL_BYTES, heavy, heavy_if, is_large
from toolcrib.core.call import Result
from toolcrib.core.documents import parse_json, whole_characters
from toolcrib.core.errors import CallError, StoreError
from toolcrib.core.large_json import encode_json
from toolcrib.core.tool import Json
from toolcrib.policy.calls import tools_of
from toolcrib.policy.rules import rules_of
from toolcrib.sources.code.program import located, tidied
from toolcrib.sources.code.sandbox import OUT_OF_TIME, Answers, Awaited, CodeError, Sandbox, Step, Worker
from toolcrib.sources.execution import Execution

CALLS_AT_ONCE = 8
_SHOWN_CHARACTERS = 300  # of a write's arguments, and of the data that came with a tool's error
_PRINTED_ON_FAILURE = 4000
_NAME = re.compile(r"[\w-]+")


class _State(Struct):
    """All that a paused run needs to go on. A new field needs a default, since runs outlive an upgrade."""

    code: str
    handle: str = ""
    dump: bytes = b""
    awaited: dict[int, Awaited] = {}
    calls: int = 0
    printed: str = ""
    writes: list[Json] = []
    toolkit_versions: dict[str, str] = {}
    redacted: set[str] = set()
    hides_payloads: bool = False
    is_private: bool = False


async def _parsed(text: str, what: str, line: int | None = None) -> object:
    try:
        return await heavy_if(len(text) > SMALL_BYTES, parse_json, text)
    except ValueError as error:
        raise CodeError(f"{what} cannot be used, since {error}.", line) from None


def _clipped(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"


class _Run:
    def __init__(self, execution: Execution, worker: Worker, state: _State) -> None:
        self._execution, self._worker, self._state = execution, worker, state
        self._running: dict[int, asyncio.Task[str | RuntimeError | Result]] = {}
        self._sleeps: set[int] = set()
        self._guarded: dict[int, Result] = {}
        self._failed_at: dict[str, int] = {}  # the line of each tool's error, by its message
        self._called: set[str] = set()
        own = execution.as_parent
        own.deadline = worker.deadline = min(own.deadline, worker.deadline)
        own.redacted.update(state.redacted)
        own.hides_own_payloads, own.is_private = state.hides_payloads, state.is_private
        own.acted = set()

    async def outcome(self) -> Json:
        state, has_ended = self._state, False
        try:
            result = await self._result()
            has_ended = True
        except CodeError as error:
            await self._settle()
            raise self._failure(error) from None
        finally:
            for task in self._running.values():
                task.cancel()
            self._hide_code(has_ended=has_ended)
        printed = state.printed + self._worker.printed
        return {"result": result} | ({"printed": printed} if printed else {})

    async def _result(self) -> object:
        state, worker = self._state, self._worker
        step = await (
            worker.restore(state.dump, state.awaited, state.calls) if state.dump else worker.start(state.code)
        )
        while step.result is None:
            self._begin(step)
            if not self._running:
                raise await self._pause(step)
            await asyncio.wait(
                self._running.values(),
                timeout=worker.deadline - time.monotonic(),
                return_when=asyncio.FIRST_COMPLETED,
            )
            if time.monotonic() >= worker.deadline:
                raise CodeError(OUT_OF_TIME, code="timeout")
            if answers := self._answers(step):
                step = await worker.answer(answers)
        await self._settle()
        return await _parsed(step.result, "The result")

    def _begin(self, step: Step) -> None:
        """A call keeps its place until the code has its result, so results cannot pile up here."""
        for id, awaited in step.awaited.items():
            if id in self._running or id in self._guarded:
                continue
            if awaited.slug is None:
                self._sleeps.add(id)
                self._running[id] = asyncio.create_task(asyncio.sleep(awaited.seconds, "null"))
            elif len(self._running) - len(self._sleeps) < CALLS_AT_ONCE:
                self._running[id] = asyncio.create_task(in_branch(partial(self._call, awaited.slug, awaited)))

    def _answers(self, step: Step) -> Answers:
        answers: Answers = {}
        for id in [id for id, task in self._running.items() if task.done()]:
            self._sleeps.discard(id)
            if isinstance(answer := self._running.pop(id).result(), Result):
                self._guarded[id] = answer
            elif id in step.awaited:
                answers[id] = answer
        return answers

    async def _settle(self) -> None:
        """A call that was sent is seen to its end, so that the log and the list of writes are true."""
        if calls := [task for id, task in self._running.items() if id not in self._sleeps]:
            await asyncio.gather(*calls, return_exceptions=True)

    async def _call(self, slug: str, awaited: Awaited) -> str | RuntimeError | Result:
        """Its data as JSON, its failure, or the result that says that it waits for approval."""
        own = self._execution.as_parent
        arguments = await _parsed(awaited.arguments, "The arguments", awaited.line)
        own.hides_inner_payloads |= own.hides_own_payloads  # the code may pass on what the log must not keep
        result = await self._execution.call_tool(slug, arguments)
        if own.acted and result.log_id in own.acted:
            self._note_write(slug, awaited, result)
        elif result.code == "approval_required" and "approval_id" in result.data:
            return result
        self._called.add(slug.lower())
        data = await heavy_if(is_large(result.data), lambda: encode_json(result.data).decode())
        if result.successful:
            return data
        message = f"{slug} failed ({result.code}): {result.error}" + f" {_clipped(data)}" * bool(result.data)
        self._failed_at[message := whole_characters(message[:1500])] = awaited.line
        return RuntimeError(message)

    def _note_write(self, slug: str, awaited: Awaited, result: Result) -> None:
        is_short = len(awaited.arguments) <= _SHOWN_CHARACTERS
        self._state.writes.append(
            {
                "tool_slug": slug,
                "arguments": parse_json(awaited.arguments) if is_short else _clipped(awaited.arguments),
                "successful": result.successful,
                "log_id": result.log_id,
            }
        )

    async def _pause(self, step: Step) -> CallError:
        execution, worker, own = self._execution, self._worker, self._execution.as_parent
        waiting = [self._guarded[id] for id in step.awaited]
        if not waiting:
            raise CodeError("The code waits for something that can never happen.")
        state = replace(
            self._state,
            handle=self._state.handle or f"run_{token_hex(16)}",
            dump=await worker.dump(),
            awaited=step.awaited,
            calls=worker.calls,
            printed=self._state.printed + worker.printed,
            toolkit_versions=execution.call.toolkit_versions,
            redacted=own.redacted,
            hides_payloads=own.hides_own_payloads,
            is_private=own.is_private,
        )
        seconds = execution.catalog.settings.approval_minutes * 60
        try:
            await heavy(
                lambda: execution.host.paused_runs.keep(
                    *_whose(execution), state.handle, msgspec.msgpack.encode(state), seconds
                )
            )
        except (CallError, StoreError) as error:
            raise CodeError(f"A call needs approval, and the run could not be paused. {error}") from None
        ids = list(dict.fromkeys(result.data["approval_id"] for result in waiting))
        reasons = dict.fromkeys((result.error or "").partition(". ")[0] for result in waiting[:10])
        return CallError(
            f"The run is paused. {'. '.join(reasons)}. Tell the user so. Once that is decided, call run_code with "
            f'only {{"resume": "{state.handle}"}}. Do not send the code again, which would repeat its calls.',
            "approval_required",
            {"handle": state.handle, "approval_id": ids[0], "approval_ids": ids, "status": "pending"}
            | self._so_far(),
        )

    def _so_far(self) -> Json:
        printed = (self._state.printed + self._worker.printed)[-_PRINTED_ON_FAILURE:]
        return {"writes": self._state.writes} | ({"printed": printed} if printed else {})

    def _failure(self, error: CodeError) -> CallError:
        message, line, writes = str(error), error.line, self._state.writes
        if (cause := message.removeprefix("RuntimeError: ")) in self._failed_at:
            message, line = f"ToolError: {cause}", self._failed_at[cause]
        message = located(message, self._state.code, line)
        if writes:
            slugs = ", ".join(dict.fromkeys(write["tool_slug"] for write in writes))
            message += f"\nIt had already called {slugs}, so see `writes` before you run anything again."
        return CallError(message, error.code, ({"line": line} if line else {}) | self._so_far())

    def _hide_code(self, *, has_ended: bool) -> None:
        """The code may hold the arguments of a call that it never reached, whose rules have had no say."""
        execution, own = self._execution, self._execution.as_parent
        view = tools_of(execution.call.principal, execution.agent, execution.catalog)
        for slug in filter(view.__contains__, set(_NAME.findall(self._state.code.lower()))):
            rules = rules_of(view[slug], execution.agent, execution.catalog)
            own.is_private |= view[slug].owner is not None
            if not rules.log_payloads or (rules.redact and not (has_ended and slug in self._called)):
                own.hides_own_payloads = True


def _whose(execution: Execution) -> tuple[str | None, str | None]:
    return execution.agent.id if execution.agent else None, execution.call.principal.user_id


async def _taken(execution: Execution, handle: str) -> _State:
    stored = await asyncio.to_thread(execution.host.paused_runs.take, *_whose(execution), handle)
    if stored is None:
        raise CallError(
            "No run is paused under this handle. It may have ended or expired, or it is being resumed already.",
            "invalid_arguments",
        )
    state = msgspec.msgpack.decode(stored, type=_State)
    pins = state.toolkit_versions | execution.call.toolkit_versions
    execution.call = replace(execution.call, toolkit_versions=pins)
    return state


async def run_code(sandbox: Sandbox, execution: Execution, code: str | None, handle: str | None) -> Json:
    """With a handle the code is not read, so a model that sends both repeats nothing."""
    if not (handle or (code and code.strip())):
        raise CallError(
            "Give `code` to run, or `resume` with the handle of a paused run.", "invalid_arguments"
        )
    async with sandbox.worker() as worker:  # first, so that a run that finds no worker stays paused
        state = (
            await _taken(execution, handle.strip())
            if handle
            else _State(tidied(whole_characters(code or "")))
        )
        return await _Run(execution, worker, state).outcome()
