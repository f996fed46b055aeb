"""Spam or good: naive Bayes over counts, with each lesson weighed by its surprise.

The tuned constants were measured on the four spam corpora together; docs/model.md has the method.
"""

import json
import math
import mmap
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.features import BATCH, FAMILY_EDGES, Features
from mailsorter.learning.index import Ints, Singles
from mailsorter.learning.lesson import Lesson, Source
from mailsorter.text import plural

Counts = NDArray[np.int32]  # a row for each slot: good, then spam

WARM_UP = 10  # of each class; 1-ROCA was 12% with 5, 4.5% with 10 and 2.9% with 20

# 4 MB of counts; half as many were less accurate, and twice as many tied.
SLOTS = 1 << 19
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

LOOK_AHEAD = 32  # lessons scored at once
SMALL_FAMILY = 10  # added to each size, so that two features cannot speak for a whole family


class SpamModel:
    """All that it knows is a sum over its lessons, so any of them can be taken back exactly."""

    def __init__(self, lessons: Iterable[Lesson] = ()) -> None:
        # Only the pages that are written take memory. With np.zeros all of them often do.
        pages = mmap.mmap(-1, SLOTS * 8, mmap.MAP_PRIVATE)
        self.counts: Counts = np.frombuffer(pages, np.int32).reshape(SLOTS, 2)
        self.taught = [0, 0]  # how many lessons are good, and how many spam
        self._weighted = [0, 0]
        self.unread = 0  # how many of the good lessons were only left unread
        self.add(lessons)

    def add(self, weighed: Iterable[Lesson]) -> None:
        for lesson in weighed:
            self._count(lesson, 1)

    def packed(self) -> dict[str, bytes]:
        narrow = self.counts.astype("<u2" if self.counts.max() < 1 << 16 else "<u4")
        tallies = json.dumps([self.taught, self._weighted, self.unread])
        return {"counts": narrow.tobytes(), "tallies": tallies.encode()}

    def unpack(self, parts: Mapping[str, bytes]) -> None:
        narrow = np.frombuffer(parts["counts"], f"<u{len(parts['counts']) // self.counts.size}")
        self.counts = narrow.astype(np.int32).reshape(SLOTS, 2)
        self.taught, self._weighted, self.unread = json.loads(parts["tallies"])

    def score(self, features: Features) -> float:
        """The log odds of spam against good."""
        return self.score_many([features])[0]

    def score_many(self, messages: Sequence[Features]) -> list[float]:
        return list(map(self._calibrated, self._margins(messages)))

    def evidence(self, features: Features) -> Singles:
        """What each feature adds to the score."""
        return self._scale() * shares_of(features) * self._log_ratios(features)

    def learn(self, lesson: Lesson, handicap: float = 0) -> Lesson:
        """Count a lesson, and return it with the weight and score that it was given.

        A `handicap` makes it that much more of a surprise.
        """
        counts, shares = _smoothed(self.counts_of(lesson.features)), shares_of(lesson.features)
        own, other = counts[:, int(lesson.spam)], counts[:, 1 - lesson.spam]
        margin = float(shares @ np.log(own / other))
        score = self._calibrated(lesson.side * margin)
        steps = STEPS
        if lesson.is_owners_word:
            steps, handicap = OWNER_STEPS, handicap + max(lesson.side * self._drift(), 0)
        weight = 0
        for _ in range(steps):
            if not (step := _surprise(margin - handicap)):
                break
            weight += step
            margin = float(shares @ np.log((own + weight) / other))
        return self._count(lesson.weighed(weight, score), 1)

    def learn_many(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        """Like `learn` on each in turn, but it scores ahead to pass over what is no surprise."""
        learned = []
        for start in range(0, len(lessons), LOOK_AHEAD):
            batch = lessons[start : start + LOOK_AHEAD]
            margins = self._margins([lesson.features for lesson in batch])
            for lesson, margin in zip(batch, margins, strict=True):
                if _surprise(lesson.side * margin):
                    learned.append(self.learn(lesson))
                else:
                    learned.append(self._count(lesson.weighed(0, self._calibrated(margin)), 1))
        return learned

    def forget(self, lesson: Lesson) -> None:
        """Take back a lesson, as `learn` returned it."""
        self._count(lesson, -1)

    def waiting_for(self) -> str | None:
        """What it needs before its scores beat doing nothing."""
        missing = zip(("more good message", "more spam message"), self.taught, strict=True)
        return " and ".join(plural(WARM_UP - n, what) for what, n in missing if n < WARM_UP) or None

    def counts_of(self, features: Features) -> Counts:
        return self.counts.take(_slots(features), axis=0)

    def _count(self, lesson: Lesson, sign: int) -> Lesson:
        self.taught[lesson.spam] += sign
        self.unread += sign * (lesson.source is Source.UNREAD)
        if lesson.weight:
            self._weighted[lesson.spam] += sign
            self.counts[:, int(lesson.spam)][_slots(lesson.features)] += sign * lesson.weight
        return lesson

    def _log_ratios(self, features: Features) -> Singles:
        return log_ratios_of(self.counts_of(features))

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
        return SCALE * (1 - 1 / math.sqrt(min(self.taught) + WARM_UP))

    def _drift(self) -> float:
        good, spam = self._weighted
        ratio = math.log((spam + 1) / (good + 1))
        return max(ratio * (DRIFT_TO_SPAM if ratio > 0 else DRIFT_TO_GOOD), -MOST_DRIFT_TO_GOOD)


def log_ratios_of(counts: Counts) -> Singles:
    """How strongly each row of counts speaks for spam."""
    good, spam = _smoothed(counts).T
    ratios: Singles = np.log(spam / good)
    return ratios


def _smoothed(counts: Counts) -> Singles:
    smoothed: Singles = counts.astype(np.float32)
    smoothed += PRIOR
    return smoothed


def _surprise(margin: float) -> int:
    """The chance that the model gave to the wrong class, in units of weight."""
    step = int(UNIT / (1 + math.exp(min(margin, 20))))
    return step if step >= LEAST_STEP else 0


def _slots(features: Features) -> Ints:
    return (features & (SLOTS - 1)).astype(np.intp)


def shares_of(features: Features) -> Singles:
    """How much each feature of a message counts towards its score.

    Naive Bayes takes features to be independent. They are not, and a plain sum is far too sure of
    long mail. So each family's sum is divided by the square root of its size, and the total by that
    of the number of families. A sender's few features are then heard beside a thousand of text.
    """
    sizes = _family_sizes([features])
    return _family_shares(sizes).repeat(sizes[0])


def shared_sums(messages: Sequence[Features], values: Singles) -> Singles:
    """For each message, the sum of share times value. `values` runs through all their features."""
    sizes = _family_sizes(messages)
    present = sizes > 0
    sums = np.zeros(sizes.shape, np.float32)
    sums[present] = np.add.reduceat(values, sizes[present].cumsum() - sizes[present])
    totals: Singles = (sums * _family_shares(sizes)).sum(axis=1)
    return totals


def _family_sizes(messages: Sequence[Features]) -> Ints:
    """A row for each message, and a column for each family."""
    edges = np.array([features.searchsorted(FAMILY_EDGES) for features in messages])
    return edges[:, 1:] - edges[:, :-1]


def _family_shares(sizes: Ints) -> Singles:
    squares = 1 / (sizes + SMALL_FAMILY)
    families = (squares * sizes).sum(axis=1, keepdims=True)
    shares: Singles = np.sqrt(squares / np.maximum(families, 1), dtype=np.float32)
    return shares
