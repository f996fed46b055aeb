"""A message beside the lessons: which folders hold its features, and which lessons are like it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.features import Features
from mailsorter.learning.filing.fields import Field, field_numbers
from mailsorter.learning.index import Flags, Floats, Index, Ints, sums

# Ages are counted in lessons, so that a quiet mailbox and a busy one behave alike.
HALF_WEIGHT_AGE = 300
# Sender, subject and text. All of an owner's mail is alike in its recipients and other headers.
CONTENT = np.array([0.3, 0, 0.2, 0, 0.5])
# A sender's bounce address may differ each time. Another address at its domain scores under 0.6.
SAME_SENDER, NEARLY_THE_SAME = 0.65, 0.85


@dataclass(frozen=True)
class Past:
    """The lessons as they stood at one moment. Each array has a place for each of the index's."""

    folders: tuple[str, ...]
    labels: Ints  # a position in `folders`
    sizes: NDArray[np.uint16]  # a row for each field: how many features are in it
    known: Flags  # neither forgotten nor yet to come
    ages: Floats  # infinite if not known
    dates: Floats
    dragged: Flags

    @cached_property
    def weights(self) -> Floats:
        return 1 / (1 + self.ages / HALF_WEIGHT_AGE)

    @cached_property
    def lengths(self) -> Floats:
        """What a cosine divides by. It is infinite for a lesson that is not known."""
        lengths: Floats = np.where(self.known, np.sqrt(np.maximum(self.sizes, 1.0)), np.inf)
        return lengths

    @cached_property
    def field_totals(self) -> Floats:
        """For each field and folder, the weight of all the features there."""
        return np.array([self.by_folder(sizes * self.weights) for sizes in self.sizes])

    def newest_first(self, chosen: Flags) -> Ints:
        """Of two lessons with one date, the drag is the owner's later word."""
        numbers = np.flatnonzero(chosen)
        order = np.lexsort((self.dragged[numbers], self.dates[numbers]))
        return numbers[order[::-1]]

    def by_folder(self, amounts: Floats | Flags) -> Floats:
        return sums(self.labels, amounts, len(self.folders))


class Comparison:
    def __init__(self, sampled: Features, index: Index, past: Past) -> None:
        self.sampled, self.fields, self.past = sampled, field_numbers(sampled), past
        holders = index.holders(sampled)
        self._spread, self._lessons = holders.spread, holders.documents
        self._indexed = holders.counts
        self._cells = self._spread(self.fields * index.size)  # in a table of fields by lessons
        self._cells += self._lessons

    @cached_property
    def holders(self) -> Ints:
        """How many lessons hold each feature."""
        if self.past.known.all():
            return self._indexed
        unknown = self._spread(np.arange(len(self.sampled)))[~self.past.known.take(self._lessons)]
        return self._indexed - np.bincount(unknown, minlength=len(self.sampled))

    @cached_property
    def rarity(self) -> Floats:
        return np.log((np.count_nonzero(self.past.known) + 2) / (self.holders + 1))

    @cached_property
    def counts(self) -> Floats:
        """For each feature and folder, the weight of the lessons there that hold it."""
        rows, columns = len(self.sampled), len(self.past.folders)
        cells = self._spread(np.arange(rows) * columns)
        cells += self.past.labels.take(self._lessons)
        weights = self.past.weights.take(self._lessons)
        return sums(cells, weights, rows * columns).reshape(rows, columns)

    @cached_property
    def cosines(self) -> Floats:
        """For each field and lesson, from 0 to 1. All features count the same."""
        length = np.sqrt(np.maximum(np.bincount(self.fields, minlength=len(Field)), 1))
        shared = np.bincount(self._cells, minlength=self.past.sizes.size)
        result: Floats = shared.reshape(len(Field), -1) / self.past.lengths / length[:, None]
        return result

    @cached_property
    def likeness(self) -> Floats:
        """How like the message each lesson is, from 0 to 1: as a whole, or in its text alone."""
        result: Floats = np.maximum(CONTENT @ self.cosines, self.cosines[Field.TEXT])
        return result

    @cached_property
    def same_sender(self) -> Flags:
        cosines = self.cosines[Field.SENDER]
        result: Flags = cosines >= max(SAME_SENDER, NEARLY_THE_SAME * cosines.max())
        return result

    @cached_property
    def overlaps(self) -> Floats:
        """Like `cosines`, but a rare feature counts for more, and there is no upper limit."""
        scaled = self.rarity**2 / self._rare_lengths[self.fields]
        shared = sums(self._cells, self._spread(scaled), self.past.sizes.size)
        return shared.reshape(len(Field), -1) / self.past.lengths

    @cached_property
    def containment(self) -> Floats:
        """`overlaps` from 0 to 1: the share of the message that a lesson of its size holds."""
        length = np.sqrt(np.bincount(self.fields, minlength=len(Field)))[:, None]
        shorter = np.minimum(self.past.lengths, length) / self._rare_lengths[:, None]
        result: Floats = self.overlaps * shorter
        return result

    @cached_property
    def _rare_lengths(self) -> Floats:
        return np.sqrt(sums(self.fields, self.rarity**2, len(Field)) + 1e-9)
