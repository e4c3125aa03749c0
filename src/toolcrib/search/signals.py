"""How well one tool fits one request, as numbers that `tools.py` weighs and adds up."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from toolcrib.core.tool import Tool
from toolcrib.search.profile import Profile
from toolcrib.search.request import Request
from toolcrib.search.vocabulary import READ, WRITE, Action, common_terms


class Fit(NamedTuple):
    """More is better in each, so no weight is negative."""

    asked: float  # how much of the request is in the tool's names, with rare words counting more
    named: float  # how much of its names is in the request, so that a title with extra words loses
    exact: float  # below 0 by the words of its best fitting name that were not asked for
    object: float  # the request's verb acts on what the tool acts on
    pairs: float  # words follow each other in both
    spelled: float  # words are the same before stemming
    verb: float  # the very same verb
    action: float  # the same class of verb
    direction: float  # -1 where one reads and the other writes
    harmless: float  # -1 where it deletes or searches, and that was not asked for
    number: float  # both are about one thing or both about many, or -1 where they differ
    direct: float  # below 0 by the parts of its path that were not asked for


def standings(tools: Sequence[Tool], profiles: Sequence[Profile]) -> list[float]:
    """How much each looks like one of its API's main operations, whatever was asked. A toolkit's average is 0.

    Only requests to an API have a standing. Other tools were each written because they matter.
    """
    routed = [(place, tools[place], profile) for place, profile in enumerate(profiles) if profile.route]
    under = Counter(
        (tool.toolkit, profile.route[: end + 1])
        for _, tool, profile in routed
        for end in range(len(profile.route))
    )
    toolkits: dict[str, dict[int, float]] = defaultdict(dict)
    for place, tool, profile in routed:
        resource = profile.route[
            : max((end + 1 for end, part in enumerate(profile.route) if part), default=1)
        ]
        everyday = max(
            (len(common_terms().intersection(name)) / len(name) for name in profile.names), default=0
        )
        toolkits[tool.toolkit][place] = (
            1.5 * everyday  # it is named with everyday words
            + 0.75
            * math.log1p(min(len(tool.input_parameters.get("properties", ())), 30))  # it has many options
            + 0.2 * math.log1p(min(len(tool.description), 1000) / 10)  # its authors wrote much about it
            + 0.1 * math.log(under[tool.toolkit, resource])  # many operations lie under its path
            - 0.25 * profile.route.count("")  # its path has few parameters
        )
    found = [0.0] * len(tools)
    for members in toolkits.values():
        mean = fmean(members.values())
        for place, standing in members.items():
            found[place] = standing - mean
    return found


@cache
def actions_fit(asked: Action, offered: Action) -> tuple[float, float, float]:
    """`action`, `direction` and `harmless`."""
    reads, is_shared = bool(asked) and asked in READ, bool(asked & offered)
    is_same = asked is offered is Action.SEARCH if reads else is_shared and asked is not WRITE
    is_unasked = (offered is Action.DELETE and asked is WRITE) or (
        offered in (Action.DELETE, Action.SEARCH) and not is_shared
    )
    return is_same, -(bool(asked and offered) and reads != (offered in READ)), -is_unasked


class Judge:
    """Holds what is worked out once for a request. `rarity` is that of each term among the tools' names."""

    def __init__(self, request: Request, rarity: Mapping[str, float]) -> None:
        self._request, self._rarity = request, rarity
        self._wanted: dict[str, float] = {}
        self._objects: dict[str, float] = {}
        self._concepts: list[tuple[dict[str, float], float]] = []
        for concept in request.concepts:
            known = {term: weight for term, weight in concept.terms.items() if term in rarity}
            for terms in (self._wanted, self._objects)[: 1 + concept.is_object]:
                terms |= {term: max(weight, terms.get(term, 0)) for term, weight in known.items()}
            if known:
                own = rarity.get(concept.word or "")
                self._concepts.append(
                    (known, own or max(weight * rarity[term] for term, weight in known.items()))
                )
        self._whole = sum(weight for _, weight in self._concepts) or 1
        self._compounds = {term for term in self._wanted if " " in term}
        self._reads = bool(request.action) and request.action in READ

    def fit(self, tool: Profile) -> Fit:
        request, rarity, wanted = self._request, self._rarity, self._wanted
        own = set(tool.terms)
        if compounds := self._compounds & own:
            wanted = {word: wanted[term] for term in sorted(compounds) for word in term.split()} | wanted
        asked = 0.0
        for terms, weight in self._concepts:
            if shared := own.intersection(terms):
                asked += weight * max(map(terms.__getitem__, shared))
        shares, extras = [], []
        for name in (*tool.names, *tool.keywords):
            met = [rarity[term] * wanted[term] for term in name if term in wanted]
            shares.append(sum(met) / sum(map(rarity.__getitem__, name)) if met else 0)
            extras.append(len(name) - len(met))
        count = len(tool.names)  # a keyword is another name, so one that fits is enough
        is_counted = self._reads and request.wants_many is not None and tool.is_many is not None
        return Fit(
            asked / self._whole,
            max([sum(shares[:count]) / (count or 1), *shares[count:]]),
            -math.log1p(min(extras, default=1)),
            max([self._objects.get(term, 0) for term in tool.objects], default=0),
            len(request.pairs & own) / (len(request.pairs) or 1),
            len(request.spellings.intersection(tool.spellings)) / (len(request.spellings) or 1),
            request.verb in tool.verbs,
            *actions_fit(request.action, tool.action),
            (1 if request.wants_many == tool.is_many else -1) if is_counted and tool.action in READ else 0,
            -math.log1p(sum([wanted.keys().isdisjoint(part) for part in tool.parts])),
        )
