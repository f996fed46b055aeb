"""What speaks for each folder: a few scores from the lessons that share a message's features."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from mailsorter.learning.features import Family, Features, by_family, extract_many, family_of
from mailsorter.learning.index import Flags, Floats, Index, Ints, Numbers, Search, Singles, sums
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

TERMS = (
    *(field.name.lower() for field in Field),
    *("neighbours", "sender lately", "name", "size", "newness", "lately"),
)
TRAITS = ("always", "familiarity", "extremity", "sender")

# Ages are counted in lessons, so that a quiet mailbox and a busy one behave alike.
HALF_WEIGHT_AGE, LATELY, SENDER_LATELY = 300, 50, 10
# A large folder holds more of every word. Counts are divided by its size to this power.
BALANCE = 0.75
# What a folder gets with no support at all, so that no single score can rule it out.
VOTE_FLOOR, NEIGHBOUR_FLOOR, SENDER_FLOOR, LATELY_FLOOR = 0.003, 0.002, 0.02, 0.1
# Each field's part in how alike two messages are.
FIELD_SHARES = np.array([2, 2, 2, 1, 6], np.float32) / 13
# Sender, subject and text. All of an owner's mail is alike in its recipients and other headers.
CONTENT = np.array([0.3, 0, 0.2, 0, 0.5], np.float32)

_FIELDS = np.zeros(max(Family) + 1, np.intp)
_FIELDS[list(KEPT)] = [field for field, _ in KEPT.values()]


def sample(features: Features) -> Features:
    """The lowest hashes of each family, so that alike messages keep alike samples."""
    families = by_family(features)
    return np.concatenate([families[one][:most] for one, (_, most) in KEPT.items()])


def field_sizes(sampled: Features) -> Ints:
    return np.bincount(_FIELDS[family_of(sampled)], minlength=len(Field))


@dataclass(frozen=True)
class Past:
    """The lessons as they stood. Each array has a column for each of the index's.

    `known` and `ages` have a row for the moment of each message, or one for them all.
    """

    folders: tuple[str, ...]
    labels: Ints  # a position in `folders`
    sizes: Singles  # for each field, a row of how many features are in it
    known: Flags  # neither forgotten nor yet to come
    ages: Singles  # infinite if not known
    dates: Floats
    dragged: Flags

    @cached_property
    def weights(self) -> Singles:
        return 1 / (1 + self.ages / HALF_WEIGHT_AGE)

    @cached_property
    def scales(self) -> Singles:
        """What a cosine is multiplied by, in each field. It is 0 for a lesson that is not known."""
        scales: Singles = self.known / np.sqrt(np.maximum(self.sizes, 1))
        return scales

    def newest_first(self, chosen: Flags) -> Ints:
        """Of two lessons with one date, the drag is the owner's later word."""
        numbers = np.flatnonzero(chosen)
        order = np.lexsort((self.dragged[numbers], self.dates[numbers]))
        return numbers[order[::-1]]

    def by_folder(self, amounts: Singles, combine: np.ufunc = np.add) -> Singles:
        """Along the last axis, from an amount for each lesson to one for each folder."""
        order, starts = self._in_folders
        return combine.reduceat(amounts.take(order, axis=-1), starts, axis=-1)

    @cached_property
    def _in_folders(self) -> tuple[Ints, Ints]:
        order = self.labels.astype(np.uint16).argsort(kind="stable")
        return order, self.labels[order].searchsorted(np.arange(len(self.folders)))


class Comparison:
    """Samples beside the lessons: which folders hold their features, and what is like them."""

    def __init__(self, samples: Sequence[Features], index: Index, past: Past) -> None:
        self.past, self.count = past, len(samples)
        search = Search(index, samples)
        # These run through the features of all the messages.
        self.features, self.messages = search.features, search.messages
        self.fields = _FIELDS[family_of(self.features)]
        self.holders = search.holders(past.known)
        self._moments = self.messages % len(past.known)
        lessons = past.known.sum(axis=1, dtype=np.float32)[self._moments]
        self.rarity = np.log((lessons + 2) / (self.holders + 1))
        self._counts = search.by_feature(past.weights, past.labels, len(past.folders))

        # These have an axis for the fields, one for the messages and one for the lessons.
        cells, shape = self.fields * self.count + self.messages, (len(Field), self.count, 1)
        lengths, rare_lengths = (
            np.sqrt(sums(cells, amounts, len(Field) * self.count) + 1e-9, dtype=np.float32)
            for amounts in (np.ones(len(cells)), self.rarity**2)
        )
        shared = search.by_document(self.rarity**2 / rare_lengths[cells], self.fields, len(Field))
        scales = past.scales
        # The share of the message that a lesson of its size holds, from 0 to 1.
        self.containment = np.minimum(lengths.reshape(shape) * scales, past.known)
        self.containment *= shared
        self.containment /= rare_lengths.reshape(shape)
        # A cosine in which a rare feature counts for more.
        self.overlaps = np.multiply(shared, scales, out=shared)

    @cached_property
    def likeness(self) -> Singles:
        """Of each message to each lesson, from 0 to 1: as a whole, or in its text alone."""
        result: Singles = np.maximum(
            _mixed(CONTENT, self.containment), self.containment[Field.TEXT]
        )
        return result

    @cached_property
    def votes(self) -> Singles:
        """For each feature and folder, P(folder | feature), times how surely it points to one.

        Votes are added. Naive Bayes would multiply, and a hundred vague words would then outvote
        one telling name.
        """
        past = self.past
        balances = (past.by_folder(past.sizes * past.weights) + 1) ** -BALANCE
        shares: Singles = balances[self.fields, self._moments]
        shares *= self._counts
        totals = shares @ np.ones(len(past.folders), np.float32)
        shares *= (self.holders / (self.holders + 1) / (totals + 1e-30))[:, None]
        shares *= (np.einsum("ij,ij->i", shares, shares) ** 2)[:, None]
        return shares


class Evidence(NamedTuple):
    """Each array has a row for each folder."""

    folders: tuple[str, ...]
    terms: Floats  # a column for each of `TERMS`, which all folders weigh alike
    traits: Floats  # a column for each of `TRAITS`, which each folder weighs in its own way
    nearest: Floats  # how like the message its likest lesson is


def evidence(messages: Comparison) -> list[Evidence]:
    past, votes = messages.past, np.log(_votes_by_field(messages) + VOTE_FLOOR)
    closeness = _mixed(FIELD_SHARES, messages.overlaps)
    closeness /= closeness.max(axis=1, keepdims=True) + 0.04
    from_sender = messages.containment[Field.SENDER] ** 2 / (1 + past.ages / SENDER_LATELY)
    sizes = past.by_folder(past.known.astype(np.float32))
    terms: list[Numbers] = [
        *votes,
        np.log(past.by_folder(closeness**2) + NEIGHBOUR_FLOOR),
        np.log(past.by_folder(from_sender) + SENDER_FLOOR),
        _naming(messages),
        np.log(sizes + 0.5),
        4 / (sizes + 1),
        np.log(past.by_folder(np.exp(-past.ages / LATELY)) + LATELY_FLOOR),
    ]
    # Traits are centred and scaled to about 1, so that one pull suits them all.
    familiarity = 4 * _mixed(FIELD_SHARES, messages.containment).max(axis=1, keepdims=True) - 2
    traits: list[Numbers] = [
        np.ones(1),
        familiarity,
        familiarity**2 - 1,
        (votes[Field.SENDER] + 3) / 4,
    ]
    nearest = past.by_folder(messages.likeness, np.maximum)
    table = np.empty((*nearest.shape, len(terms) + len(traits)))
    for number, column in enumerate([*terms, *traits]):
        table[..., number] = column
    found = []
    in_use = np.broadcast_to(sizes > 0, nearest.shape)
    for rows, near, used in zip(table, nearest, in_use, strict=True):
        folders, rows = tuple(compress(past.folders, used.tolist())), rows[used]
        found.append(Evidence(folders, rows[:, : len(terms)], rows[:, len(terms) :], near[used]))
    return found


def _mixed(shares: Singles, by_field: Singles) -> Singles:
    mixed: Singles = shares @ by_field.reshape(len(Field), -1)
    return mixed.reshape(by_field.shape[1:])


def _votes_by_field(messages: Comparison) -> Singles:
    """For each field, message and folder. The features of one field lie together."""
    cells = messages.fields * messages.count + messages.messages
    starts = np.flatnonzero(np.diff(cells, prepend=-1))
    totals = np.zeros((len(Field) * messages.count, len(messages.past.folders)), np.float32)
    totals[cells[starts]] = np.add.reduceat(messages.votes, starts)
    return totals.reshape(len(Field), messages.count, -1)


def _naming(messages: Comparison) -> Floats:
    """How much of each folder's name each message holds: mail about Japan may belong in Japan.

    A word of the name counts for more the rarer it is.
    """
    words, worths, owners = _names(messages.past.folders)
    # With the number of its message in front, each feature has one place in a sorted array.
    held = np.concatenate([messages.messages << 32 | messages.features, [messages.count << 32]])
    wanted = np.arange(messages.count)[:, None] << 32 | words
    places = held.searchsorted(wanted)
    found = (
        worths * (held[places] == wanted) * np.concatenate([messages.rarity, [0]])[places] / RARE
    )
    folders = len(messages.past.folders)
    cells = np.arange(messages.count)[:, None] * folders + owners
    return sums(cells.ravel(), found.ravel(), messages.count * folders).reshape(-1, folders)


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
            own = np.setdiff1d(by_family(features)[family], blank, True).tolist()
            words += own
            worths += [worth / len(own) for _ in own]
            owners += [owner] * len(own)
    return np.array(words, np.uint32), np.array(worths), np.array(owners, np.intp)
