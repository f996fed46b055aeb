"""Spam or good: naive Bayes over counts, with each lesson weighed by its surprise.

The tuned constants were measured on the four spam corpora together; docs/model.md has the method.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.features import BATCH, Features
from mailsorter.learning.lesson import Lesson, Source
from mailsorter.learning.shares import Floats, shared_sums, shares_of
from mailsorter.text import plural

LESSON_LIMIT = 6000
WARM_UP = 10  # of each class; 1-ROCA was 12% with 5, 4.5% with 10 and 2.9% with 20

SLOTS = 1 << 19  # 4 MB of counts; half as many were less accurate, and twice as many tied
UNIT = 100  # the weight of a complete surprise
PRIOR = 70  # the count that both classes start from; 50 and 100 were a little less accurate
LEAST_STEP = 4  # A smaller surprise teaches nothing, so three lessons in four have no weight.
STEPS = 3  # 12 tied, and would let one mislabelled message weigh more.
OWNER_STEPS = 100  # What the owner did is repeated until it is learned.

SCALE = 2.75  # from margin to log odds, by logistic regression
# The margin drifts towards the class with more weighted lessons, by 0.9 times the log of their
# ratio. Taking back a little more for spam, and less for good, errs towards the inbox.
DRIFT_TO_SPAM = 1.1
DRIFT_TO_GOOD = 0.55
MOST_DRIFT_TO_GOOD = 0.75  # With more, mail that is like nothing learned would be junked.
SURE = math.log(20)  # Silence does not teach against these odds.

# A lesson of a batch is doubted when all the others together score it this far on the wrong side.
DOUBT = 1.0
DOUBTED_SHARE = 0.025  # of a class; well-sorted mail had up to 2%, all of it worth learning
FEWEST_TO_DOUBT = 200  # In a smaller class, the odd ones out are what there is to learn from.
LOOK_AHEAD = 32  # lessons scored at once
CAUTION = 0.3  # the handicap of good history, which is never quite like the good mail to come

_OWNERS_OWN = (Source.DRAG, Source.FLAG)


class SpamModel:
    """All that it knows is a sum over its lessons, so any of them can be taken back exactly."""

    def __init__(self, lessons: Iterable[Lesson] = ()) -> None:
        self.counts = np.zeros((SLOTS, 2), np.int32)  # good, then spam
        self._taught = [0, 0]
        self._weighted = [0, 0]
        for lesson in lessons:
            self._count(lesson, 1)

    def score(self, features: Features) -> float:
        """The log odds of spam against good."""
        return self.score_many([features])[0]

    def score_many(self, messages: Sequence[Features]) -> list[float]:
        return list(map(self._calibrated, self._margins(messages)))

    def evidence(self, features: Features) -> Floats:
        """What each feature adds to the score."""
        return self._scale() * shares_of(features) * self._log_ratios(features)

    def learn(self, lesson: Lesson, handicap: float = 0) -> Lesson:
        """Count a lesson, and return it with the weight and score that it was given.

        A `handicap` makes it that much more of a surprise.
        """
        counts, shares = self._smoothed(lesson.features), shares_of(lesson.features)
        own, other = counts[:, int(lesson.spam)], counts[:, 1 - lesson.spam]
        margin = float(shares @ np.log(own / other))
        score = self._calibrated(_side(lesson) * margin)
        steps = STEPS
        if lesson.source in _OWNERS_OWN:
            steps, handicap = OWNER_STEPS, handicap + max(_side(lesson) * self._drift(), 0)
        weight = 0
        for _ in range(steps):
            if not (step := _surprise(margin - handicap)):
                break
            weight += step
            margin = float(shares @ np.log((own + weight) / other))
        return self._count(replace(lesson, weight=weight, score=score), 1)

    def learn_many(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        """Like `learn` on each in turn, but it scores ahead to pass over what is no surprise."""
        learned = []
        for start in range(0, len(lessons), LOOK_AHEAD):
            batch = lessons[start : start + LOOK_AHEAD]
            margins = self._margins([lesson.features for lesson in batch])
            for lesson, margin in zip(batch, margins, strict=True):
                if _surprise(_side(lesson) * margin):
                    learned.append(self.learn(lesson))
                else:
                    score = self._calibrated(margin)
                    learned.append(self._count(replace(lesson, weight=0, score=score), 1))
        return learned

    def forget(self, lesson: Lesson) -> None:
        """Take back a lesson, as `learn` returned it."""
        self._count(lesson, -1)

    def waiting_for(self) -> str | None:
        """What it needs before its scores beat doing nothing."""
        missing = zip(("more good message", "more spam message"), self._taught, strict=True)
        return " and ".join(plural(WARM_UP - n, what) for what, n in missing if n < WARM_UP) or None

    def is_sure_otherwise(self, lesson: Lesson) -> bool:
        return not self.waiting_for() and _side(lesson) * self.score(lesson.features) < -SURE

    def _count(self, lesson: Lesson, sign: int) -> Lesson:
        self._taught[lesson.spam] += sign
        if lesson.weight:
            self._weighted[lesson.spam] += sign
            self.counts[:, int(lesson.spam)][_slots(lesson.features)] += sign * lesson.weight
        return lesson

    def _smoothed(self, features: Features) -> Floats:
        counts: Floats = self.counts.take(_slots(features), axis=0).astype(np.float32)
        counts += PRIOR
        return counts

    def _log_ratios(self, features: Features) -> Floats:
        good, spam = self._smoothed(features).T
        ratios: Floats = np.log(spam / good)
        return ratios

    def _margins(self, messages: Sequence[Features]) -> list[float]:
        margins = []
        for start in range(0, len(messages), BATCH):
            batch = messages[start : start + BATCH]
            margins += shared_sums(batch, self._log_ratios(np.concatenate(batch))).tolist()
        return margins

    def _calibrated(self, margin: float) -> float:
        return self._scale() * (margin - self._drift())

    def _scale(self) -> float:
        """A young model is less sure: the best scale was 2.0 at 10 lessons a class, 2.7 at 900."""
        return SCALE * (1 - 1 / math.sqrt(min(self._taught) + WARM_UP))

    def _drift(self) -> float:
        good, spam = self._weighted
        ratio = math.log((spam + 1) / (good + 1))
        return max(ratio * (DRIFT_TO_SPAM if ratio > 0 else DRIFT_TO_GOOD), -MOST_DRIFT_TO_GOOD)


def interleave(lessons: Iterable[Lesson]) -> list[Lesson]:
    """Spread each class evenly among the other, oldest first. A long run of one skews the model."""
    dated = sorted(lessons, key=lambda lesson: lesson.date)
    classes = [[lesson for lesson in dated if lesson.spam == spam] for spam in (False, True)]
    placed = [((i + 0.5) / len(kind), one) for kind in classes for i, one in enumerate(kind)]
    return [lesson for _, lesson in sorted(placed, key=lambda pair: pair[0])]


def weigh_together(lessons: Iterable[Lesson]) -> list[Lesson]:
    """Weigh lessons afresh, whatever their order and their old weights."""
    model, weighed = _weighed_twice(interleave(lessons))
    doubted = [one for one in weighed if _side(one) * one.score < -DOUBT]
    overruling = [one for one in doubted if one.source in _OWNERS_OWN]
    mislabelled = _mislabelled([one for one in doubted if one.source not in _OWNERS_OWN], weighed)
    if aside := {*overruling, *mislabelled}:
        model, weighed = _weighed_twice([one for one in weighed if one not in aside])
    # The owner has the last word. Learned any earlier, it is worn away by the history after it.
    weighed += map(model.learn, sorted(overruling, key=lambda lesson: lesson.date))
    return weighed + [replace(lesson, weight=0) for lesson in mislabelled]


def surplus(lessons: Sequence[Lesson]) -> list[bytes]:
    """The keys of the lessons to forget, so that a tenth of `LESSON_LIMIT` is free again."""
    room = LESSON_LIMIT * 9 // 10
    oldest_first = sorted(lessons, key=lambda lesson: lesson.date)
    left = Counter((lesson.spam, lesson.folder) for lesson in lessons)
    reserved = room // (2 * len(left) or 1)  # Half the room is shared out evenly among folders.

    def worth(aged: tuple[int, Lesson]) -> tuple[bool, int]:
        rank, lesson = aged  # A lesson with weight outlasts weightless ones that are much newer.
        return lesson.source is Source.DRAG, rank + (room // 2 if lesson.weight else 0)

    keys: list[bytes] = []
    for _, lesson in sorted(enumerate(oldest_first), key=worth):
        if len(lessons) - len(keys) > room and left[lesson.spam, lesson.folder] > reserved:
            left[lesson.spam, lesson.folder] -= 1
            keys.append(lesson.key)
    return keys


def _weighed_twice(lessons: Sequence[Lesson]) -> tuple[SpamModel, list[Lesson]]:
    """The second time, a lesson is scored by all the others. Less good mail is then junked."""
    model = SpamModel()
    weighed = model.learn_many(lessons)
    for number, lesson in enumerate(weighed):
        if lesson.weight or lesson.source is Source.DRAG:
            model.forget(lesson)
            weighed[number] = model.learn(lesson, 0 if lesson.spam else CAUTION)
    return model, weighed


def _mislabelled(doubted: Sequence[Lesson], lessons: Sequence[Lesson]) -> list[Lesson]:
    """A few doubted lessons are just hard cases. Many mean that the folders were badly sorted."""
    sizes = Counter(lesson.spam for lesson in lessons)
    suspects = [lesson for lesson in doubted if sizes[lesson.spam] >= FEWEST_TO_DOUBT]
    numbers = Counter(lesson.spam for lesson in suspects)
    return suspects if any(n > DOUBTED_SHARE * sizes[spam] for spam, n in numbers.items()) else []


def _surprise(margin: float) -> int:
    """The chance that the model gave to the wrong class, in units of weight."""
    step = int(UNIT / (1 + math.exp(min(margin, 20))))
    return step if step >= LEAST_STEP else 0


def _side(lesson: Lesson) -> int:
    return 1 if lesson.spam else -1


def _slots(features: Features) -> NDArray[np.intp]:
    return (features & (SLOTS - 1)).astype(np.intp)
