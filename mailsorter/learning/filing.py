"""Which folder: a naive Bayes score for each field, combined by a few weights."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from mailsorter.learning.features import Family, Features, family_of
from mailsorter.learning.index import Index
from mailsorter.learning.lesson import Lesson

MIN_LESSONS = 20


class FilingModel:
    def __init__(self, lessons: Iterable[Lesson] = (), mix: Sequence[float] | None = None) -> None:
        self.mix = [1.5]
        self.refit_due = False
        self._index = Index()
        self._folders: list[str | None] = []
        self._numbers: dict[bytes, int] = {}
        for lesson in lessons:
            self.learn(lesson)

    def learn(self, lesson: Lesson) -> None:
        self.forget(lesson.key)
        if lesson.folder and not lesson.spam:
            self._numbers[lesson.key] = len(self._folders)
            self._folders.append(lesson.folder)
            self._index.add(lesson.features[family_of(lesson.features) != Family.GRAMS])

    def forget(self, key: bytes) -> None:
        if key in self._numbers:
            self._folders[self._numbers.pop(key)] = None

    def waiting_for(self) -> str | None:
        if len(set(self._folders) - {None}) < 2:
            return "mail in two folders"
        if len(self._numbers) < MIN_LESSONS:
            return f"{MIN_LESSONS - len(self._numbers)} more filed messages"
        return None

    def refit(self) -> None:
        pass

    def odds(self, features: Features) -> dict[str, float]:
        sizes = Counter(folder for folder in self._folders if folder)
        if not sizes:
            return {}
        ids = {name: number for number, name in enumerate([*sizes, None])}
        found = self._index.find(features)
        labels = np.array([ids[folder] for folder in self._folders])
        counts = np.zeros((len(features), len(ids)))
        np.add.at(counts, (found.positions, labels[found.documents]), 1)
        counts = counts[:, :-1]
        share = (counts.sum(1, keepdims=True) + 1) / (len(self._numbers) + 1)
        scores = np.log((counts + share) / (np.array(list(sizes.values())) + 1)).sum(0)
        scores *= self.mix[0] / np.sqrt(len(features) + 1)
        return dict(zip(sizes, (scores - np.logaddexp.reduce(scores)).tolist(), strict=True))
