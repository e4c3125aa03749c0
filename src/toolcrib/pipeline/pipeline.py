"""The pipeline.

    resolve → limit → validate → bind → hook → preprocess → fix → credentials → approve → run → redact → shape →
    hook → cap → record

Arguments are validated as the caller gave them, and fixed after any code has had them. The first hook comes before
any of the tool's code, and before approval, so that it cannot change what was approved. Credentials come before
approval, so that a person sees the account too, and no approval is spent on a call that lacks one. The cap
comes after shaping, which may make it needless, and the log keeps what the caller was given.

A step is given what it needs, returns what it found, and raises CallError to end the call. Whatever it does that
grows with the arguments or the reply, it does through `heavy`, unless they are small.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from toolcrib.capacity.memory import free_later
from toolcrib.capacity.threads import SMALL_BYTES, heavy, heavy_if, is_large
from toolcrib.core.agent import Agent
from toolcrib.core.as_shown import as_shown
from toolcrib.core.call import Call, InputsOnly, Parent, Result
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import CallError, NotFoundError, StoreError, UsageError
from toolcrib.core.http import Reply
from toolcrib.core.large_json import encode_json
from toolcrib.core.log_records import ERRORS, outcome_of
from toolcrib.core.meta import CALL_TOOLS, META_TOOLKIT, RUN_CODE, without_extras
from toolcrib.core.principal import Principal
from toolcrib.core.proxy import proxy_request
from toolcrib.core.selection import Selection
from toolcrib.core.tool import PROXY, Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.access import Access
from toolcrib.credentials.resolver import CredentialResolver
from toolcrib.net.client import HttpClient
from toolcrib.net.tracing import in_span, is_traced
from toolcrib.people.principals import Principals
from toolcrib.pipeline import redact
from toolcrib.pipeline.approve import ApprovalStep, may_need_approval
from toolcrib.pipeline.arguments import preprocessed, validated, with_fixed
from toolcrib.pipeline.bound import bound_values
from toolcrib.pipeline.cap import capped, concluded, for_batch, output_limit
from toolcrib.pipeline.credentials import for_toolkit
from toolcrib.pipeline.directory import Directory, UnknownVersionError
from toolcrib.pipeline.hooks import after_call, before_call
from toolcrib.pipeline.kept import KeptResults
from toolcrib.pipeline.limits import Limits
from toolcrib.pipeline.proxy import RawRequest, proxy_tool
from toolcrib.pipeline.record import (
    Attempt,
    Recorder,
    given_arguments,
    logged_arguments,
    logged_in_pieces,
    row_of,
    steps_of,
)
from toolcrib.pipeline.run import previewed, run
from toolcrib.pipeline.shape import shaped
from toolcrib.policy.calls import authorize_proxy, check_credential_choice, meta_tool
from toolcrib.policy.identity import agent_of
from toolcrib.policy.pins import refuse_unfixable
from toolcrib.policy.rules import NO_RULES, Rules, rules_of
from toolcrib.shaping.exchanges import shown_request
from toolcrib.sources.base import SOURCES, Output, Source
from toolcrib.sources.execution import Execution
from toolcrib.store.paused_runs import PausedRuns

_META_TOOLKIT = Toolkit(slug=META_TOOLKIT)
_CANCELLED = "The call was cancelled, by its caller or by a shutdown."
_encode = msgspec.json.Encoder().encode


def _rules(tool: Tool, agent: Agent | None, catalog: Catalog) -> Rules:
    if tool.kind == PROXY:  # made for one call
        return rules_of(tool, agent, catalog)
    if (kept := catalog.memo.get(key := ("rules", id(tool), id(agent)))) is None:
        kept = catalog.memo[key] = (rules_of(tool, agent, catalog), tool, agent)  # which keeps both ids taken
    rules: Rules = kept[0]
    return rules


async def _concluded(attempt: Attempt, output: Output) -> tuple[Result, bytes]:
    """The masked result, and its data as JSON."""
    execution, call = attempt.execution, attempt.call
    if execution and (redactor := execution.redactor) and not call.inputs_only:
        attempt.shown_arguments = await heavy(redactor.arguments, given_arguments(attempt))
        if attempt.has_run:
            output = await heavy(redact.redacted, replace(output, reply=None), redactor)
    value = output.failure.data if output.failure else output.value
    is_small = (execution and value is execution.small_value) or not is_large(value)
    has_patterns = execution and execution.as_parent.redacted  # which are compiled for this call alone
    if output.content or not is_small or has_patterns or (output.failure and is_large(str(output.failure))):
        free_later(value)
        result = await heavy(concluded, output, attempt.masker, attempt.log_id)
        return result, await heavy(encode_json, result.data)
    result = concluded(output, attempt.masker, attempt.log_id, is_small=True)
    return result, _encode(result.data)


@dataclass(kw_only=True)
class Pipeline:
    """It is also the `Host` of each execution."""

    catalog: Callable[[], Catalog]
    root: Path | None
    environment: str | None
    http: HttpClient
    functions: Mapping[str, Callable[..., Any]]
    directory: Directory
    principals: Principals
    limits: Limits
    resolver: CredentialResolver
    approvals: ApprovalStep
    kept: KeptResults
    paused_runs: PausedRuns
    recorder: Recorder
    connect_link: Callable[[Principal, Toolkit], Awaitable[str | None]]
    wait_for_event: Callable[[Execution, Json], Awaitable[Json]]
    _sources: dict[str, Source] = field(default_factory=dict)

    def execute(self, call: Call) -> Awaitable[Result]:
        """Raises only for a misuse, such as an unknown agent."""
        return in_span(call, lambda: self._execute(call)) if is_traced() else self._execute(call)

    async def _execute(self, call: Call) -> Result:
        catalog = self.catalog()
        attempt = Attempt(call, agent_of(call.principal, catalog))
        try:
            try:
                output = await self._attempt(attempt, catalog)
            except CallError as failure:
                # Its traceback would tie all that the call held into a loop, which only the collector frees.
                failure.__traceback__ = failure.__context__ = None
                output = Output(failure=failure)
            except StoreError as error:
                output = Output(failure=CallError(str(error), "store_error"))
            return await self._finish(attempt, output, catalog)
        except asyncio.CancelledError:
            if not attempt.is_recorded:
                attempt.has_run = False  # whoever cancels does not wait for the disk, or for a thread
                if is_large(given_arguments(attempt)):
                    attempt.arguments = {"_truncated": "The call was cancelled before they were recorded."}
                await self._finish(attempt, Output(failure=CallError(_CANCELLED, "cancelled")), catalog)
            raise

    async def _attempt(self, attempt: Attempt, catalog: Catalog) -> Output:
        call, agent, principal = attempt.call, attempt.agent, attempt.call.principal
        if principal.user_id and await self.principals.is_disabled(principal.user_id):
            raise CallError(
                f"The member {principal.user_id} is disabled, so calls cannot be made as them.", "forbidden"
            )
        if call.brought or call.connected_account_id:
            check_credential_choice(call)
        execution = attempt.execution = await self._resolve(attempt, catalog)
        tool, toolkit = execution.tool, execution.toolkit
        if toolkit is _META_TOOLKIT:  # it uses no credential, and each call inside it is limited by itself
            given = await heavy_if(
                is_large(call.arguments), without_extras, call.arguments, tool.input_parameters
            )
            arguments = attempt.arguments = await validated(execution, given)
            source = self._source(tool)
            return (
                previewed(execution, source, arguments)
                if call.dry_run
                else await source.run(execution, arguments)
            )
        uncount = None
        self.limits.enter(toolkit, catalog.settings.max_in_flight)
        try:
            if agent and agent.rate_limit and (call.text is not None or not call.dry_run):
                uncount = await self.limits.count(agent, principal.user_id, agent.rate_limit)
            return await self._attempt_tool(attempt, execution)
        except CallError as error:
            if uncount and error.code == "approval_required" and not attempt.has_run and call.text is None:
                await uncount()
            raise
        finally:
            self.limits.leave(toolkit)

    async def _resolve(self, attempt: Attempt, catalog: Catalog) -> Execution:
        call, agent, parent = attempt.call, attempt.agent, attempt.call.parent
        try:
            if call.proxy:
                tool = await proxy_tool(call, call.proxy, agent, catalog, self.resolver.accounts)
            elif meta := meta_tool(call, agent, catalog):
                tool = meta
            else:
                catalog, tool = await self.directory.find(catalog, call, agent)
        except NotFoundError as error:
            raise CallError(
                str(error), "unknown_version" if isinstance(error, UnknownVersionError) else "unknown_tool"
            ) from None
        toolkit = _META_TOOLKIT if tool.kind == "meta" else catalog.toolkit_of(tool)
        deadline = attempt.started + (tool.timeout or catalog.settings.timeout)
        as_parent = Parent(attempt.log_id, 0, deadline, is_private=tool.owner is not None)
        if parent:
            as_parent.depth, as_parent.deadline = parent.depth + 1, min(deadline, parent.deadline)
            as_parent.hides_inner_payloads = parent.hides_inner_payloads
            as_parent.redacted.update(parent.redacted)
        execution = Execution(self, call, catalog, agent, tool, toolkit, as_parent)
        if toolkit is not _META_TOOLKIT and (rules := _rules(tool, agent, catalog)) is not NO_RULES:
            execution.rules = rules
            if rules.redact or not rules.log_payloads:
                redact.begin(execution)
        return execution

    async def _attempt_tool(self, attempt: Attempt, execution: Execution) -> Output:
        call, agent, tool, proxied = attempt.call, attempt.agent, execution.tool, None
        hooks = execution.catalog.settings.hooks
        if call.proxy:
            proxied = await heavy_if(
                is_large([call.proxy.body, call.proxy.query]), proxy_request, execution.toolkit, call.proxy
            )
            arguments = attempt.arguments = shown_request(proxied)
            authorize_proxy(agent, execution.toolkit, proxied)
            if hooks and hooks.before_call:
                await before_call(execution, hooks.before_call, arguments, {})
        else:
            if tool.successors:
                refuse_unfixable(tool, agent)
            given = call.arguments if call.text is None else await self._from_words(execution, call.text)
            if call.inputs_only:
                return Output(value=given)
            arguments = attempt.arguments = await validated(execution, given)
            fixed = tool.fixed | await bound_values(execution, self.principals) if tool.bound else tool.fixed
            arguments = attempt.arguments = with_fixed(tool, fixed, arguments)
            if hooks and hooks.before_call:
                changed = await before_call(execution, hooks.before_call, arguments, fixed)
                arguments = attempt.arguments = with_fixed(tool, fixed, changed)
            if tool.preprocess and execution.withheld is None:
                changed = await preprocessed(execution, tool.preprocess, arguments)
                arguments = attempt.arguments = with_fixed(tool, fixed, changed)
        source = RawRequest(proxied) if proxied else self._source(tool)
        await execution.authenticate()
        if call.dry_run:
            return await heavy_if(execution.has_large_arguments, previewed, execution, source, arguments)
        self.recorder.need_record(tool)
        if execution.rules is not NO_RULES and may_need_approval(execution, arguments):
            attempt.approved_by = await self.approvals.approve(execution, source, arguments, proxied)
        if execution.redactor:  # so that an echo of one is masked before anything is made of it
            await heavy(execution.redactor.arguments, arguments)
        attempt.has_run = True
        output = await run(execution, source, arguments)
        if execution.redactor:
            output = await heavy(redact.redacted, output, execution.redactor)
        if tool.postprocess or tool.mapping or tool.template:
            output, attempt.unshaped = await shaped(execution, arguments, output)
        if output.reply and len(output.reply.body) > SMALL_BYTES:  # only its status is needed from here on
            output.reply = replace(output.reply, body=b"")
        return output

    async def _from_words(self, execution: Execution, text: str) -> Json:
        from toolcrib.pipeline.words import arguments_from

        if execution.call.arguments:
            raise CallError("Give arguments or text, not both.", "invalid_arguments")
        asked, started = execution.call.inputs_only or InputsOnly(), time.monotonic()
        arguments = await arguments_from(
            text,
            as_shown(execution.tool, execution.catalog),
            self.http,
            asked.description,
            asked.system_prompt,
        )
        execution.as_parent.deadline += time.monotonic() - started  # the tool's time starts now
        return arguments

    async def _finish(self, attempt: Attempt, output: Output, catalog: Catalog) -> Result:
        call, agent, settings, execution = attempt.call, attempt.agent, catalog.settings, attempt.execution
        result, encoded = await _concluded(attempt, output)
        hook = settings.hooks and attempt.has_run and settings.hooks.after_call
        if hook and execution and (changed := await after_call(execution, hook, result)):
            attempt.unshaped, attempt.hides_replies = None, True  # they hold what the hook took out
            result, encoded = await _concluded(attempt, changed)
        may_be_stored = not (execution and execution.as_parent.hides_own_payloads)
        batch = call.parent and call.parent.batch
        # A program, or code, gets it whole.
        is_capped = (agent or call.capped) and not (call.parent or call.inputs_only)
        if is_capped or batch:
            limit, whose = (
                output_limit(agent, settings),
                (agent.id if agent else None, call.principal.user_id),
            )
            keep = (
                partial(self.kept.keep, *whose, settings.kept_result_minutes * 60) if may_be_stored else None
            )
        if is_capped:
            result, encoded = await capped(result, encoded, limit, keep)
        if call.parent:
            call.parent.failed_inside += (
                outcome_of(result.code, execution.as_parent.failed_inside if execution else 0) in ERRORS
            )
        if call.replay and execution and execution.rules is not NO_RULES:
            await heavy(redact.clean_recording, execution, call.replay)
        if execution and call.parent:
            redact.tell_parent(execution, call.parent)
        if not call.dry_run:
            await self._record(attempt, result, encoded, output.reply, catalog)
        if batch:
            return await for_batch(result, encoded, batch, limit, keep)
        if not may_be_stored:
            result = replace(result, may_be_stored=False)
        return replace(result, steps=await heavy(steps_of, attempt, encoded)) if call.trace else result

    async def _record(
        self, attempt: Attempt, result: Result, encoded: bytes, reply: Reply | None, catalog: Catalog
    ) -> None:
        call, execution = attempt.call, attempt.execution
        is_private = execution.as_parent.is_private if execution else False
        if attempt.arguments is None and not is_private:
            is_private = await self._may_be_personal(call, execution, catalog)
        if is_private and call.parent:
            call.parent.is_private = True
        were_small = attempt.arguments is not None and not (execution and execution.has_large_arguments)
        if were_small or not is_large(given_arguments(attempt)):
            arguments = logged_arguments(attempt)
        else:
            arguments = await heavy(logged_in_pieces, attempt)
        attempt.is_recorded = True
        row = row_of(
            attempt,
            arguments,
            result,
            encoded,
            reply,
            catalog.settings.log_payload_bytes,
            is_private=is_private,
        )
        row.environment = self.environment
        may_have_acted = attempt.has_run and not (execution and execution.tool.read_only)
        if may_have_acted and call.parent and call.parent.acted is not None:
            call.parent.acted.add(attempt.log_id)
        await self.recorder.add(row, may_have_acted=may_have_acted)

    async def _may_be_personal(self, call: Call, execution: Execution | None, catalog: Catalog) -> bool:
        """A member's call that failed before its tools were known may have been meant for one of their own."""
        is_unsure = (
            execution.tool.function in (CALL_TOOLS.function, RUN_CODE.function)
            if execution
            else call.slug.lower() not in catalog.view()
        )
        try:
            return bool(
                is_unsure and (user := call.principal.personal_owner) and await self.principals.member(user)
            )
        except StoreError:
            return True

    def _source(self, tool: Tool) -> Source:
        if (source := self._sources.get(name := tool.source_name)) is None:
            try:
                source = self._sources[name] = SOURCES[name]()
            except UsageError as error:
                raise CallError(str(error)) from None
        return source

    def open_access(self, call: Call, tool: Tool, toolkit: Toolkit) -> Awaitable[Access]:
        return Access.open(self.resolver, toolkit, for_toolkit(call, tool, toolkit))

    def select(self, selection: Selection) -> Awaitable[list[Tool]]:
        return self.directory.select(self.catalog(), selection)

    async def connection(self, principal: Principal, toolkit: Toolkit) -> tuple[bool, str]:
        """Whether this principal's call would have its credential, and a sentence that says so."""
        try:
            await self.open_access(Call(principal=principal, slug="", dry_run=True), Tool(slug=""), toolkit)
        except CallError as error:
            return False, str(error)
        return True, "It needs no account." if toolkit.no_auth else "It is ready to use."

    def read_kept(self, execution: Execution, handle: str, path: str | None, offset: int) -> Awaitable[Json]:
        agent, user_id = execution.agent, execution.call.principal.user_id
        limit = output_limit(agent, execution.catalog.settings)
        return self.kept.read(agent.id if agent else None, user_id, handle, path, offset, limit)

    async def close(self) -> None:
        for source in self._sources.values():
            await source.close()
