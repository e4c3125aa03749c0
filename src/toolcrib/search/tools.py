"""Ranks tools by need.

BM25 finds some dozens of candidates, and an embedding model adds more where one is set. Real APIs are full of near
twins, which neither can tell apart, so each candidate is then judged on the signals in `signals.py`.
"""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from operator import mul
from typing import NamedTuple

from toolcrib.core.as_shown import as_shown
from toolcrib.core.catalog import Catalog
from toolcrib.core.tool import DEFAULT_TOOLKIT, Tool
from toolcrib.search.bm25 import Bm25, Scores
from toolcrib.search.fulltext import MAX_QUERY_CHARACTERS
from toolcrib.search.profile import Fields, Profile, profile_of
from toolcrib.search.request import Concept, Request, read_request
from toolcrib.search.signals import Fit, Judge, actions_fit, standings
from toolcrib.search.vocabulary import common_terms, stem
from toolcrib.search.words import all_words

# What each signal counts for in a request that is plain ("list pull requests"), worded as a need, or long.
# The values are coarse on purpose, since they must hold for APIs that nobody has measured.
# A tool that fits a plain request exactly scores about 20.
_WEIGHTS = {
    "asked": (1, 0, 0),
    "named": (3, 0, 0),
    "exact": (2.5, 1.5, 0.5),
    "object": (1, 0.5, 0.5),
    "pairs": (2.5, 0.5, 2),
    "spelled": (2, 0.5, 1.5),
    "verb": (2, 0, 0),
    "action": (3.5, 1.5, 0),
    "direction": (3.5, 2, 1),
    "harmless": (1, 1, 1),
    "number": (1, 0, 0),
    "direct": (1, 0.5, 0.5),
}
_STANDING = (1, 0.5, 1)
_TEXT, _TEXT_BESIDE_MEANING, _MEANING = (4, 6, 7), (2, 6, 3), (9, 9, 18)
_NAMED_TOOLKIT, _DEPRECATED, _IMPORTANT = 6.0, -6.0, 0.5

_SHORTLIST, _CANDIDATES, _BY_MEANING = 200, 50, 40
_NOUNS, _SIMPLEST = 4, 6
_NO_NAME = frozenset(("api", "rest", "web", "http", "the", "v1", "v2", "v3", "openapi", "reference"))
_LONGEST_TOOLKIT_NAME = 3  # words


class _Asked(NamedTuple):
    request: Request
    concepts: list[Concept]  # with its generic verb
    favour: dict[str, float]  # for the toolkits that it names


class ToolIndex:
    def __init__(self, tools: Sequence[Tool], titles: Mapping[str, str] | None = None) -> None:
        """`titles` are the toolkits' names for people, by slug."""
        self.tools, self._profiles = tools, list[Profile]()

        def documents() -> Iterator[Fields]:
            for profile, fields in map(profile_of, tools):
                self._profiles.append(profile)
                yield fields

        self._text = Bm25(documents())
        self._standings = standings(tools, self._profiles)
        self._by_slug = {tool.slug.lower(): position for position, tool in enumerate(tools)}
        named = Counter(term for profile in self._profiles for term in profile.terms)
        self._rarity = {term: math.log(1 + len(tools) / count) for term, count in named.items()}
        self._acting_on: dict[str, list[int]] = {}  # by object, the tools with the shortest names first
        for position, profile in sorted(enumerate(self._profiles), key=lambda pair: len(pair[1].terms)):
            for noun in profile.objects:
                self._acting_on.setdefault(noun, []).append(position)
        self._toolkits: dict[str, set[str]] = {}
        self._members: dict[str, list[int]] = {}
        for position, tool in enumerate(tools):
            self._members.setdefault(tool.toolkit, []).append(position)
        for toolkit in self._members.keys() - {DEFAULT_TOOLKIT}:
            for name in (toolkit, (titles or {}).get(toolkit, "")):
                joined = "".join(word for word in all_words(name) if word not in _NO_NAME)
                self._toolkits.setdefault(joined, set()).add(toolkit)

    def _without_toolkits(self, words: list[str]) -> tuple[list[str], dict[str, float]]:
        """A toolkit's name chooses it. A name such as `orders` may also be what is asked for, so it stays."""
        favour: dict[str, float] = {}
        dropped: set[int] = set()
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST_TOOLKIT_NAME, len(words)) + 1):
                if toolkits := self._toolkits.get(name := "".join(words[start:end])):
                    is_known = stem(name) in self._acting_on or stem(name) in common_terms()
                    is_noun = is_known and words[start - 1 : start] not in (["in"], ["on"])
                    favour |= dict.fromkeys(toolkits, _NAMED_TOOLKIT / (4 if is_noun else 1))
                    dropped.update(() if is_noun else range(start, end))
        return [word for place, word in enumerate(words) if place not in dropped] or words, favour

    def _read(self, query: str) -> _Asked:
        words, favour = self._without_toolkits(all_words(query[:MAX_QUERY_CHARACTERS]))
        request = read_request(words)
        for concept in request.concepts:
            concept.terms = self._text.relatives(concept.word or "") | concept.terms
        verbs = [Concept({verb: 1}, verb)] if (verb := request.generic_verb) else []
        has_words = any(concept.word for concept in request.concepts)  # stop words alone find nothing
        return _Asked(request, [*request.concepts, *verbs] if has_words else [], favour)

    def _by_words(self, asked: _Asked, among: Collection[int] | None) -> tuple[list[int], Scores]:
        """The candidates, and BM25's scores."""
        concepts, favour = asked.concepts, asked.favour
        scores = (
            self._text.best(concepts, _SHORTLIST) if among is None else self._text.scores(concepts, among)
        )
        if favour and among is None and len(self._members) > 1:
            scores |= self._text.scores(concepts, {at for toolkit in favour for at in self._members[toolkit]})

        def promise(position: int) -> float:
            profile = self._profiles[position]
            action, direction, _ = actions_fit(asked.request.action, profile.action)
            factor = (
                1
                + 0.2 * action
                + 0.3 * direction
                + favour.get(self.tools[position].toolkit, 0) / _NAMED_TOOLKIT
            )
            return float(scores[position] * factor / (len(profile.terms) or 1) ** 0.1)

        candidates = heapq.nlargest(_CANDIDATES, scores, key=promise)
        simplest = set(self._simplest(asked, among)) if concepts else set()
        scores |= self._text.scores(concepts, simplest - scores.keys())
        return [*candidates, *sorted(simplest.difference(candidates))], scores

    def _simplest(self, asked: _Asked, among: Collection[int] | None) -> Iterator[int]:
        """Where hundreds of tools mention a repository, BM25 cannot pick out the one that just updates it."""
        action = asked.request.action
        objects = [concept for concept in asked.request.concepts if concept.is_object]
        for noun in [term for concept in objects[-2:] for term in concept.terms if term in self._acting_on][
            :_NOUNS
        ]:
            fitting = (
                at
                for at in self._acting_on[noun]
                if (among is None or at in among) and (not action or action & self._profiles[at].action)
            )
            yield from islice(fitting, _SIMPLEST)

    def _judged(
        self, asked: _Asked, candidates: list[int], text: Scores, likeness: Sequence[float] | None
    ) -> Scores:
        own = {concept.word for concept in asked.request.concepts if concept.word}
        found = max((len(own.intersection(self._profiles[at].terms)) for at in candidates), default=0)
        # A request is plain as far as one tool's names hold its words, and long from five such words to nine.
        plain, long = (found / (len(own) or 1)) ** 2, min(1, max(0, (len(own) - 4) / 5))
        kinds = (plain * (1 - long), (1 - plain) * (1 - long), long)
        for_text, for_meaning, for_standing, *weights = (
            sum(map(mul, each, kinds))
            for each in (
                _TEXT_BESIDE_MEANING if likeness else _TEXT,
                _MEANING,
                _STANDING,
                *map(_WEIGHTS.__getitem__, Fit._fields),
            )
        )
        judge, best = Judge(asked.request, self._rarity), max(text.values(), default=0) or 1
        return {
            at: sum(map(mul, weights, judge.fit(self._profiles[at])))
            + for_text * text.get(at, 0) / best
            + for_meaning * (likeness[at] if likeness else 0)
            + for_standing * self._standings[at]
            + asked.favour.get(self.tools[at].toolkit, 0)
            + _DEPRECATED * self.tools[at].deprecated
            + _IMPORTANT * self.tools[at].important
            for at in candidates
        }

    def rank(
        self,
        query: str,
        limit: int,
        likeness: Sequence[float] | None = None,
        among: Collection[str] | None = None,
    ) -> list[Tool]:
        """`likeness` is each tool's by meaning. `among` are the slugs that may be found. An exact slug comes first."""
        places = None if among is None else {self._by_slug[slug.lower()] for slug in among}
        candidates, text = self._by_words(asked := self._read(query), places)
        alike = list(range(len(self.tools)) if places is None else places) if likeness else []
        if likeness:
            alike.sort(key=lambda at: -likeness[at] - 0.05 * asked.favour.get(self.tools[at].toolkit, 0))
            candidates = list(dict.fromkeys([*candidates, *alike[:_BY_MEANING]]))
            text = self._text.scores(asked.concepts, set(candidates))
        scores = self._judged(asked, candidates, text, likeness)
        order = sorted(scores, key=lambda at: (-scores[at], at))
        named = self._by_slug.get(query.strip().lower())
        if named is not None and (places is None or named in places):
            order.insert(0, named)
        if limit > len(scores):
            rest = {} if alike else self._text.scores(asked.concepts, places)
            order += alike or sorted(rest, key=lambda at: (self.tools[at].deprecated, -rest[at], at))
        return [self.tools[position] for position in list(dict.fromkeys(order))[:limit]]


def index_of(tools: Iterable[Tool], catalog: Catalog) -> ToolIndex:
    """Of these tools as they are shown, by toolkit."""
    shown = sorted((as_shown(tool, catalog) for tool in tools), key=lambda tool: tool.toolkit)
    return ToolIndex(shown, {tool.toolkit: catalog.toolkit_of(tool).name for tool in shown})
