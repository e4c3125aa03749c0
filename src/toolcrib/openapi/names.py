"""The names that a model sees: slugs for operations, and argument names for parameters."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

MAX_NAME = 64

_USABLE = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_UNUSABLE = re.compile(r"[^A-Za-z0-9_.-]")
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?![A-Z]s(?![a-z]))")
_SIGNS = {
    "<=": "lte",
    ">=": "gte",
    "!=": "ne",
    "[]": "list",
    "<": "lt",
    ">": "gt",
    "=": "eq",
    "!": "not",
    "~": "like",
    "$": "dollar",
    "@": "at",
    "#": "hash",
    "*": "star",
    "+": "plus",
    "%": "percent",
}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))


def upper_snake(words: str) -> str:
    return re.sub(r"[^A-Z0-9]+", "_", _WORD_BREAK.sub("_", _unaccented(words)).upper()).strip("_")


def slug_prefix(toolkit: str) -> str:
    prefix = re.sub(r"[^A-Z0-9]+", "_", _unaccented(toolkit).upper()).strip("_")
    return prefix if prefix[:1].isalpha() else f"_{prefix}"


def assign_slugs(toolkit: str, operations: Mapping[str, str], locked: Mapping[str, str]) -> dict[str, str]:
    """A unique slug for each operation key, given its id. One that was given before is kept."""
    prefix = slug_prefix(toolkit)
    wanted = {key: f"{prefix}_{_operation_name(key, name)}" for key, name in operations.items()}
    slugs: dict[str, str] = {}
    taken: set[str] = set()

    def claim(key: str, slug: str) -> None:
        if key not in slugs and slug not in taken:
            slugs[key] = slug
            taken.add(slug)

    # An operation is its method and path, whatever its id and its path parameters are called.
    gone = {_PLACEHOLDER.sub("{}", key): slug for key, slug in locked.items() if key not in wanted}
    for key in wanted:
        old = locked.get(key) or gone.get(_PLACEHOLDER.sub("{}", key), "")
        if old.startswith(prefix[: MAX_NAME // 2]) and _USABLE.fullmatch(old):
            claim(key, old)
    for key, name in wanted.items():
        claim(key, _fit(name))
    counts: Counter[str] = Counter()
    for key, name in wanted.items():
        while key not in slugs:
            counts[name] += 1
            claim(key, _fit(name, f"_{counts[name] + 1}"))
    return {key: slugs[key] for key in wanted}


def clean(name: str) -> str:
    return name if _USABLE.fullmatch(name) else _UNUSABLE.sub("_", name).strip("_")


def argument_names(wire: Sequence[tuple[str, str]], reserved: Iterable[str] = ()) -> list[str]:
    """A unique argument name for each (name, location)."""
    taken = set(reserved)
    given = [name for name, _ in wire]
    if len(taken.union(given)) == len(taken) + len(given) and all(map(_USABLE.fullmatch, given)):
        return given
    places = Counter(name for name, _ in wire)
    suffixes = [f"_{where}" if places[name] > 1 or name in taken else "" for name, where in wire]
    plain = [clean(name) + suffix for (name, _), suffix in zip(wire, suffixes, strict=True)]
    counts = Counter(plain)
    exact = {name for (name, _), cleaned in zip(wire, plain, strict=True) if name == cleaned}
    names = []
    for (name, _), suffix, candidate in zip(wire, suffixes, plain, strict=True):
        clashes = candidate != name and (counts[candidate] > 1 or candidate in taken)
        if clashes or candidate == suffix or len(candidate) > MAX_NAME:
            spelled = _spelled_out(name) + suffix
            candidate, number = _fit(spelled), 1
            while candidate in taken or candidate in exact or counts[candidate] == 1:
                number += 1
                candidate = _fit(spelled, f"_{number}")
        taken.add(candidate)
        names.append(candidate)
    return names


def _spelled_out(name: str) -> str:
    spelled = _UNUSABLE.sub("_", _SIGN.sub(lambda sign: f"_{_SIGNS[sign[0]]}_", _unaccented(name)))
    return re.sub("_+", "_", spelled).strip("_") or f"arg_{_digest(name)}"


def _operation_name(key: str, operation_id: str) -> str:
    name = upper_snake(operation_id)
    return name if re.search("[A-Z]", name) else upper_snake(re.sub(r"\{([^{}]*)\}", r"by_\1", key))


def _unaccented(words: str) -> str:
    if words.isascii():
        return words
    return "".join(char for char in unicodedata.normalize("NFKD", words) if not unicodedata.combining(char))


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:6].upper()


def _fit(name: str, suffix: str = "") -> str:
    """Keeps both ends of a long name, since related names tend to differ at the end."""
    if len(name) + len(suffix) <= MAX_NAME:
        return name + suffix
    tail = name[-(22 - len(suffix)) :]
    tail = tail.partition("_")[2] or tail
    head = name[: MAX_NAME - len(tail) - len(suffix) - 8]
    head = head.rpartition("_")[0] or head
    return f"{head}_{tail}_{_digest(name)}{suffix}"
