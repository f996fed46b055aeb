"""The lessons most like a message, by the cosine of their TF-IDF vectors."""

from collections.abc import Sequence

import numpy as np

from mailsorter.learning.features import Features
from mailsorter.learning.index import Index
from mailsorter.learning.lesson import Lesson


def most_similar(
    features: Features, lessons: Sequence[Lesson], count: int
) -> list[tuple[Lesson, float]]:
    """Up to `count` lessons that share a feature with the message, the most similar first."""
    cosines = Index([lesson.features for lesson in lessons]).cosines(features)
    nearest = np.argsort(-cosines, kind="stable")[:count]
    return [(lessons[number], float(cosines[number])) for number in nearest if cosines[number]]
