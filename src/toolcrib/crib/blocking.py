"""`Toolcrib`: the methods of `AsyncToolcrib`, run on an event loop in a thread of their own.

The loop is not the caller's, so these methods also work where a loop is running already, as in a notebook.
"""

import weakref
from collections.abc import Callable, Coroutine, Iterable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from toolcrib.core.scope import Scope
from toolcrib.crib.asynchronous import AsyncToolcrib, Versions
from toolcrib.crib.files import Folder
from toolcrib.crib.loop_thread import LoopThread
from toolcrib.crib.modifiers import Modifier, Names
from toolcrib.crib.sessions import Session

if TYPE_CHECKING:
    from toolcrib.core.events import Event

P = ParamSpec("P")
R = TypeVar("R")


def _waiting(
    method: Callable[Concatenate[AsyncToolcrib, P], Coroutine[Any, Any, R]],
) -> Callable[Concatenate["Toolcrib", P], R]:
    @wraps(method)
    def blocking(self: "Toolcrib", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.thread.wait(method(self.asynchronous, *args, **kwargs))

    return blocking


def _direct(method: Callable[Concatenate[AsyncToolcrib, P], R]) -> Callable[Concatenate["Toolcrib", P], R]:
    @wraps(method)
    def passing(self: "Toolcrib", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return method(self.asynchronous, *args, **kwargs)

    return passing


class Toolcrib:
    __doc__ = AsyncToolcrib.__doc__

    def __init__(
        self,
        workspace: Folder | None = None,
        *,
        url: str | None = None,
        api_key: str | None = None,
        toolkit_versions: Versions = None,
        modifiers: Iterable[Modifier] | None = None,
        upload_dirs: Folder | Iterable[Folder] | None = None,
        download_dir: Folder | None = None,
        timeout: float = 300,
        retries: int = 3,
        environment: str | None = None,
    ) -> None:
        self.asynchronous = AsyncToolcrib(
            workspace,
            url=url,
            api_key=api_key,
            toolkit_versions=toolkit_versions,
            modifiers=modifiers,
            upload_dirs=upload_dirs,
            download_dir=download_dir,
            timeout=timeout,
            retries=retries,
            environment=environment,
        )
        self.thread = LoopThread()
        self._close = weakref.finalize(self, self.thread.stop, self.asynchronous.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Write what is left of the log, and close connections. It also happens when the program ends."""
        self._close()

    def session(
        self,
        user_id: str | None = None,
        *,
        agent: str | None = None,
        toolkits: Names = None,
        tool_slugs: Names = None,
        tags: Names = None,
        code_mode: bool = False,
    ) -> "Session[Toolcrib]":
        """One user's view, narrowed to these toolkits, tools and tags."""
        return Session(self, user_id, agent, Scope.of(toolkits, tool_slugs, tags, code_mode))

    evaluate = _waiting(AsyncToolcrib.evaluate)

    def events(
        self,
        after: str | None = None,
        follow: bool = True,
        *,
        trigger: str | None = None,
        user_id: str | None = None,
        agent: str | None = None,
        failed: bool = False,
    ) -> Iterator["Event"]:
        # As a generator, this keeps the Toolcrib from being collected and closed.
        yield from self.thread.follow(
            self.asynchronous.events(
                after, follow, trigger=trigger, user_id=user_id, agent=agent, failed=failed
            )
        )

    events.__doc__ = AsyncToolcrib.events.__doc__

    import_openapi = _waiting(AsyncToolcrib.import_openapi)
    doctor = _waiting(AsyncToolcrib.doctor)
    list_apps = _waiting(AsyncToolcrib.list_apps)
    add_app = _waiting(AsyncToolcrib.add_app)
    import_graphql = _waiting(AsyncToolcrib.import_graphql)
    import_sql = _waiting(AsyncToolcrib.import_sql)
    import_mcp = _waiting(AsyncToolcrib.import_mcp)
    register = _direct(AsyncToolcrib.register)
    list_tools = _waiting(AsyncToolcrib.list_tools)
    get_tool = _waiting(AsyncToolcrib.get_tool)
    execute = _waiting(AsyncToolcrib.execute)
    execute_many = _waiting(AsyncToolcrib.execute_many)
    search_tools = _waiting(AsyncToolcrib.search_tools)
    proxy = _waiting(AsyncToolcrib.proxy)
    generate_inputs = _waiting(AsyncToolcrib.generate_inputs)
    set_secret = _waiting(AsyncToolcrib.set_secret)
    list_secrets = _waiting(AsyncToolcrib.list_secrets)
    delete_secret = _waiting(AsyncToolcrib.delete_secret)
    rotate_key = _waiting(AsyncToolcrib.rotate_key)
    connect_account = _waiting(AsyncToolcrib.connect_account)
    authorize_account = _waiting(AsyncToolcrib.authorize_account)
    list_accounts = _waiting(AsyncToolcrib.list_accounts)
    set_account_enabled = _waiting(AsyncToolcrib.set_account_enabled)
    revoke_account = _waiting(AsyncToolcrib.revoke_account)
    list_approvals = _waiting(AsyncToolcrib.list_approvals)
    decide_approval = _waiting(AsyncToolcrib.decide_approval)
    sync = _waiting(AsyncToolcrib.sync)
    review = _waiting(AsyncToolcrib.review)
    reload = _waiting(AsyncToolcrib.reload)
    logs = _waiting(AsyncToolcrib.logs)
    audit = _waiting(AsyncToolcrib.audit)
    enable_trigger = _waiting(AsyncToolcrib.enable_trigger)
    disable_trigger = _waiting(AsyncToolcrib.disable_trigger)
    list_triggers = _waiting(AsyncToolcrib.list_triggers)
    test_trigger = _waiting(AsyncToolcrib.test_trigger)
    rerun_events = _waiting(AsyncToolcrib.rerun_events)
    add_subscription = _waiting(AsyncToolcrib.add_subscription)
    list_subscriptions = _waiting(AsyncToolcrib.list_subscriptions)
    delete_subscription = _waiting(AsyncToolcrib.delete_subscription)
    list_deliveries = _waiting(AsyncToolcrib.list_deliveries)
    resend_events = _waiting(AsyncToolcrib.resend_events)
