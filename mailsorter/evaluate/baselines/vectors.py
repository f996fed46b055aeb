"""Two models on TF-IDF vectors: a stem weighs its frequency times log2(documents / its holders)."""

import math
from array import array
from collections import Counter, defaultdict

import numpy as np

from mailsorter.evaluate.baselines.stems import frequencies
from mailsorter.evaluate.baselines.textbook import Table
from mailsorter.learning.index import Floats

NEIGHBOURS = 3
NO_VOTE = 0.1  # keeps a unanimous vote's odds finite
MARGIN, LEARNING_RATE, SHRINKAGE = 3.0, 1.5, 1e-5
BIAS = {"": 0.1}  # as a stem that every document holds


class Rarities:
    """How many documents hold each stem."""

    def __init__(self) -> None:
        self.documents = 0
        self.holders: Counter[str] = Counter()

    def count(self, stems: dict[str, float]) -> None:
        self.documents += 1
        self.holders.update(stems.keys())

    def of(self, stem: str) -> float:
        return math.log2(self.documents / self.holders[stem]) if stem in self.holders else 0

    def unit_vector(self, stems: dict[str, float]) -> dict[str, float]:
        weights = {stem: frequency * self.of(stem) for stem, frequency in stems.items()}
        length = math.hypot(*weights.values())
        return {stem: weight / length for stem, weight in weights.items() if weight}


class NearestNeighbours:
    """The majority of the nearest documents by cosine, found through an inverted index."""

    def __init__(self) -> None:
        self._rarities = Rarities()
        self._categories: list[str] = []
        self._postings = defaultdict[str, tuple["array[int]", "array[float]"]](
            lambda: (array("q"), array("d"))  # documents, and the stem's frequency in each
        )
        # Each new document changes every rarity, and so every vector's length. These are the sums
        # of frequency² times log2(holders) to the powers 0, 1 and 2, from which lengths follow.
        self._moments = np.zeros((3, 0))

    def learn(self, text: str, category: str) -> None:
        stems = frequencies(text)
        self._rarities.count(stems)
        self._moments = np.pad(self._moments, ((0, 0), (0, 1)))
        for stem, frequency in stems.items():
            documents, held = self._postings[stem]
            now = math.log2(len(documents) + 1)
            if documents:
                before, squares = math.log2(len(documents)), np.square(held)
                self._moments[1][documents] += squares * (now - before)
                self._moments[2][documents] += squares * (now**2 - before**2)
            self._moments[:, -1] += [frequency**2 * now**power for power in range(3)]
            documents.append(len(self._categories))
            held.append(frequency)
        self._categories.append(category)

    def cosines(self, text: str) -> Floats:
        products = np.zeros(len(self._categories))
        for stem, weight in self._rarities.unit_vector(frequencies(text)).items():
            documents, held = self._postings[stem]
            products[documents] += np.multiply(held, weight * self._rarities.of(stem))
        whole = math.log2(len(self._categories) or 1)
        squares = np.array([whole**2, -2 * whole, 1]) @ self._moments
        return products / np.sqrt(np.where(products, squares, 1))

    def scores(self, text: str) -> dict[str, float]:
        cosines = self.cosines(text)
        votes = dict.fromkeys(self._categories, NO_VOTE)
        for number in np.argsort(-cosines, kind="stable")[:NEIGHBOURS]:
            if cosines[number]:  # Closeness only breaks ties.
                votes[self._categories[number]] += 1 + cosines[number] / (NEIGHBOURS + 1)
        return {category: math.log(vote) for category, vote in votes.items()}


class SupportVectors:
    """A linear support vector machine, by gradient descent on the multi-class hinge loss."""

    def __init__(self) -> None:
        self._rarities = Rarities()
        self._weights = Table()
        self._scale = 1.0  # of all the weights, so that shrinking them is one multiplication

    def learn(self, text: str, category: str) -> None:
        stems = frequencies(text)
        self._rarities.count(stems)
        self._weights.count_document(category)
        vector = self._rarities.unit_vector(stems) | BIAS
        self._scale *= 1 - LEARNING_RATE * SHRINKAGE
        scores = self._scores(vector)
        own = scores.pop(category)
        rival = max(scores, key=scores.__getitem__, default=None)
        if rival is not None and own - scores[rival] < MARGIN:
            for name, side in ((category, 1), (rival, -1)):
                step = side * LEARNING_RATE / self._scale
                self._weights.add(name, {stem: step * weight for stem, weight in vector.items()})

    def scores(self, text: str) -> dict[str, float]:
        return self._scores(self._rarities.unit_vector(frequencies(text)) | BIAS)

    def _scores(self, vector: dict[str, float]) -> dict[str, float]:
        weights = self._weights.of(vector)
        return self._weights.named(self._scale * np.array(list(vector.values())) @ weights)
