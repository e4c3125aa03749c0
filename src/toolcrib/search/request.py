"""Reads a request such as "list the open pull requests": what it wants done, and to what."""

from dataclasses import dataclass, field
from itertools import pairwise

from toolcrib.search.fulltext import MAX_QUERY_WORDS
from toolcrib.search.vocabulary import (
    GENERIC_VERBS,
    READ,
    SPECIFIC_VERBS,
    UNKNOWN,
    WRITE,
    Action,
    is_plural,
    meanings_in,
    stem,
)
from toolcrib.search.words import STOP_WORDS


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_QUESTIONS = _set("who whose what which where when why how is are was were do does did has have any am will")
_DETERMINERS = _set(
    "a an the this that these those my our their his her its all some every it them him up out"
)
# What comes before the verb in "could you please create" and "I would like to create".
_OPENINGS = _set(
    "please can could would you i we d ll like want wants need needs to help me let s us try just"
)
_LONGEST_SUBJECT = 4  # words before the verb in "the customer wants to cancel"


@dataclass
class Concept:
    """One word or phrase of a request."""

    terms: dict[str, float]  # the stems that express it, and what each counts for
    word: str | None = None  # its own stem, unless it is a phrase or a stop word
    is_object: bool = False  # it names what the verb acts on


@dataclass
class Request:
    action: Action = UNKNOWN
    verb: str | None = None  # as a stem
    generic_verb: str | None = None  # the same, where it is no concept
    wants_many: bool | None = None
    concepts: list[Concept] = field(default_factory=list)
    pairs: set[str] = field(default_factory=set)  # stems that follow each other, with a space between
    spellings: set[str] = field(default_factory=set)  # its words as they were written


def _verb_place(words: list[str]) -> int:
    if words[:1] == ["how"] and words[1:2] in (["to"], ["do"], ["can"]):
        start = 2
    else:
        wanting = (i for i, word in enumerate(words[:_LONGEST_SUBJECT]) if stem(word) in ("want", "need"))
        start = 0 if words[0] in _QUESTIONS else next(wanting, 0)
    return next((place for place in range(start, len(words)) if words[place] not in _OPENINGS), start)


def _action(words: list[str]) -> Action:
    """Of the words from the verb on."""
    first, second = [*words, "", ""][:2]
    if first in _QUESTIONS or (first in ("tell", "give") and second in ("me", "us")):
        return READ
    if (first, second) in (("get", "rid"), ("take", "away"), ("take", "back"), ("take", "down")):
        return Action.DELETE
    if (first, second) == ("set", "up"):
        return Action.CREATE
    if first == "open" and second not in _DETERMINERS and any(map(is_plural, words[1:3])):
        return Action.LIST  # as in "open issues"
    if known := GENERIC_VERBS.get(first) or SPECIFIC_VERBS.get(first):
        return known
    if first in STOP_WORDS:
        return Action.CREATE | Action.OTHER if "new" in words[:5] else UNKNOWN  # "we have a new supplier"
    return WRITE if second in _DETERMINERS else UNKNOWN


def _object_places(words: list[str], start: int) -> list[int]:
    """The first run of words that could be a noun phrase."""
    places: list[int] = []
    for place, word in enumerate(words[start:], start):
        if word == "s" or (word == "of" and places and words[places[-1]] == "list"):
            places = []  # "a customer's cards" and "a list of cards" are about cards
        elif word not in STOP_WORDS and word != "new":
            places.append(place)
        elif places:
            break
    return places


def read_request(words: list[str]) -> Request:
    """Of its words in lower case, stop words included."""
    request = Request()
    if not words:
        return request
    at, stems = _verb_place(words), [stem(word) for word in words]
    request.action = _action(words[at:])
    has_verb = bool(request.action) and at < len(words) and words[at] not in STOP_WORDS
    request.verb = stems[at] if has_verb else None
    objects = _object_places(words, at + has_verb)
    if request.action is Action.LIST or objects:
        request.wants_many = request.action is Action.LIST or is_plural(words[objects[-1]])
    concepts = {
        place: Concept({stems[place]: 1.0}, stems[place], place in objects)
        for place, word in enumerate(words)
        if word not in STOP_WORDS
    }
    # A generic verb is judged by its class, unless there is nothing else to search for.
    is_generic = has_verb and words[at] in GENERIC_VERBS and request.action is not Action.SEARCH
    if is_generic and len(concepts) > 1:
        request.generic_verb = concepts.pop(at).word
    kept = [concept.word for concept in concepts.values() if concept.word]
    request.pairs = set(map(" ".join, pairwise(kept)))
    request.spellings = {words[place] for place in concepts}
    for place, (first, second) in enumerate(pairwise(words)):
        if place in concepts and place + 1 in concepts:  # "user groups" for `usergroups`
            for concept in (concepts[place], concepts[place + 1]):
                concept.terms[stem(first + second)] = 1.0
    for places, meanings in meanings_in(stems):
        if places == [at] and is_generic:
            continue
        for place in [place for place in places if place in concepts] or places[:1]:
            terms = concepts.setdefault(place, Concept({})).terms
            for term, weight in meanings.items():
                if term not in kept and (" " not in term or term not in request.pairs):
                    terms[term] = max(terms.get(term, 0), weight)
    distinct = {concept.word or place: concept for place, concept in reversed(concepts.items())}
    request.concepts = list(reversed(distinct.values()))[:MAX_QUERY_WORDS]
    return request
