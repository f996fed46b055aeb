"""Two guards on the fitted odds, for what the past cannot teach: new mail, and new habits."""

import math
from typing import NamedTuple

import numpy as np

from mailsorter.learning.filing.comparison import Comparison
from mailsorter.learning.filing.mix import leader
from mailsorter.learning.index import Floats

FAMILIAR = 0.2  # real mail is seldom further than this from all of its folder
SAME_KIND = 0.35
NEARLY_AS_CLOSE = 0.4  # as the closest lesson
HABIT = 3  # drags
# The least odds of a folder against any other: after a drag there, and once that is a habit.
AFTER_A_DRAG, AFTER_A_HABIT = 0.9, 20.0


class Drags(NamedTuple):
    """Where the newest mail of a kind was dragged, with none of it put elsewhere in between."""

    folder: int
    times: int
    is_new_habit: bool


def doubt(scores: Floats, nearest: Floats) -> Floats:
    """What the best folder loses if it holds nothing like the message, only a stray word of it."""
    best, lead = leader(scores)
    change = np.zeros(len(scores))
    change[best] = -lead * (1 - min(nearest[best] / FAMILIAR, 1) ** 4)
    return change


def latest_drags(message: Comparison, *, by_machine: bool) -> Drags | None:
    likeness, past = message.likeness, message.past
    alike = likeness >= SAME_KIND
    if by_machine:  # Two issues of a newsletter share little.
        alike |= message.same_sender
    kin = past.newest_first(alike & (likeness >= NEARLY_AS_CLOSE * likeness.max()))
    if not len(kin):
        return None
    folder = int(past.labels[kin[0]])
    there = past.labels[kin] == folder
    in_a_row = np.logical_and.accumulate(there)
    times = int(np.count_nonzero(past.dragged[kin] & in_a_row))
    if there.all():  # People go on to other matters, so this alone is too often wrong for them.
        is_new = by_machine or len(kin) == np.count_nonzero(past.known & (past.labels == folder))
    else:
        is_new = not there[~in_a_row].any()
    return Drags(folder, times, bool(times >= HABIT and is_new)) if times else None


def boost(scores: Floats, drags: Drags | None) -> Floats:
    """What a folder gains so that the latest drags outrank any number of older lessons.

    Mail that has always been spread over several folders is no new habit, so there a drag can
    stop it from being filed elsewhere, but no more.
    """
    change = np.zeros(len(scores))
    if drags:
        lead = scores[drags.folder] - np.delete(scores, drags.folder).max()
        least = math.log(AFTER_A_HABIT if drags.is_new_habit else AFTER_A_DRAG)
        change[drags.folder] = max(least - lead, 0)
    return change
