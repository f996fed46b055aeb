"""What speaks for each folder: a few scores from the lessons that share a message's features."""

from typing import NamedTuple

import numpy as np

from mailsorter.learning.filing.comparison import Comparison
from mailsorter.learning.filing.fields import Field, naming
from mailsorter.learning.index import Floats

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
