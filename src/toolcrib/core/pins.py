"""Which version of a toolkit a call asks for."""

import os
import re
from collections.abc import Mapping
from functools import lru_cache

LATEST = "latest"
EVERY_TOOLKIT = "*"  # in `toolkit_versions`, where one version is given for all
ENVIRONMENT_PREFIX = "TOOLCRIB_TOOLKIT_VERSION_"


@lru_cache(maxsize=1024)
def pin_variable(toolkit: str) -> str:
    return ENVIRONMENT_PREFIX + re.sub("[^A-Z0-9]", "_", toolkit.upper())


def as_pins(toolkit_versions: Mapping[str, str] | str | None) -> dict[str, str]:
    if isinstance(toolkit_versions, str):
        return {EVERY_TOOLKIT: toolkit_versions}
    return {toolkit.lower(): version for toolkit, version in (toolkit_versions or {}).items()}


def wanted_version(
    toolkit: str, version: str | None, pins: Mapping[str, str], agents_pins: Mapping[str, str]
) -> str:
    return (
        version
        or pins.get(toolkit)
        or pins.get(EVERY_TOOLKIT)
        or agents_pins.get(toolkit)
        or os.environ.get(pin_variable(toolkit))
        or LATEST
    )


def version_order(version: str) -> tuple[str, str]:
    day, _, number = version.partition("_")
    return day, number.zfill(9)
