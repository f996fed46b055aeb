"""What speaks for each folder: a few scores from the lessons that share a message's features."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.features import HASH_BITS, Family, Features, extract_many, family_of
from mailsorter.learning.index import Flags, Floats, Index, Ints, sums
from mailsorter.mail.folders import INBOX


class Field(IntEnum):
    SENDER = 0
    RECIPIENTS = 1
    SUBJECT = 2
    OTHER = 3
    TEXT = 4


# Each family's field, and how many of its features are kept. Twice the stems only tied, as
# did whole words. 4-grams and pairs of words were less accurate.
KEPT = {
    Family.SENDER: (Field.SENDER, 32),
    Family.RECIPIENTS: (Field.RECIPIENTS, 48),
    Family.SUBJECT: (Field.SUBJECT, 24),
    Family.HEADERS: (Field.OTHER, 32),
    Family.MARKUP: (Field.OTHER, 16),
    Family.STEMS: (Field.TEXT, 200),
}
# What it is worth to find a folder's name in each family.
NAMED_IN = {Family.SENDER: 1.0, Family.SUBJECT: 1.0, Family.STEMS: 0.5}
RARE = 4  # the rarity of a word that one lesson in 55 holds

_FAMILIES = np.array(sorted(KEPT), np.uint32)
_BOUNDS = np.stack([_FAMILIES, _FAMILIES + 1], axis=1) << HASH_BITS
_LIMITS = [KEPT[family][1] for family in sorted(KEPT)]
_FIELDS = np.array([KEPT[family][0] for family in sorted(KEPT)])


def sample(features: Features) -> tuple[Features, Ints]:
    """The features that count, and how many are in each field.

    They are the lowest hashes of each family, so that alike messages keep alike samples.
    """
    spans = zip(features.searchsorted(_BOUNDS).tolist(), _LIMITS, strict=True)
    runs = [features[start : min(end, start + limit)] for (start, end), limit in spans]
    sizes = np.bincount(_FIELDS, list(map(len, runs)), len(Field))
    return np.concatenate(runs), sizes.astype(np.intp)


def field_numbers(sampled: Features) -> Ints:
    return _FIELDS[_FAMILIES.searchsorted(family_of(sampled))]


def naming(sampled: Features, rarity: Floats, folders: tuple[str, ...]) -> Floats:
    """How much of each folder's name the message holds: mail about Japan may belong in Japan.

    A word of the name counts for more the rarer it is.
    """
    words, worths, owners = _names(folders)
    places = sampled.searchsorted(words)
    found = worths * (np.append(sampled, np.uint32(0))[places] == words)
    return sums(owners, found * np.append(rarity, 0)[places] / RARE, len(folders))


@lru_cache(maxsize=1024)
def _names(folders: tuple[str, ...]) -> tuple[Features, Floats, Ints]:
    """The features of the folders' names, what each is worth, and which folder it is of."""
    last_parts = ("" if one == INBOX else one.rpartition("/")[2] for one in folders)
    names = (" ".join(part.replace("_", " ").split()) for part in last_parts)
    mails = [f"From: {name}\nSubject: {name}\n\n.".encode(errors="replace") for name in names]
    blank, *found = extract_many([b"\n.", *mails])
    words, worths, owners = [], [], []
    for owner, features in enumerate(found):
        for family, worth in NAMED_IN.items():
            own = np.setdiff1d(features[family_of(features) == family], blank, True).tolist()
            words += own
            worths += [worth / len(own) for _ in own]
            owners += [owner] * len(own)
    return np.array(words, np.uint32), np.array(worths), np.array(owners, np.intp)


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
    def likeness(self) -> Floats:
        """How like the message each lesson is, from 0 to 1: as a whole, or in its text alone."""
        result: Floats = np.maximum(CONTENT @ self.containment, self.containment[Field.TEXT])
        return result

    @cached_property
    def same_sender(self) -> Flags:
        shares = self.containment[Field.SENDER]
        result: Flags = shares >= max(SAME_SENDER, NEARLY_THE_SAME * shares.max())
        return result

    @cached_property
    def overlaps(self) -> Floats:
        """For each field and lesson, a cosine in which a rare feature counts for more."""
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


TERMS = (
    *(field.name.lower() for field in Field),
    *("neighbours", "sender lately", "name", "size", "newness", "lately"),
)
TRAITS = ("always", "familiarity", "extremity", "sender")

LATELY, SENDER_LATELY = 50, 10  # lessons
# A large folder holds more of every word. Counts are divided by its size to this power.
BALANCE = 0.75
# What a folder gets with no support at all, so that no single score can rule it out.
VOTE_FLOOR, NEIGHBOUR_FLOOR, SENDER_FLOOR, LATELY_FLOOR = 0.003, 0.002, 0.02, 0.1
# Each field's part in how alike two messages are.
FIELD_SHARES = np.array([2, 2, 2, 1, 6]) / 13


class Evidence(NamedTuple):
    """Each array has a row for each folder."""

    folders: tuple[str, ...]
    terms: Floats  # a column for each of `TERMS`, which all folders weigh alike
    traits: Floats  # a column for each of `TRAITS`, which each folder weighs in its own way
    nearest: Floats  # how like the message its likest lesson is


def evidence(message: Comparison) -> Evidence:
    past = message.past
    in_field = np.eye(len(Field))[:, message.fields]
    votes = np.log(in_field @ votes_by_feature(message) + VOTE_FLOOR)
    likeness = FIELD_SHARES @ message.overlaps
    closeness = likeness / (likeness.max() + 0.04)
    from_sender = message.containment[Field.SENDER] ** 2 / (1 + past.ages / SENDER_LATELY)
    sizes = past.by_folder(past.known)
    terms = [
        *votes,
        np.log(past.by_folder(closeness**2) + NEIGHBOUR_FLOOR),
        np.log(past.by_folder(from_sender) + SENDER_FLOOR),
        naming(message.sampled, message.rarity, past.folders),
        np.log(sizes + 0.5),
        4 / (sizes + 1),
        np.log(past.by_folder(np.exp(-past.ages / LATELY)) + LATELY_FLOOR),
    ]
    # Traits are centred and scaled to about 1, so that one pull suits them all.
    familiarity = 4 * (FIELD_SHARES @ message.containment).max() - 2
    traits = np.broadcast_arrays(1, familiarity, familiarity**2 - 1, (votes[Field.SENDER] + 3) / 4)
    nearest = np.zeros(len(past.folders))
    np.maximum.at(nearest, past.labels, message.likeness)
    return Evidence(past.folders, np.column_stack(terms), np.column_stack(traits), nearest)


def votes_by_feature(message: Comparison) -> Floats:
    """For each feature and folder, P(folder | feature), times how surely it points to one folder.

    Votes are added. Naive Bayes would multiply, and a hundred vague words would then outvote one
    telling name.
    """
    shares = message.counts / ((message.past.field_totals + 1) ** BALANCE)[message.fields]
    shares *= (message.holders / (message.holders + 1) / (shares.sum(axis=1) + 1e-30))[:, None]
    result: Floats = shares * (shares**2).sum(axis=1, keepdims=True) ** 2
    return result
