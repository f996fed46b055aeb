"""Naive Bayes in its two usual forms. Both add logarithms, so long mail cannot underflow."""

from collections import Counter

import numpy as np

from mailsorter.evaluate.baselines.textbook import Table, words_in
from mailsorter.learning.index import Floats

ASSUMED_PROBABILITY, ASSUMED_WEIGHT = 0.5, 1


class Weighted:
    """Whether a word is present, as in Segaran's Programming Collective Intelligence."""

    def __init__(self) -> None:
        self._table = Table()

    def learn(self, text: str, category: str) -> None:
        self._table.count_document(category)
        self._table.add(category, dict.fromkeys(_distinct_words(text), 1))

    def scores(self, text: str) -> dict[str, float]:
        counts = self._table.of(_distinct_words(text))
        seen = counts.sum(axis=1, keepdims=True)
        shares = counts / list(self._table.documents.values())
        chances = (ASSUMED_WEIGHT * ASSUMED_PROBABILITY + seen * shares) / (ASSUMED_WEIGHT + seen)
        return self._table.named(_log_priors(self._table) + np.log(chances).sum(axis=0))


class Multinomial:
    """How often a word occurs, with one added to every count."""

    def __init__(self) -> None:
        self._table = Table()
        self._lengths: Counter[str] = Counter()

    def learn(self, text: str, category: str) -> None:
        words = words_in(text)
        self._table.count_document(category)
        self._table.add(category, Counter(words))
        self._lengths[category] += len(words)

    def scores(self, text: str) -> dict[str, float]:
        totals = np.array(list(self._lengths.values())) + max(self._table.vocabulary, 1)
        chances = (self._table.of(words_in(text)) + 1) / totals
        return self._table.named(_log_priors(self._table) + np.log(chances).sum(axis=0))


def _distinct_words(text: str) -> list[str]:
    return sorted({word for word in words_in(text) if 3 <= len(word) <= 19})


def _log_priors(table: Table) -> Floats:
    return np.log([count / table.documents.total() for count in table.documents.values()])
