"""What the textbook models share: their interface, and a table of words against categories."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Protocol

import numpy as np

from mailsorter.learning.features import fields_of
from mailsorter.learning.index import Floats
from mailsorter.learning.odds import Odds
from mailsorter.mail.content import read


class Baseline(Protocol):
    def learn(self, text: str, category: str) -> None: ...

    def scores(self, text: str) -> dict[str, float]:
        """A score for each category learned so far. A difference of two is read as log odds."""


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class Table:
    """A number for each word in each category, and how many documents each category has."""

    def __init__(self) -> None:
        self.documents: Counter[str] = Counter()
        self._rows: dict[str, int] = {}
        self._cells = np.zeros((1, 0))  # Row 0 stays empty, and stands for every unseen word.

    @property
    def vocabulary(self) -> int:
        return len(self._rows)

    def count_document(self, category: str) -> None:
        if category not in self.documents:
            self._cells = np.pad(self._cells, ((0, 0), (0, 1)))
        self.documents[category] += 1

    def add(self, category: str, amounts: Mapping[str, float]) -> None:
        rows = [self._rows.setdefault(word, len(self._rows) + 1) for word in amounts]
        if len(self._rows) >= len(self._cells):
            self._cells = np.pad(self._cells, ((0, len(self._rows)), (0, 0)))
        self._cells[rows, list(self.documents).index(category)] += list(amounts.values())

    def of(self, words: Iterable[str]) -> Floats:
        """A row for each word, and a column for each category."""
        return self._cells[[self._rows.get(word, 0) for word in words]]

    def named(self, scores: Floats) -> dict[str, float]:
        return dict(zip(self.documents, scores.tolist(), strict=True))


def baseline_text(raw: bytes) -> str:
    fields = fields_of(read(raw))
    return f"{fields.sender} {fields.recipients} {fields.text}"


def baseline_odds(scores: dict[str, float], spam_category: str) -> Odds:
    """To a baseline, spam is one more category."""
    spam = scores.pop(spam_category, None)
    if not scores:
        return Odds(0.0, spam_ready=False)
    total = float(np.logaddexp.reduce(list(scores.values())))
    folders = {folder: score - total for folder, score in scores.items()}
    lead = 0.0 if spam is None else spam - max(scores.values())
    return Odds(lead, spam is not None, folders, len(folders) > 1)
