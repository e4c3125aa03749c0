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
            "it holds a password, which belongs in a secret. Leave it out, and give the toolkit a secret of the "
            "type basic"
        )
    return address.url


class DatabaseKeys(FileKeys):
    url: Annotated[str, AfterValidator(_url)] = key(
        "Such as postgresql://db.example.com/sales or mysql://db.example.com/sales, with no password.",
        ...,
        title="URL",
    )
    explore: bool = key(
        "Offer three tools that list the tables, describe one and run a read-only query.",
        False,
        title="Offer tools to explore it",
    )
    tables: Texts = key(
        "The only tables and views that those three tools reach. Wildcards work.", [], title="Tables"
    )
    max_rows: int = key(
        "The most rows that one call returns.", DEFAULT_ROWS, ge=1, le=MOST_ROWS, title="Row limit"
    )
    timeout: float = key(
        "Seconds that a call of those three tools may take.",
        EXPLORING_SECONDS,
        gt=0,
        le=LONGEST_TIMEOUT,
        title="Timeout",
    )


def _as_keys(value: Any) -> Any:
    """Both forms become a map, so that an environment's bare URL leaves `tables` in force."""
    return {"url": value} if isinstance(value, str) else value


Database = Annotated[DatabaseKeys, BeforeValidator(_as_keys, json_schema_input_type=str | DatabaseKeys)]
