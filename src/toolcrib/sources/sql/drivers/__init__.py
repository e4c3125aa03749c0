"""What differs between the databases. SQLAlchemy connects and pools, and each driver does the rest."""

from functools import cache
from importlib import import_module

from toolcrib.core.errors import CallError
from toolcrib.sources.sql.address import TITLES, Dialect
from toolcrib.sources.sql.drivers.base import Driver

_EXTRAS = {"postgresql": "postgres", "mysql": "mysql"}


@cache
def driver_for(dialect: Dialect) -> Driver:
    try:
        driver: Driver = import_module(f"{__name__}.{dialect}").DRIVER
    except ModuleNotFoundError:
        raise CallError(f"{TITLES[dialect]} needs a driver. Install toolcrib[{_EXTRAS[dialect]}].") from None
    return driver
