"""What search needs to know of a tool: its names, what it does, to what, and to how many."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import NamedTuple
from urllib.parse import unquote

from toolcrib.core.tool import DEFAULT_TOOLKIT, Tool
from toolcrib.search.vocabulary import (
    GENERIC_VERBS,
    READ,
    SPECIFIC_VERBS,
    UNKNOWN,
    Action,
    Terms,
    common_terms,
    is_plural,
    stem,
    verb_of,
)
from toolcrib.search.words import STOP_WORDS, all_words, words

_DESCRIPTION_CHARACTERS = 1000  # what follows is detail, and would drown the tool's purpose
_ARGUMENT_CHARACTERS = 160
_MOST_ARGUMENTS = 30
_MOST_CHOICES = 10
_TITLE_CHARACTERS = 200
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n\s*\n")
_LINK = re.compile(r"https?://\S+")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_PREFIX = re.compile(r"(api|rest|json|v?\d[\w.-]*)?", re.IGNORECASE)  # a part of a path that names nothing
_IGNORED = STOP_WORDS - {"me", "my", "myself"}
_FILLERS = frozenset(
    ("id", "specific", "specified", "given", "existing", "single", "new", "one", "using", "endpoint")
)
_PREPOSITIONS = frozenset(("of", "in", "on", "for", "to", "from", "with", "by", "at", "about", "that"))
_METHODS = ("get", "post", "put", "patch", "delete", "head")


@dataclass(frozen=True, slots=True)
class Profile:
    """It holds tuples of shared strings, which take a fifth of the memory of sets."""

    names: tuple[Terms, ...]  # its title, slug and path, each without generic verbs
    keywords: tuple[Terms, ...]
    terms: Terms  # all that is in those, and each two stems that follow each other
    spellings: Terms  # their words as they are written
    verbs: Terms
    action: Action
    objects: Terms  # what it acts on
    is_many: bool | None
    route: tuple[str, ...]  # its path's parts, with an empty one for each parameter
    parts: tuple[Terms, ...]  # the stems in each of the others


class Fields(NamedTuple):
    """The stems in a tool's texts."""

    names: Terms
    about: Terms
    arguments: Terms


@lru_cache(maxsize=1024)
def _terms(text: str) -> Terms:
    """Many tools have the same argument."""
    return tuple(map(stem, words(text)))


def _distinct(terms: Iterable[str]) -> Terms:
    return tuple(map(sys.intern, dict.fromkeys(terms)))


def title_of(tool: Tool) -> str:
    """Its name where a person wrote that, or else the first sentence of its description."""
    is_written = " " in tool.name and "/" not in tool.name and all_words(tool.name) != all_words(tool.slug)
    text = tool.name if is_written else tool.description[:_TITLE_CHARACTERS]
    return _SENTENCE_END.split(text, 1)[0]


def _argument_text(name: str, schema: object) -> str:
    if not isinstance(schema, dict):
        return name
    choices = schema["enum"][:_MOST_CHOICES] if isinstance(schema.get("enum"), list) else ()
    about = str(schema.get("description", ""))[:_ARGUMENT_CHARACTERS]
    return " ".join((name, about, *(choice[:40] for choice in choices if isinstance(choice, str))))


def arguments_text(tool: Tool) -> list[str]:
    properties = tool.input_parameters.get("properties", {})
    return [_argument_text(*argument) for argument in islice(properties.items(), _MOST_ARGUMENTS)]


def about_text(tool: Tool) -> str:
    is_titled = tool.name not in (tool.slug, "") and not tool.description.startswith(tool.name)
    description = _LINK.sub("", tool.description[:_DESCRIPTION_CHARACTERS])
    return " ".join(filter(None, (tool.name * is_titled, description, *tool.tags, *tool.keywords)))


def slug_words(tool: Tool) -> list[str]:
    slug, prefix = all_words(tool.slug) or [tool.slug], all_words(tool.toolkit)
    return (slug[len(prefix) :] if slug[: len(prefix)] == prefix else slug) or slug


def _route(tool: Tool) -> tuple[str, ...]:
    path = next((endpoint.path for endpoint in tool.api.values()), "")
    parts = [part for part in unquote(path).split("/") if not _PREFIX.fullmatch(part)]
    return tuple(_PLACEHOLDER.sub("", part).strip(".:").removesuffix(".json") for part in parts)


def _stated_action(title: list[str], slug: list[str], method: str | None) -> Action:
    """What its words say. A slug that only repeats the method says nothing."""
    leading = [verb_of(word) for word in title[:3]]
    for said in (leading if leading[1:2] in (["or"], ["and"]) else leading[:1], slug):
        if said is slug and method and slug[0] == method.lower():
            continue
        stated = UNKNOWN
        for word in said:
            stated |= GENERIC_VERBS.get(word, UNKNOWN)
        if stated:
            return stated
    return SPECIFIC_VERBS.get(leading[0], UNKNOWN) if leading else UNKNOWN


def _action(tool: Tool, title: list[str], slug: list[str], route: tuple[str, ...]) -> Action:
    stated, method = _stated_action(title, slug, tool.method), tool.method
    is_search = "search" in (*slug, *map(verb_of, title[:1])) or stated == Action.SEARCH
    if tool.read_only or (stated and stated in READ and method != "DELETE"):
        return Action.SEARCH if is_search else Action.GET | Action.LIST
    if method == "DELETE":
        return Action.DELETE
    if method is None or stated & ~Action.OTHER in (Action.CREATE, Action.UPDATE, Action.DELETE):
        return stated
    if stated & ~READ:
        return stated & ~READ
    if method != "POST" or route[-1:] == ("",):
        return Action.OTHER | Action.UPDATE
    return Action.OTHER | (Action.CREATE if route and is_plural(route[-1].lower()) else UNKNOWN)


def _object(words: list[str]) -> list[str]:
    """The words of a title that its verb acts on."""
    found: list[str] = []
    for word in words:
        if word == "s" or (
            word in ("of", "about") and found[-1:] in (["list"], ["details"], ["information"])
        ):
            found = []
        elif word in _PREPOSITIONS and found:
            break
        elif (
            word not in STOP_WORDS and word not in _FILLERS and (found or verb_of(word) not in GENERIC_VERBS)
        ):
            found.append(word)
    return found


def _name(words: list[str]) -> list[str]:
    return [
        stem(word)
        for word in words
        if word not in _IGNORED
        and word not in _FILLERS
        and (verb_of(word) not in GENERIC_VERBS or word == "search")
    ]


def _is_many(action: Action, words: list[str], route: tuple[str, ...], noun: str | None) -> bool | None:
    if action is Action.SEARCH:
        return True
    if route[-1:] == ("",):
        return False
    return bool({"list", "all"}.intersection(words)) or (is_plural(noun) if noun else None)


def profile_of(tool: Tool) -> tuple[Profile, Fields]:
    title, slug, route = all_words(title_of(tool)), slug_words(tool), _route(tool)
    parts = [all_words(part) for part in route if part]
    path, action = [word for part in parts for word in part], _action(tool, title, slug, route)
    is_derived = bool(tool.method) and slug[0] in _METHODS
    keywords = [all_words(keyword) for keyword in tool.keywords]
    names = [_name(words) for words in (title, slug[is_derived:], path, *keywords)]
    terms = _distinct(term for name in names for term in (*name, *map(" ".join, pairwise(name))))
    ending: list[str] = next(filter(None, map(_object, reversed(parts))), [])
    nouns = [word for word in ending if verb_of(word) not in GENERIC_VERBS][-1:] + _object(title)[-1:]
    profile = Profile(
        names=tuple(_distinct(name) for name in names[:3] if name),
        keywords=tuple(_distinct(name) for name in names[3:] if name),
        terms=terms,
        spellings=_distinct(chain(title, slug, path, *keywords)),
        verbs=_distinct(stem(word) for word in (*title[:1], *slug, *path[-1:])),
        action=action,
        objects=_distinct(map(stem, nouns)),
        is_many=_is_many(action, [*slug, *map(verb_of, title[:4])], route, nouns[-1] if nouns else None),
        route=tuple(map(sys.intern, route)),
        parts=tuple(_distinct(map(stem, part)) for part in parts),
    )
    called = [stem(word) for word in slug if word not in STOP_WORDS]
    # Where there is no request, the first sentence is seldom a title.
    called += [term for name in names[0 if tool.api else 1 :] for term in name]
    called += sorted(term for term in terms if " " in term and term in common_terms())
    toolkit = "" if tool.toolkit == DEFAULT_TOOLKIT else tool.toolkit
    return profile, Fields(
        names=tuple(dict.fromkeys(called)),
        about=tuple(map(stem, words(f"{about_text(tool)} {toolkit}"))),
        arguments=tuple(term for text in arguments_text(tool) for term in _terms(text)),
    )


def embedded_texts(tool: Tool) -> tuple[str, str]:
    """What an embedding model reads of it: a full text and a short one. Its likeness is the mean of the two."""
    name, arguments = " ".join(slug_words(tool)), " ".join(arguments_text(tool))
    return f"{name}: {about_text(tool)[:400]} {arguments[:200]}", " ".join(
        (f"{name}: {title_of(tool)}", *tool.keywords)
    )
