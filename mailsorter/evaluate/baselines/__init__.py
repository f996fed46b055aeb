"""The textbook models that mailsorter's own grew out of. Only `evaluate` runs them."""

from collections.abc import Callable

from mailsorter.evaluate.baselines.bayes import Multinomial, Weighted
from mailsorter.evaluate.baselines.textbook import Baseline
from mailsorter.evaluate.baselines.vectors import NearestNeighbours, SupportVectors

BASELINES: dict[str, Callable[[], Baseline]] = {
    "weighted": Weighted,
    "multinomial": Multinomial,
    "knn": NearestNeighbours,
    "svm": SupportVectors,
}
