"""Finds sources, credential kinds and secret backends by their entry points, and loads each on first use."""

import logging
from functools import cache, cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

from toolcrib.core.errors import UsageError, did_you_mean

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

T = TypeVar("T")


@cache
def _entry_points(everyones: bool) -> "EntryPoints":
    from importlib.metadata import EntryPoints, distributions

    found = distributions() if everyones else distributions(name="toolcrib")
    return EntryPoints(point for package in found for point in package.entry_points)


class Registry(Generic[T]):
    def __init__(self, group: str, noun: str) -> None:
        self._group, self._noun = group, noun
        self._loaded: dict[str, T] = {}

    def _names(self, *, everyones: bool = True) -> list[str]:
        return sorted(_entry_points(everyones).select(group=self._group).names)

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            # Our own come first. No package can replace one, and a plain call reads no other package's metadata.
            points = _entry_points(name not in self._names(everyones=False)).select(
                group=self._group, name=name
            )
            if not points:
                advice = (
                    did_you_mean(name, self._names())
                    or f" Choose from {', '.join(self._names())}, or install its package."
                )
                raise UsageError(f"There is no {self._noun} called {name[:80]!r}.{advice}")
            try:
                self._loaded[name] = points[name].load()
            except Exception as error:
                raise UsageError(
                    f"The {self._noun} {name} ({points[name].value}) cannot be loaded: {error}. Reinstall it."
                ) from error
        return self._loaded[name]

    @cached_property
    def all(self) -> dict[str, T]:
        """One that is broken is left out, so that it stops only whatever names it."""
        found = {}
        for name in dict.fromkeys([*self._names(everyones=False), *self._names()]):
            try:
                found[name] = self[name]
            except UsageError as error:
                logging.getLogger("toolcrib").warning("%s", error)
        return found
