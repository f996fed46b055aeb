"""An inverted index: which documents hold a feature, found without looking at the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.features import Features

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# A posting is one number, so that a plain sort groups the postings by feature.
FEATURE_SHIFT = 32
DOCUMENT_MASK = (1 << FEATURE_SHIFT) - 1
# New postings wait in a small array of their own: adding a document must not copy the large one.
MERGE_AT = 20_000


@dataclass(frozen=True, slots=True)
class Matches:
    """One entry for each pair of a query's feature and a document that holds it."""

    positions: Ints  # of the feature in the query
    documents: Ints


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

    def find(self, features: Features) -> Matches:
        lowest = features.astype(np.uint64) << FEATURE_SHIFT
        runs, lengths = [self._fresh[:0]], []
        for postings in (self._settled, self._fresh):
            starts = postings.searchsorted(lowest)
            ends = postings.searchsorted(lowest | DOCUMENT_MASK)
            runs += [postings[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
            lengths.append(ends - starts)
        found = np.concatenate(runs)
        found &= DOCUMENT_MASK
        positions = np.tile(np.arange(len(features)), 2).repeat(np.concatenate(lengths))
        return Matches(positions, found.view(np.intp))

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
        found = self.find(features)
        query = self._rarity(np.bincount(found.positions, minlength=len(features))) ** 2
        shared = sums(found.documents, query[found.positions], self.size)
        return shared / np.sqrt(np.where(shared, lengths * query.sum(), 1))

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
