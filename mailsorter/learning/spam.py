"""Spam or good: naive Bayes over counts, with each lesson weighed by its surprise."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from mailsorter.learning.features import Features
from mailsorter.learning.lesson import Lesson, Source

LESSON_LIMIT = 6000
SLOTS = 1 << 20
UNIT = 100
WARM_UP = 10


class SpamModel:
    def __init__(self, lessons: Iterable[Lesson] = ()) -> None:
        self.counts = np.zeros((2, SLOTS), np.int32)
        self._taught = [0, 0]
        for lesson in lessons:
            self._count(lesson, 1)

    def score(self, features: Features) -> float:
        good, spam = self.counts[:, features % SLOTS] + UNIT
        return float(np.log(spam / good).sum()) / math.sqrt(len(features) or 1)

    def score_many(self, messages: Sequence[Features]) -> list[float]:
        return [self.score(features) for features in messages]

    def learn(self, lesson: Lesson) -> Lesson:
        score, weight = self.score(lesson.features), 0
        for _ in range(20 if lesson.source in (Source.DRAG, Source.FLAG) else 3):
            margin = self.score(lesson.features) * (1 if lesson.spam else -1)
            step = int(UNIT / (1 + math.exp(min(margin, 50))))
            if not step:
                break
            self.counts[int(lesson.spam), lesson.features % SLOTS] += step
            weight += step
        self._taught[lesson.spam] += 1
        return replace(lesson, weight=weight, score=score)

    def forget(self, lesson: Lesson) -> None:
        self._count(lesson, -1)

    def waiting_for(self) -> str | None:
        missing = zip(("good", "spam"), (WARM_UP - n for n in self._taught), strict=True)
        return " and ".join(f"{n} more {name} messages" for name, n in missing if n > 0) or None

    def is_sure_otherwise(self, lesson: Lesson) -> bool:
        margin = self.score(lesson.features) * (1 if lesson.spam else -1)
        return self.waiting_for() is None and margin < -2

    def _count(self, lesson: Lesson, sign: int) -> None:
        self.counts[int(lesson.spam), lesson.features % SLOTS] += sign * lesson.weight
        self._taught[lesson.spam] += sign


def interleave(lessons: Iterable[Lesson]) -> list[Lesson]:
    dated = sorted(lessons, key=lambda lesson: lesson.date)
    classes = [[lesson for lesson in dated if lesson.spam == spam] for spam in (False, True)]
    placed = [((i + 0.5) / len(kind), one) for kind in classes for i, one in enumerate(kind)]
    return [lesson for _, lesson in sorted(placed, key=lambda pair: pair[0])]


def weigh_together(lessons: Iterable[Lesson]) -> list[Lesson]:
    model = SpamModel()
    return [model.learn(lesson) for lesson in interleave(lessons)]


def surplus(lessons: Sequence[Lesson]) -> list[bytes]:
    oldest = sorted(lessons, key=lambda lesson: (lesson.source is Source.DRAG, lesson.date))
    return [lesson.key for lesson in oldest[: max(len(lessons) - LESSON_LIMIT * 9 // 10, 0)]]
