"""The lessons most like a message, good ones too, by the likeness that is used for spam."""

from collections.abc import Sequence

import numpy as np

from mailsorter.learning.examples import SpamExamples, parts_of
from mailsorter.learning.features import Features
from mailsorter.learning.lesson import Lesson


def most_similar(
    features: Features, lessons: Sequence[Lesson], count: int
) -> list[tuple[Lesson, float]]:
    """Up to `count` lessons, each with its share of the message's likeness to itself."""
    parts = parts_of(features)
    examples = SpamExamples([features, *(lesson.features for lesson in lessons)])
    found = examples.likenesses(parts, np.ones(len(parts.phrases), np.float32), newest=None)
    to_itself, to_lessons = found[0], found[1:]
    nearest = np.argsort(-to_lessons, kind="stable")[:count]
    return [
        (lessons[n], min(float(to_lessons[n] / to_itself), 1)) for n in nearest if to_lessons[n]
    ]
