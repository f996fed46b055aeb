"""An inverted index: which documents hold a feature, found without looking at the others."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.features import Features

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.floating]

# New postings wait in a small table of their own: adding a document must not copy the large one.
MERGE_AT = 20_000


class _Postings(NamedTuple):
    """Feature n is held by the run `documents[bounds[n] : bounds[n + 1]]`, in rising order."""

    features: Features
    bounds: NDArray[np.uint32]
    documents: NDArray[np.unsignedinteger]

    @classmethod
    def of(cls, features: Features, documents: NDArray[np.integer], size: int) -> Self:
        """From pairs of a feature and a document that holds it, among `size` documents."""
        pairs = features.astype(np.uint64) << 32
        pairs |= documents.astype(np.uint32)  # One number each, so that a plain sort groups them.
        pairs.sort()
        features = (pairs >> 32).astype(np.uint32)
        is_bound = np.ones(len(pairs) + 1, np.bool_)
        is_bound[1:-1] = features[1:] != features[:-1]
        bounds = np.flatnonzero(is_bound).astype(np.uint32)
        return cls(features[bounds[:-1]], bounds, pairs.astype(_number_type(size)))

    def feature_of_each(self) -> Features:
        return self.features.repeat(np.diff(self.bounds))


class Holders(NamedTuple):
    """The documents that hold each of some features, in runs that are laid end to end."""

    lengths: Ints  # of the runs: a row for each table of postings, and a column for each feature
    documents: Ints

    @property
    def counts(self) -> Ints:
        result: Ints = self.lengths.sum(axis=0)
        return result

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """From a value for each feature, the value that goes with each of `documents`."""
        return np.tile(values, len(self.lengths)).repeat(self.lengths.ravel())


class Index:
    """Documents are numbered from 0, in the order in which they were added."""

    def __init__(self, documents: Sequence[Features] = ()) -> None:
        self._merged = self._fresh = _NONE
        self._unsorted: list[Features] = []  # the newest documents, until the next search
        self.size = 0
        self.add(*documents)

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        """It copies nothing, so it takes no time however large the index is."""
        index = cls()
        index.size, count = np.frombuffer(packed, "<u4", 2).tolist()
        table = np.frombuffer(packed, "<u4", 2 * count + 3)
        documents = np.frombuffer(packed, _number_type(index.size), offset=table.nbytes)
        index._merged = _Postings(table[2 : 2 + count], table[2 + count :], documents)
        return index

    def packed(self) -> bytes:
        features, bounds, documents = self._merge()
        table = np.concatenate([[self.size, len(features)], features, bounds]).astype("<u4")
        return table.tobytes() + documents.astype(_number_type(self.size)).tobytes()

    def add(self, *documents: Features) -> None:
        self._unsorted += documents
        self.size += len(documents)

    def keep(self, wanted: Flags) -> None:
        """Drop the other documents, and number the rest from 0 again."""
        features, documents = self._postings_of(wanted)
        self.size = int(wanted.sum())
        self._merged = _Postings.of(features, (wanted.cumsum() - 1)[documents], self.size)

    def holders(self, features: Features, newest: int | None = None) -> Holders:
        """With `newest`, it gives only about that many for each feature, which is faster."""
        self._sort_in()
        tables = [table for table in (self._merged, self._fresh) if len(table.features)]
        lengths = np.zeros((len(tables), len(features)), np.intp)
        found = [_NONE.documents]
        for (held, bounds, documents), runs in zip(tables, lengths, strict=True):
            at = held.searchsorted(features)
            ends = bounds.take(at + (held.take(at, mode="clip") == features))
            runs[:] = np.minimum(ends - bounds.take(at), newest or self.size)
            places = (ends - runs.cumsum()).repeat(runs)
            places += np.arange(len(places))
            found.append(documents.take(places))
        return Holders(lengths, np.concatenate(found, dtype=np.intp))

    def overlaps(self, features: Features, weights: Floats, newest: int | None = None) -> Floats:
        """For each document, the total weight of those of the features that it holds."""
        holders = self.holders(features, newest)
        return sums(holders.documents, holders.spread(weights), self.size)

    def documents(self, numbers: Ints) -> list[Features]:
        """The features of these documents, gathered from their postings."""
        features, holders = self._postings_of(np.isin(np.arange(self.size), numbers))
        return [features[holders == number] for number in numbers.tolist()]

    def _postings_of(self, wanted: Flags) -> tuple[Features, NDArray[np.unsignedinteger]]:
        merged = self._merge()
        chosen = wanted[merged.documents]
        return merged.feature_of_each()[chosen], merged.documents[chosen]

    def _sort_in(self) -> None:
        if documents := self._unsorted:
            numbers = np.arange(self.size - len(documents), self.size, dtype=np.uint32)
            owners, self._unsorted = numbers.repeat(list(map(len, documents))), []
            self._fresh = self._joined(self._fresh, np.concatenate(documents), owners)
            if len(self._fresh.documents) >= MERGE_AT:
                self._merge()

    def _merge(self) -> _Postings:
        self._sort_in()
        if len((fresh := self._fresh).documents):
            if len(self._merged.documents):
                fresh = self._joined(self._merged, fresh.feature_of_each(), fresh.documents)
            self._merged, self._fresh = fresh, _NONE
        return self._merged

    def _joined(
        self, old: _Postings, features: Features, documents: NDArray[np.unsignedinteger]
    ) -> _Postings:
        features = np.concatenate([old.feature_of_each(), features])
        return _Postings.of(features, np.concatenate([old.documents, documents]), self.size)


def sums(groups: Ints, amounts: Numbers | Flags, count: int = 0) -> Floats:
    """The total amount in each group. Groups are numbered from 0, and at least `count` in all."""
    return np.bincount(groups, amounts, count).astype(np.float64, copy=False)


def _number_type(size: int) -> str:
    return "<u2" if size <= 1 << 16 else "<u4"


_NONE = _Postings.of(np.empty(0, np.uint32), np.empty(0, np.uint32), 0)
