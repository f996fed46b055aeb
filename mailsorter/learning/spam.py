"""Spam or good: naive Bayes over counts, with each lesson weighed by its surprise."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.features import BATCH, HASH_BITS, Family, Features
from mailsorter.learning.lesson import Lesson, Source

Floats = NDArray[np.float32]

LESSON_LIMIT = 6000
SLOTS = 1 << 19
UNIT = 100
PRIOR = 70
WARM_UP = 10
SMALL_FAMILY = 10
LEAST_STEP = 4
STEPS = 12
SCALE = 2.0

_FAMILY_STARTS = np.arange(max(Family) + 1, dtype=np.uint32) << HASH_BITS
_PADDING = np.zeros(1, np.uint32)


class SpamModel:
    def __init__(self, lessons: Iterable[Lesson] = ()) -> None:
        self.counts = np.zeros((SLOTS, 2), np.int32)
        self._taught = [0, 0]
        for lesson in lessons:
            self._count(lesson, 1)

    def score(self, features: Features) -> float:
        return self.score_many([features])[0]

    def score_many(self, messages: Sequence[Features]) -> list[float]:
        scores: list[float] = []
        for start in range(0, len(messages), BATCH):
            batch = messages[start : start + BATCH]
            sizes = _family_sizes(batch)
            good, spam = self._smoothed(np.concatenate([*batch, _PADDING]))
            starts = sizes.cumsum() - sizes.ravel()
            sums = np.add.reduceat(np.log(spam / good), starts).reshape(sizes.shape)
            scores += (SCALE * _shares(sizes) * sums).sum(axis=1).tolist()
        return scores

    def evidence(self, features: Features) -> Floats:
        good, spam = self._smoothed(features)
        return SCALE * _feature_shares(features) * np.log(spam / good)

    def learn(self, lesson: Lesson) -> Lesson:
        counts, shares = self._smoothed(lesson.features), _feature_shares(lesson.features)
        own, other = counts[int(lesson.spam)], counts[1 - lesson.spam]
        weight = 0
        first = margin = float(shares @ np.log(own / other))
        for _ in range(STEPS):
            step = int(UNIT / (1 + math.exp(min(margin, 50))))
            if step < LEAST_STEP:
                break
            weight += step
            margin = float(shares @ np.log((own + weight) / other))
        lesson = replace(lesson, weight=weight, score=SCALE * (first if lesson.spam else -first))
        self._count(lesson, 1)
        return lesson

    def forget(self, lesson: Lesson) -> None:
        self._count(lesson, -1)

    def waiting_for(self) -> str | None:
        missing = zip(("good", "spam"), (WARM_UP - n for n in self._taught), strict=True)
        return " and ".join(f"{n} more {name} messages" for name, n in missing if n > 0) or None

    def is_sure_otherwise(self, lesson: Lesson) -> bool:
        margin = self.score(lesson.features) * (1 if lesson.spam else -1)
        return self.waiting_for() is None and margin < -2

    def _count(self, lesson: Lesson, sign: int) -> None:
        if lesson.weight:
            self.counts[:, int(lesson.spam)][_slots(lesson.features)] += sign * lesson.weight
        self._taught[lesson.spam] += sign

    def _smoothed(self, features: Features) -> Floats:
        return np.add(self.counts.take(_slots(features), axis=0), PRIOR, dtype=np.float32).T


def _slots(features: Features) -> NDArray[np.intp]:
    return (features & (SLOTS - 1)).astype(np.intp)


def _family_sizes(messages):
    sizes = np.array([features.searchsorted(_FAMILY_STARTS) for features in messages])
    sizes[:, :-1] = sizes[:, 1:] - sizes[:, :-1]
    sizes[:, -1] = list(map(len, messages)) - sizes[:, -1]
    return sizes


def _shares(sizes):
    squares = (sizes > 0) / (sizes + SMALL_FAMILY)
    return np.sqrt(squares / ((squares * sizes).sum(axis=1, keepdims=True) + 1e-9))


def _feature_shares(features):
    sizes = _family_sizes([features])
    return _shares(sizes)[0].astype(np.float32).repeat(sizes[0])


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
