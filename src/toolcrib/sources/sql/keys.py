"""A toolkit's `database` key."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from toolcrib.core.keys import FileKeys, Texts, key
from toolcrib.core.tool import LONGEST_TIMEOUT
from toolcrib.sources.sql.address import parse_address

DEFAULT_ROWS = 1000
MOST_ROWS = 100_000
EXPLORING_SECONDS = 15


def _url(value: str) -> str:
    address, password = parse_address(value)
    if password is not None:
        raise ValueError(
            "it contains a password, which belongs in a secret. "
            "Leave it out, and give the toolkit a secret of the type basic"
        )
    return address.url


class DatabaseKeys(FileKeys):
    url: Annotated[str, AfterValidator(_url)] = key(
        "The database's URL without a password, such as postgresql://db.example.com/sales or "
        "mysql://db.example.com/sales.",
        ...,
        title="URL",
    )
    explore: bool = key(
        "Add three exploration tools, which list the tables, describe a table and run a read-only query.",
        False,
        title="Add exploration tools",
    )
    tables: Texts = key(
        "Limit the exploration tools to these tables and views. Wildcards work.", [], title="Tables"
    )
    max_rows: int = key(
        "The most rows that one call returns.", DEFAULT_ROWS, ge=1, le=MOST_ROWS, title="Row limit"
    )
    timeout: float = key(
        "How many seconds a call of an exploration tool may take.",
        EXPLORING_SECONDS,
        gt=0,
        le=LONGEST_TIMEOUT,
        title="Timeout",
    )


def _as_keys(value: Any) -> Any:
    """Both forms become a map, so that an environment's bare URL leaves `tables` in force."""
    return {"url": value} if isinstance(value, str) else value


Database = Annotated[DatabaseKeys, BeforeValidator(_as_keys, json_schema_input_type=str | DatabaseKeys)]
