"""An inverted index that scores by BM25, where a word of a request may be met by several terms."""

import math
from array import array
from bisect import bisect, bisect_left
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from toolcrib.search.profile import Fields
from toolcrib.search.request import Concept

_FIELD_WEIGHTS = (2.0, 1.0, 0.4)  # what a tool is called says most, and its arguments least
_SATURATION, _LENGTH_EFFECT = 1.2, 0.75  # BM25's k1 and b
_SHORTEST_PREFIX, _MOST_LONGER, _PREFIX_WEIGHT = 4, 8, 0.7
# A long request is matched in full only by its rarer words. The others are looked up for the best documents.
_MOST_POSTINGS = 8000

Scores = dict[int, float]  # by position
_Factors = dict[str, float]  # a concept's terms, each with what it counts for


class _Postings(NamedTuple):
    """As arrays, which take an eighth of a dict's memory."""

    positions: "array[int]"  # ascending
    impacts: "array[float]"

    def scaled(self, factor: float, among: Collection[int] | None) -> Scores:
        positions, impacts = self
        if among is None:
            return dict(zip(positions, map(factor.__mul__, impacts), strict=True))
        if (count := len(positions)) < 8 * len(among):
            return {at: factor * impact for at, impact in zip(*self, strict=True) if at in among}
        return {
            at: factor * impacts[place]
            for at in among
            if (place := bisect_left(positions, at)) < count and positions[place] == at
        }


class Bm25:
    def __init__(self, documents: Iterable[Fields]) -> None:
        self._postings: dict[str, _Postings] = {}
        lengths = []
        for position, fields in enumerate(documents):
            lengths.append(sum(map(len, fields)))
            counts: dict[str, float] = {}
            for terms, weight in zip(fields, _FIELD_WEIGHTS, strict=True):
                for term, count in Counter(terms).items():
                    counts[term] = counts.get(term, 0) + weight * count
            for term, weighted in counts.items():
                if (postings := self._postings.get(term)) is None:
                    postings = self._postings[term] = _Postings(array("I"), array("f"))
                postings.positions.append(position)
                postings.impacts.append(weighted)
        self._size, usual = len(lengths), sum(lengths) / len(lengths) if any(lengths) else 1
        damping = [_SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / usual) for length in lengths]
        for positions, impacts in self._postings.values():
            impacts[:] = array("f", [n / (n + damping[at]) for at, n in zip(positions, impacts, strict=True)])
        self._sorted = sorted(term for term in self._postings if " " not in term)

    def _rarity(self, count: float) -> float:
        return math.log(1 + max(self._size - count + 0.5, 0.5) / (count + 0.5))

    def _count(self, *terms: str) -> int:
        return sum(len(self._postings[term].positions) for term in terms)

    def relatives(self, word: str) -> dict[str, float]:
        """Stems that begin with this one or that it begins with, such as `financ` and `financi`."""
        if len(word) < _SHORTEST_PREFIX:
            return {}
        at = bisect(self._sorted, word)
        longer = [term for term in self._sorted[at : at + _MOST_LONGER] if term.startswith(word)]
        shorter = (word[:length] for length in range(_SHORTEST_PREFIX, min(len(word), 30)))
        return dict.fromkeys([*longer, *filter(self._postings.__contains__, shorter)], _PREFIX_WEIGHT)

    def scores(self, concepts: Iterable[Concept], among: Collection[int] | None = None) -> Scores:
        """Of every document that matches."""
        return self._added({}, map(self._factors, concepts), among)

    def best(self, concepts: Iterable[Concept], count: int) -> Scores:
        """Of the documents that match best, in a time that hardly grows with the request."""
        rare: list[_Factors] = []
        common: list[_Factors] = []
        read = 0
        for factors in sorted(map(self._factors, concepts), key=lambda each: self._count(*each)):
            (common if read and read + self._count(*factors) > _MOST_POSTINGS else rare).append(factors)
            read += self._count(*factors)
        total = self._added({}, rare, None)
        kept = {at: total[at] for at in sorted(total, key=total.__getitem__, reverse=True)[:count]}
        return self._added(kept, common, set(kept) if len(kept) == count else None)

    def _added(self, total: Scores, concepts: Iterable[_Factors], among: Collection[int] | None) -> Scores:
        """Each concept counts once for a document, by the term that fits best."""
        for factors in concepts:
            best: Scores = {}
            for term in sorted(factors, key=self._count, reverse=True):
                scored = self._postings[term].scaled(factors[term], among)
                for position in scored.keys() & best.keys():
                    scored[position] = max(scored[position], best[position])
                best.update(scored)
            for position in best.keys() & total.keys():
                best[position] += total[position]
            total.update(best)
        return total

    def _factors(self, concept: Concept) -> _Factors:
        counts = {term: self._count(term) for term in concept.terms if term in self._postings}
        # A rare synonym must not count for more than the idea, which may be a common one.
        ceiling = self._rarity((sum(counts.values()) + counts.get(concept.word or "", 0)) / 2)
        return {
            term: self._rarity(count)
            if term == concept.word
            else concept.terms[term] * min(self._rarity(count), ceiling)
            for term, count in counts.items()
        }
