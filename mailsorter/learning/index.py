"""An inverted index: which documents hold a feature, found without looking at the others."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.features import Features

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.floating]

# New postings wait in a small table of their own: adding a document must not copy the large one.
MERGE_AT = 20_000
# A feature is common if a search would read its postings again more often than this, per document.
COMMON = 0.5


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

    def runs(self, features: Features) -> tuple[NDArray[np.uint32], Ints]:
        """Where the run of each feature ends, and its length."""
        at = self.features.searchsorted(features)
        ends = self.bounds.take(at + (self.features.take(at, mode="clip") == features))
        return ends, (ends - self.bounds.take(at)).astype(np.intp)

    def feature_of_each(self) -> Features:
        return self.features.repeat(np.diff(self.bounds))


class Holders(NamedTuple):
    """The documents that hold each of some features, in runs that are laid end to end."""

    lengths: Ints  # of the runs: a row for each table of postings, and a column for each feature
    documents: Ints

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

    def counts(self, features: Features) -> Ints:
        """How many documents hold each feature."""
        none = np.zeros(len(features), np.intp)
        return sum((table.runs(features)[1] for table in self._tables()), none)

    def holders(self, features: Features) -> Holders:
        tables = self._tables()
        lengths = np.zeros((len(tables), len(features)), np.intp)
        found = [_NONE.documents]
        for table, runs in zip(tables, lengths, strict=True):
            ends, runs[:] = table.runs(features)
            places = (ends - runs.cumsum()).repeat(runs)
            places += np.arange(len(places))
            found.append(table.documents.take(places))
        return Holders(lengths, np.concatenate(found, dtype=np.intp))

    def documents(self, numbers: Ints) -> list[Features]:
        """The features of these documents, gathered from their postings."""
        if not len(numbers):
            return []
        features, holders = self._postings_of(np.isin(np.arange(self.size), numbers))
        ends = np.bincount(holders, minlength=self.size).cumsum()
        each = np.split(features[holders.argsort(kind="stable")], ends)
        return [each[number] for number in numbers.tolist()]

    def _tables(self) -> list[_Postings]:
        self._sort_in()
        return [table for table in (self._merged, self._fresh) if len(table.features)]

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


class Search:
    """The features of some messages, laid end to end, beside the documents that hold them.

    A few common features make up most of the postings. Each of those is read once, into a row of
    a dense table, and products with that table then serve all the messages.
    """

    def __init__(self, index: Index, messages: Sequence[Features]) -> None:
        self.features = np.concatenate(messages)
        self.messages = np.arange(len(messages)).repeat(list(map(len, messages)))
        self._shape = len(messages), index.size
        distinct, which, uses = np.unique(self.features, return_inverse=True, return_counts=True)
        counts = index.counts(distinct)
        self._counts = counts.astype(np.float32)[which]
        is_common = (uses - 1) * counts > COMMON * index.size
        self._common, self._rare = (np.flatnonzero(one[which]) for one in (is_common, ~is_common))
        self._rows = (is_common.cumsum() - 1)[which[self._common]]  # of each of `_common`
        self._holders = index.holders(self.features[self._rare])
        held = index.holders(distinct[is_common])
        self._table = np.zeros((np.count_nonzero(is_common), index.size), np.float32)
        starts = held.spread(np.arange(len(self._table)) * index.size)
        self._table.ravel()[starts + held.documents] = 1

    def holders(self, counted: Flags) -> Singles:
        """How many of these documents hold each feature. `counted` is as `weights` below."""
        if counted.all():
            return self._counts
        one_group = np.zeros(counted.shape[1], np.intp)
        return self.by_feature(counted.astype(np.float32), one_group, 1)[:, 0]

    def by_document(self, weights: Numbers, parts: Ints, count: int) -> Singles:
        """For each part, message and document, the weight of the features that they share.

        Each feature is in one of `count` parts, which is the same in every message.
        """
        messages, size = self._shape
        weights = weights.astype(np.float32)
        shared = np.zeros((count, messages, size), np.float32)
        common = self._common
        asked = np.zeros((messages, len(self._table)), np.float32)
        asked[self.messages[common], self._rows] = weights[common]
        part_of_row = np.zeros(len(self._table), np.intp)
        part_of_row[self._rows] = parts[common]
        for part in set(part_of_row.tolist()):
            rows = part_of_row == part
            np.matmul(asked[:, rows], self._table[rows], out=shared[part])
        rare, holders = self._rare, self._holders
        cells = holders.spread((parts[rare] * messages + self.messages[rare]) * size)
        cells += holders.documents
        np.add.at(shared.ravel(), cells, holders.spread(weights[rare]))
        return shared

    def by_feature(self, weights: Singles, groups: Ints, count: int) -> Singles:
        """For each feature and group of documents, the weight of those there that hold it.

        `weights` has a column for each document, and a row for each message or one for them all.
        """
        totals = np.zeros((len(self.features), count), np.float32)
        rows = self.messages % len(weights)
        if len(common := self._common):
            members = (np.flatnonzero(groups == group) for group in range(count))
            found = [self._table.take(its, axis=1) @ weights.T[its] for its in members]
            totals[common] = np.stack(found, axis=2)[self._rows, rows[common]]
        rare, holders = self._rare, self._holders
        cells = holders.spread(rare * count)
        cells += groups.take(holders.documents)
        places = holders.documents
        if len(weights) > 1:
            places = places + holders.spread(rows[rare] * len(groups))
        np.add.at(totals.ravel(), cells, weights.take(places))
        return totals


def sums(groups: Ints, amounts: NDArray[Any], count: int = 0) -> Floats:
    """The total amount in each group. Groups are numbered from 0, and at least `count` in all."""
    return np.bincount(groups, amounts, count).astype(np.float64, copy=False)


def _number_type(size: int) -> str:
    return "<u2" if size <= 1 << 16 else "<u4"


_NONE = _Postings.of(np.empty(0, np.uint32), np.empty(0, np.uint32), 0)
