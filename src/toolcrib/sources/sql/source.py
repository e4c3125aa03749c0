"""The source of tools that run SQL. SQLAlchemy and a driver are loaded by the first call."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from toolcrib.capacity.memory import free_later, held
from toolcrib.capacity.threads import heavy_if, is_large
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.http import Reply, Request
from toolcrib.core.large_json import encode_json
from toolcrib.core.media import JSON
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.access import Access
from toolcrib.sources.base import Described, Examined, Output, Source, Subject, Written
from toolcrib.sources.execution import Execution
from toolcrib.sources.sql.address import parse_address

if TYPE_CHECKING:
    from toolcrib.sources.sql.transactions import Pools


class SqlSource(Source):
    title = "a database"
    label = "SQL"
    toolkit_key = "database"
    tool_key = "sql"
    text_hint = "Write each parameter as :name. The tool is read-only, unless you choose another Effect."
    has_settings = True
    takes_admin = True

    @classmethod
    def key_types(cls) -> dict[str, tuple[Any, str]]:
        from toolcrib.sources.sql.keys import Database

        return {
            "database": (
                Database,
                "A PostgreSQL, MySQL, MariaDB or SQLite database: its URL, or a map with `url`.",
            ),
            "sql": (str, "An SQL statement, or the path of a `.sql` file. Write each parameter as `:name`."),
        }

    @classmethod
    def only_for_files(cls, settings: Any) -> str | None:
        return parse_address(settings["url"])[0].local_part

    @classmethod
    def describe(
        cls, slug: str, settings: Any, path: str, read: Callable[[str], bytes], locked: Mapping[str, str]
    ) -> Described:
        from toolcrib.sources.sql.keys import EXPLORING_SECONDS
        from toolcrib.sources.sql.tools import described

        address, seconds = parse_address(settings["url"])[0], settings.get("timeout", EXPLORING_SECONDS)
        return described(slug, address, settings, locked, seconds)

    @classmethod
    def compile(cls, written: Written) -> Tool:
        from toolcrib.sources.sql.tools import compiled

        return compiled(written)

    @classmethod
    def written_text(cls, tool: Tool) -> str:
        return str(tool.spec.get("sql", ""))

    @classmethod
    def subject(cls, given: str, root: Path) -> Subject:
        try:
            address, password = parse_address(given if "://" in given else f"sqlite:///{given}")
        except ValueError as error:
            raise UsageError(f"The database's URL cannot be used: {error}.") from None
        typed = Path(address.name)
        if (
            address.dialect == "sqlite"
            and not (typed.is_absolute() or (root / typed).exists())
            and typed.exists()
        ):
            # It was typed from another folder, and a toolkit's path starts at the workspace.
            whole, home = typed.resolve(), root.resolve()
            address = replace(
                address, name=(whole.relative_to(home) if whole.is_relative_to(home) else whole).as_posix()
            )
        login = None if password is None else (address.user, password)
        return Subject({"database": {"url": address.url, "explore": True}}, login=login)

    @classmethod
    async def examine(cls, toolkit: Toolkit, access: Access, root: Path | None, deadline: float) -> Examined:
        from toolcrib.sources.sql.calls import target_of, warnings_about

        return Examined(warnings=await warnings_about(target_of(toolkit, access, root), deadline))

    @cached_property
    def _pools(self) -> "Pools":
        from toolcrib.sources.sql.transactions import Pools

        return Pools()

    def preview(self, execution: Execution, arguments: Json) -> list[Request]:
        """Dry runs, approvals and recordings show a statement as a request."""
        if execution.toolkit.kind != "sql":
            raise CallError(f"The toolkit {execution.toolkit.slug} no longer has a database.", "unreachable")
        asked = execution.tool.spec | {"parameters": execution.tool.defaults | arguments}
        return [Request("SQL", f"sql://{execution.toolkit.slug}", {}, encode_json(asked))]

    async def run(self, execution: Execution, arguments: Json) -> Output:
        from toolcrib.sources.sql.calls import run_call

        async def transmit() -> Reply:
            body = await run_call(self._pools, execution, execution.tool.defaults | arguments)
            return Reply(200, {"content-type": JSON}, await held([body]) if is_large(body) else body)

        [request] = await heavy_if(execution.has_large_arguments, self.preview, execution, arguments)
        body = (await execution.exchange(request, transmit)).body
        try:
            value = await heavy_if(is_large(body), parse_json, body)
        except ValueError as error:
            raise CallError(
                f"The statement ran, but its rows cannot be read: {error}.", "reply_too_large"
            ) from None
        if is_large(body):
            free_later(value)
        else:
            execution.small_value = value
        return Output(incomplete=value.pop("cut", None), value=value)

    async def close(self) -> None:
        if "_pools" in vars(self):
            await self._pools.close()
