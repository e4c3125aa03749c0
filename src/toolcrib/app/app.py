"""What stands behind every front door in this process."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from toolcrib.app.components import Components
from toolcrib.app.live_catalog import LiveCatalog
from toolcrib.capacity.shares import Places
from toolcrib.core.as_shown import as_shown
from toolcrib.core.call import Call, Result
from toolcrib.core.catalog import Catalog
from toolcrib.core.log_records import CallRecord
from toolcrib.core.principal import Principal
from toolcrib.core.selection import Selection
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.policy.identity import agent_of

if TYPE_CHECKING:
    from toolcrib.app.accounts import AccountCases
    from toolcrib.app.agents import AgentCases
    from toolcrib.app.approvals import ApprovalCases
    from toolcrib.app.apps import AppCases
    from toolcrib.app.auth_configs import AuthConfigCases
    from toolcrib.app.consents import ConsentCases
    from toolcrib.app.doctor import DoctorCases
    from toolcrib.app.door_state import DoorState
    from toolcrib.app.evals import EvalCases
    from toolcrib.app.events import EventCases
    from toolcrib.app.imports import ImportCases
    from toolcrib.app.keys import KeyCases
    from toolcrib.app.members import MemberCases
    from toolcrib.app.rechecks import RecheckCases
    from toolcrib.app.records import RecordCases
    from toolcrib.app.secrets import SecretCases
    from toolcrib.app.sign_in import SignInCases
    from toolcrib.app.storage import StorageCases
    from toolcrib.app.subscriptions import SubscriptionCases
    from toolcrib.app.toolkits import ToolkitCases
    from toolcrib.app.triggers import TriggerCases
    from toolcrib.app.workspace import WorkspaceCases

T = TypeVar("T")


class _Group(Generic[T]):
    """The use cases in the module of this attribute's name, which is imported when they are first needed."""

    def __init__(self, name: str) -> None:
        self._class = name

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, app: "App", owner: type | None = None) -> T:
        group: T = getattr(import_module(f"toolcrib.app.{self._name}"), self._class)(app._parts, app._live)
        vars(app)[self._name] = group
        return group


class App:
    """It runs the files of the workspace at `root` or, if `published`, the store's catalog.

    With no `root` its tools live in memory, as do its secrets and log unless it borrows a workspace's `store_of`.
    """

    accounts: "_Group[AccountCases]" = _Group("AccountCases")
    agents: "_Group[AgentCases]" = _Group("AgentCases")
    approvals: "_Group[ApprovalCases]" = _Group("ApprovalCases")
    apps: "_Group[AppCases]" = _Group("AppCases")
    auth_configs: "_Group[AuthConfigCases]" = _Group("AuthConfigCases")
    consents: "_Group[ConsentCases]" = _Group("ConsentCases")
    doctor: "_Group[DoctorCases]" = _Group("DoctorCases")
    door_state: "_Group[DoorState]" = _Group("DoorState")
    evals: "_Group[EvalCases]" = _Group("EvalCases")
    events: "_Group[EventCases]" = _Group("EventCases")
    imports: "_Group[ImportCases]" = _Group("ImportCases")
    keys: "_Group[KeyCases]" = _Group("KeyCases")
    members: "_Group[MemberCases]" = _Group("MemberCases")
    rechecks: "_Group[RecheckCases]" = _Group("RecheckCases")
    records: "_Group[RecordCases]" = _Group("RecordCases")
    secrets: "_Group[SecretCases]" = _Group("SecretCases")
    sign_in: "_Group[SignInCases]" = _Group("SignInCases")
    storage: "_Group[StorageCases]" = _Group("StorageCases")
    subscriptions: "_Group[SubscriptionCases]" = _Group("SubscriptionCases")
    toolkits: "_Group[ToolkitCases]" = _Group("ToolkitCases")
    triggers: "_Group[TriggerCases]" = _Group("TriggerCases")
    workspace: "_Group[WorkspaceCases]" = _Group("WorkspaceCases")

    def __init__(
        self,
        root: Path | None = None,
        *,
        published: bool = False,
        store_of: Path | None = None,
        environment: str | None = None,
    ) -> None:
        self.root = root.expanduser().absolute() if root else None
        self.environment = (
            (environment or os.environ.get("TOOLCRIB_ENVIRONMENT", "").strip() or None) if root else None
        )
        self._parts: Components = Components(
            self.root or store_of,
            self.environment,
            lambda: self._live.get(),
            lambda *asked: self.events.for_model(*asked),
        )
        self._live = LiveCatalog(self.root, self._parts, published=published)
        self.http = self._parts.http

    @property
    def catalog(self) -> Catalog:
        return self._live.get()

    def need_workspace(self) -> Path:
        return self._live.workspace()

    def refresh(self) -> bool:
        """Load the catalog again if what it came from has changed. It blocks."""
        before = self._live.loaded
        is_new = self._live.refresh()
        if is_new and before and not self._live.is_published and self._parts.store_exists:
            self.approvals.expire(before.agents.keys() - self.catalog.agents.keys())
        return is_new

    def serve(
        self,
        connect_link: Callable[[Principal, Toolkit], Awaitable[str | None]],
        observe: Callable[[CallRecord], None],
    ) -> dict[str, Places]:
        """For a server, before its first call. Gives each toolkit's calls in flight, which are bounded from now on."""
        pipeline = self._parts.pipeline
        pipeline.connect_link = connect_link
        self._parts.observers.append(observe)
        return pipeline.limits.bound_calls()

    def register(self, definition: Any, function: Callable[..., Any] | None, keys: Json) -> Tool:
        return self._live.register(definition, function, keys)

    def authenticate(self, key: str) -> Awaitable[Principal | None]:
        return self._parts.principals.of_key(key, self.catalog)

    def authenticate_client(self, token: str, resource: str) -> Awaitable[Principal | None]:
        return self._parts.principals.of_sign_in(token, resource, self.catalog)

    async def list_tools(self, selection: Selection) -> list[Tool]:
        return await self._parts.directory.select(self.catalog, selection)

    async def get_tool(self, call: Call) -> Tool:
        """The tool that this call would run, as a model is shown it."""
        catalog = self.catalog
        holding, tool = await self._parts.directory.find(catalog, call, agent_of(call.principal, catalog))
        return as_shown(tool, holding)

    async def prepare(self) -> None:
        """Nothing runs that could not be recorded, so the store is opened first."""
        await asyncio.to_thread(lambda: self._parts.pipeline)

    async def execute(self, call: Call) -> Result:
        if not self._parts.has("pipeline"):
            await self.prepare()
        return await self._parts.pipeline.execute(call)

    async def connection(self, principal: Principal, toolkit: Toolkit) -> tuple[bool, str]:
        await self.prepare()
        return await self._parts.pipeline.connection(principal, toolkit)

    async def close(self) -> None:
        if "events" in vars(self):
            await self.events.stop_polling()
        await self._parts.close()
