"""An inverted index: which documents hold a feature, found without looking at the others."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.features import Features

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Postings = NDArray[np.uint64]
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

    @classmethod
    def of_postings(cls, postings: Postings, size: int) -> Self:
        index = cls()
        index._settled, index.size = postings, size
        return index

    def postings(self) -> Postings:
        self._settle()
        return self._settled

    def add(self, *documents: Features) -> None:
        self._fresh = _merged(self._fresh, _postings(documents, self.size))
        self.size += len(documents)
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

    def overlaps(self, features: Features, weights: Floats, newest: int | None = None) -> Floats:
        """For each document, the total weight of those of the features that it holds.

        With `newest`, a feature counts for only about that many of its holders, which is faster.
        """
        totals = np.zeros(self.size)
        for postings, starts, ends in self._runs(features):
            lengths = ends - starts if newest is None else np.minimum(ends - starts, newest)
            places = (ends - lengths.cumsum()).repeat(lengths)
            places += np.arange(len(places))
            documents = (postings.take(places) & DOCUMENT_MASK).view(np.intp)
            totals += np.bincount(documents, weights.repeat(lengths), self.size)
        return totals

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
        for postings, starts, ends in self._runs(features):
            for position, (start, end) in enumerate(
                zip(starts.tolist(), ends.tolist(), strict=True)
            ):
                if start < end:
                    yield position, (postings[start:end] & DOCUMENT_MASK).view(np.intp)

    def _runs(self, features: Features) -> Iterator[tuple[Postings, Ints, Ints]]:
        """Each array of postings, with where each feature's run in it starts and ends."""
        lowest = features.astype(np.uint64) << FEATURE_SHIFT
        highest = lowest | DOCUMENT_MASK
        for postings in filter(len, (self._settled, self._fresh)):
            yield postings, postings.searchsorted(lowest), postings.searchsorted(highest)

    def _rarity(self, holders: Ints) -> Floats:
        return np.log((self.size + 2) / (holders + 1))

    def _settle(self) -> None:
        if len(self._fresh):
            self._settled, self._fresh = _merged(self._settled, self._fresh), _postings([], 0)


def sums(groups: Ints, amounts: Floats | Flags, count: int = 0) -> Floats:
    """The total amount in each group. Groups are numbered from 0, and at least `count` in all."""
    return np.bincount(groups, amounts, count).astype(np.float64, copy=False)


def _postings(documents: Sequence[Features], first: int) -> Postings:
    postings = np.concatenate([np.empty(0, np.uint32), *documents], dtype=np.uint64)
    postings <<= FEATURE_SHIFT
    numbers = np.arange(first, first + len(documents), dtype=np.uint32)
    postings |= numbers.repeat([len(document) for document in documents])
    postings.sort()
    return postings


def _merged(*parts: Postings) -> Postings:
    postings = np.concatenate(parts)
    postings.sort(kind="stable")  # which merges sorted runs in linear time
    return postings
