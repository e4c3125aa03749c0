"""What search knows of English: word stems, classes of verbs, and the related words in `vocabulary.txt`."""

import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntFlag, auto
from functools import cache, lru_cache
from importlib.resources import files

from Stemmer import Stemmer

SYNONYM, RELATED = 0.85, 0.6  # what a word counts for in place of another, before and after a line's colon
_LONGEST_WORD = 40
_GAP, _LONGEST_GAP = "~", 4

_stemmer, _stemming = Stemmer("english", 0), threading.Lock()


class Action(IntFlag):
    GET = auto()
    LIST = auto()
    SEARCH = auto()
    CREATE = auto()
    UPDATE = auto()
    DELETE = auto()
    OTHER = auto()  # a change that has a verb of its own, such as `merge`


UNKNOWN = Action(0)
READ = Action.GET | Action.LIST | Action.SEARCH
WRITE = ~READ

_CLASSES = {
    Action.GET | Action.LIST: "get show fetch retrieve read view see display return describe inspect obtain",
    Action.LIST: "list enumerate browse",
    Action.SEARCH: "search find lookup",
    Action.CREATE: "create add new make open insert register generate submit",
    Action.UPDATE: "update edit change modify set patch replace alter adjust amend",
    Action.DELETE: "delete remove destroy erase drop discard",
}
# These say no more than their class does, so one may stand for another.
GENERIC_VERBS = {verb: action for action, verbs in _CLASSES.items() for verb in verbs.split()}
_HINTS = {
    READ: "check download export look compare count summarize verify query",
    Action.CREATE: "post send upload write file report raise say tell reply comment invite book schedule "
    "draft record log save start announce attach publish issue",
    Action.UPDATE: "rename fix correct move close reopen mark increase decrease extend switch put assign",
    Action.DELETE: "cancel revoke kick clear wipe purge unassign uninstall unsubscribe unfollow unstar unpin "
    "unblock unban unlink unlock stop leave empty",
}
# These name an action of their own, which an API may still offer as a plain create, update or delete.
SPECIFIC_VERBS = {
    verb: action if action is READ else action | Action.OTHER
    for action, verbs in _HINTS.items()
    for verb in verbs.split()
}


def stem(word: str) -> str:
    return _stem(word[:_LONGEST_WORD])


@lru_cache(maxsize=16384)
def _stem(word: str) -> str:
    with _stemming:  # a stemmer has state
        stemmed: str = _stemmer.stemWord(word)
    return sys.intern(stemmed)


@lru_cache(maxsize=2048)
def verb_of(word: str) -> str:
    """`creates` and `modifies` as `create` and `modify`. Any other word stays as it is."""
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), f"{word.removesuffix('ies')}y")
    return next((form for form in forms if form in GENERIC_VERBS or form in SPECIFIC_VERBS), word)


def is_plural(word: str) -> bool:
    return word in ("people", "children") or (word.endswith("s") and not word.endswith(("ss", "us", "is")))


Terms = tuple[str, ...]
Meanings = dict[str, float]  # terms, and what each counts for. A term is a stem, or two with a space between.


@cache
def _phrases() -> dict[str, dict[Terms, Meanings]]:
    """By its first stem: each phrase, and what it may stand for."""
    phrases: dict[str, dict[Terms, Meanings]] = defaultdict(lambda: defaultdict(dict))
    for line in files(__package__).joinpath("vocabulary.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            formal, informal = (
                [tuple(map(stem, phrase.split())) for phrase in side.split(",")] for side in line.split(":")
            )
            for weight, side in ((RELATED, informal), (SYNONYM, formal)):
                for phrase in side:
                    meanings = phrases[phrase[0]][phrase]
                    meanings |= {term: max(weight, meanings.get(term, 0)) for term in map(" ".join, formal)}
    return dict(phrases)


@cache
def common_terms() -> frozenset[str]:
    """The things and actions that people often ask about."""
    return frozenset(
        term for group in _phrases().values() for meanings in group.values() for term in meanings
    )


def _places(phrase: Terms, stems: Sequence[str], start: int) -> list[int] | None:
    places, reach = [start], 1
    for part in phrase[1:]:
        if part == _GAP:
            reach += _LONGEST_GAP
            continue
        following = stems[places[-1] + 1 : places[-1] + 1 + reach]
        if part not in following:
            return None
        places.append(places[-1] + 1 + following.index(part))
        reach = 1
    return places


def meanings_in(stems: Sequence[str]) -> Iterator[tuple[list[int], Meanings]]:
    """For each known phrase in a text: the places of its words, and what it may stand for."""
    for start, first in enumerate(stems):
        for phrase, meanings in _phrases().get(first, {}).items():
            if places := _places(phrase, stems, start):
                yield places, meanings
