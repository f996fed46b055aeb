"""What speaks for each folder: a few scores from the lessons that share a message's features."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.features import Features
from mailsorter.learning.filing.fields import Field, field_numbers, naming
from mailsorter.learning.index import Flags, Floats, Held, Ints, sums

TERMS = (*(field.name.lower() for field in Field), "neighbours", "name", "size", "lately")

# Ages are counted in lessons, so that a quiet mailbox and a busy one behave alike.
HALF_WEIGHT_AGE = 300
LATELY = 50
# A large folder holds more of every word. Counts are divided by its size to this power.
BALANCE = 0.75
# What a folder gets with no support at all, so that no single score can rule it out.
VOTE_FLOOR, NEIGHBOUR_FLOOR, LATELY_FLOOR = 0.003, 0.002, 0.1
# Each field's part in how alike two messages are.
LIKENESS = np.array([2, 2, 2, 1, 6]) / 13


@dataclass(frozen=True, slots=True)
class Past:
    """The lessons as they stood at one moment. Each array has a row for each of the index's."""

    folders: list[str]
    labels: Ints  # a position in `folders`
    sizes: NDArray[np.uint16]  # how many features are in each field
    known: Flags  # neither forgotten nor yet to come
    ages: Floats  # infinite if not known


def evidence(sampled: Features, held: Held, past: Past) -> Floats:
    """A row for each folder, and a column for each of `TERMS`."""
    fields, count, known = field_numbers(sampled), len(past.folders), past.known
    holders = (held @ known.astype(held.dtype)).astype(np.float64)
    rarity = np.log((known.sum() + 2) / (holders + 1))
    likeness = known * (overlaps(fields, rarity**2, held, past) @ LIKENESS)
    closeness = likeness / (likeness.max() + 0.04)
    return np.column_stack(
        [
            *_votes(fields, holders, held, past),
            np.log(sums(past.labels, closeness**2, count) + NEIGHBOUR_FLOOR),
            naming(sampled, past.folders),
            np.log(sums(past.labels, known, count) + 0.5),
            np.log(sums(past.labels, np.exp(-past.ages / LATELY), count) + LATELY_FLOOR),
        ]
    )


def overlaps(fields: Ints, worth: Floats, held: Held, past: Past) -> Floats:
    """For each lesson and field, the worth of the shared features. If all are 1, the cosine."""
    scaled = worth / np.sqrt(sums(fields, worth))[fields]
    shared = held.T @ _by_field(fields, scaled).T.astype(held.dtype)
    result: Floats = shared / np.sqrt(np.maximum(past.sizes, 1.0))
    return result


def _votes(fields: Ints, holders: Floats, held: Held, past: Past) -> Floats:
    """For each field, the log of P(folder | feature) summed over its features.

    Naive Bayes would multiply them, and then a hundred vague words outvote one telling name.
    Here a feature counts for more the more surely it points to one folder.
    """
    places = np.zeros((len(past.labels), len(past.folders)), held.dtype)
    places[np.arange(len(places)), past.labels] = 1 / (1 + past.ages / HALF_WEIGHT_AGE)
    totals = past.sizes.T.astype(held.dtype) @ places
    shares = (held @ places) / ((totals + 1.0) ** BALANCE)[fields]
    shares *= (holders / (holders + 1) / (shares.sum(axis=1) + 1e-30))[:, None]
    sureness = (shares**2).sum(axis=1) ** 2
    votes: Floats = _by_field(fields, sureness) @ shares
    return np.log(votes + VOTE_FLOOR)


def _by_field(fields: Ints, amounts: Floats) -> Floats:
    """A row for each field, with the amounts of that field's features and 0 for the others."""
    return np.where(fields == np.arange(len(Field))[:, None], amounts, 0)
