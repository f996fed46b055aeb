"""Two guards on the fitted odds, for what the past cannot teach: new mail, and new habits."""

import math

import numpy as np

from mailsorter.learning.filing.evidence import Past, overlaps
from mailsorter.learning.filing.fields import Field
from mailsorter.learning.filing.mix import leader
from mailsorter.learning.index import Flags, Floats, Held, Ints

# Sender, subject and text. All of an owner's mail is alike in its recipients and other headers.
CONTENT = np.array([0.3, 0, 0.2, 0, 0.5])
FAMILIAR = 0.2  # real mail is seldom further than this from all of its folder
SAME_KIND = 0.35
NEARLY_AS_CLOSE = 0.4  # as the closest lesson
HABIT = 3  # drags
# The least odds of a folder against any other: after a drag there, and once that is a habit.
AFTER_A_DRAG, AFTER_A_HABIT = 0.9, 20.0


def cosines(fields: Ints, held: Held, past: Past) -> Floats:
    """How like the message each lesson is, from 0 to 1: as a whole, or in its text alone."""
    by_field = overlaps(fields, np.ones(len(fields)), held, past)
    return np.where(past.known, np.maximum(by_field @ CONTENT, by_field[:, Field.TEXT]), 0)


def doubt_strangers(scores: Floats, likeness: Floats, labels: Ints) -> None:
    """Cut the lead of a folder that holds nothing like the message, only a stray word of it."""
    best, lead = leader(scores)
    familiarity = min(likeness[labels == best].max() / FAMILIAR, 1) ** 4
    scores[best] -= lead * (1 - familiarity)


def heed_drags(scores: Floats, likeness: Floats, labels: Ints, dragged: Flags) -> None:
    """Where the newest mail of this kind was dragged outranks any number of older lessons.

    The lessons come newest first. Mail that has always been spread over several folders is no
    new habit, so there a drag can stop it from being filed elsewhere, but no more.
    """
    kin = likeness >= max(SAME_KIND, NEARLY_AS_CLOSE * likeness.max())
    if not kin.any():
        return
    folder = labels[kin][0]
    there = labels[kin] == folder
    in_a_row = np.logical_and.accumulate(there)
    if drags := np.count_nonzero(dragged[kin] & in_a_row):
        is_new_habit = drags >= HABIT and not there.all() and not there[~in_a_row].any()
        least = AFTER_A_HABIT if is_new_habit else AFTER_A_DRAG
        scores[folder] = max(scores[folder], np.delete(scores, folder).max() + math.log(least))
