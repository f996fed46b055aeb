"""An inverted index: which documents hold a feature, found without looking at the others."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.features import Features

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Held = NDArray[np.float32]  # a row for each feature: 1 for each document that holds it, else 0

# A posting is one number, so that a plain sort groups the postings by feature.
FEATURE_SHIFT = 32
DOCUMENT_MASK = (1 << FEATURE_SHIFT) - 1
# New postings wait in a small array of their own: adding a document must not copy the large one.
MERGE_AT = 20_000


class Index:
    """Documents are numbered from 0, in the order in which they were added."""

    def __init__(self, documents: Sequence[Features] = ()) -> None:
        self._settled = _postings(documents, 0)
        self._fresh = _postings([], 0)
        self.size = len(documents)

    def add(self, features: Features) -> None:
        self._fresh = _merged(self._fresh, _postings([features], self.size))
        self.size += 1
        if len(self._fresh) >= MERGE_AT:
            self._settle()

    def keep(self, wanted: Flags) -> None:
        """Drop the other documents, and number the rest from 0 again."""
        self._settle()
        postings = self._settled[wanted[self._settled & DOCUMENT_MASK]]
        postings -= np.cumsum(~wanted).astype(np.uint64)[postings & DOCUMENT_MASK]
        self._settled, self.size = postings, int(wanted.sum())

    def held(self, features: Features) -> Held:
        table = np.zeros((len(features), self.size), np.float32)
        for position, documents in self._find(features):
            table[position][documents] = 1
        return table

    def documents(self, numbers: Ints) -> list[Features]:
        """The features of these documents, gathered from their postings."""
        self._settle()
        wanted = np.isin(np.arange(self.size), numbers)
        postings = self._settled[wanted[self._settled & DOCUMENT_MASK]]
        holders, features = postings & DOCUMENT_MASK, (postings >> FEATURE_SHIFT).astype(np.uint32)
        return [features[holders == number] for number in numbers.tolist()]

    def cosines(self, features: Features) -> Floats:
        """Each document's TF-IDF cosine with these features. A feature is present or it is not."""
        self._settle()
        holders = np.unique_counts((self._settled >> FEATURE_SHIFT).astype(np.uint32)).counts
        squares = self._rarity(holders).repeat(holders) ** 2
        lengths = sums((self._settled & DOCUMENT_MASK).view(np.intp), squares, self.size)
        query, shared = self._rarity(np.zeros(len(features), np.intp)) ** 2, np.zeros(self.size)
        for position, documents in self._find(features):  # one run each, now that all are settled
            query[position] = self._rarity(np.array(len(documents))) ** 2
            shared[documents] += query[position]
        return shared / np.sqrt(np.where(shared, lengths * query.sum(), 1))

    def _find(self, features: Features) -> Iterator[tuple[int, Ints]]:
        """Runs of documents, each with the position of the feature that they hold."""
        lowest = features.astype(np.uint64) << FEATURE_SHIFT
        for postings in (self._settled, self._fresh):
            spans = postings.searchsorted([lowest, lowest | DOCUMENT_MASK]).T
            for position, (start, end) in enumerate(spans.tolist()):
                if start < end:
                    yield position, (postings[start:end] & DOCUMENT_MASK).view(np.intp)

    def _rarity(self, holders: Ints) -> Floats:
        return np.log((self.size + 2) / (holders + 1))

    def _settle(self) -> None:
        self._settled, self._fresh = _merged(self._settled, self._fresh), _postings([], 0)


def sums(groups: Ints, amounts: Floats | Flags, count: int = 0) -> Floats:
    """The total amount in each group. Groups are numbered from 0, and at least `count` in all."""
    return np.bincount(groups, amounts, count).astype(np.float64, copy=False)


def _postings(documents: Sequence[Features], first: int) -> NDArray[np.uint64]:
    postings = np.concatenate([np.empty(0, np.uint32), *documents], dtype=np.uint64)
    postings <<= FEATURE_SHIFT
    numbers = np.arange(first, first + len(documents), dtype=np.uint32)
    postings |= numbers.repeat([len(document) for document in documents])
    postings.sort()
    return postings


def _merged(*parts: NDArray[np.uint64]) -> NDArray[np.uint64]:
    postings = np.concatenate(parts)
    postings.sort(kind="stable")  # which merges sorted runs in linear time
    return postings
