"""Being new is no evidence of spam: Junk needs a likeness to spam that was learned.

An owner's good mail is narrow and spam is wide, so naive Bayes finds whatever is new a little
spammy, word after word. Its odds are therefore cut by how far a message falls short of the likeness
that it needs. The constants were fitted together, on the tests that docs/model.md names.
"""

import math

import numpy as np

from mailsorter.learning.examples import Parts, SpamExamples, parts_of
from mailsorter.learning.features import Features, has_text
from mailsorter.learning.odds import Hold, HoldReason
from mailsorter.learning.spam import Counts, SpamModel, log_ratios_of

# The likeness that is needed. Wanted mail from a new sender seldom reaches 0.3.
LEAST_NEEDED = 0.015
FOR_HEADING = 0.32  # more for a long heading, since any two of those have something in common
HALF_HEADING = 15  # features; a heading of this size needs half of that
FOR_SHORT_TEXT = 0.08  # more for a short text, in which one stock phrase goes a long way
HALF_TEXT = 25  # words; a text of this size needs half of that
FOR_MANY_SPAMS = 0.018  # times the log of their number: among more, one is nearer by chance
FEW_SPAMS = 200
FOR_LANGUAGE = 0.11  # times how far its words lean to spam, since a language has stock phrases
COMMON_COUNT = 500  # added to both totals, so that a few words cannot make a text lean

# A language that only spam has used makes every word speak for spam, and its writers share their
# programs too. Together that is one piece of evidence, so in such a text a shared program counts
# for little. It is known by the share of its words that have been seen in spam and nowhere else.
FOREIGN = 0.15
FOREIGN_SOFTWARE = 0.3  # what is left of the worth of a shared program

# A word is telltale if several spams in turn have raised its log ratio this far. A language's
# common words stay lower, because mail in it soon stops being a surprise.
TELLTALE = 1.0
TELLTALE_WORTH = 1.2  # in likeness, if every word were telltale
FEW_WORDS = 5

# Spam also comes by the owner's lists. Until their good mail is known, it seems like that spam.
FEW_GOOD = 30  # lessons
OUTNUMBERED = 10  # to one
UNREAD_WORTH = 0.2  # Unread mail is learned only if it seems good already, so it teaches little.

STEEPNESS = 50  # the log odds that are taken off for each unit of likeness that is lacking
LOWEST = -0.1  # Being new is no evidence of good mail either, so the cut stops near even odds.


def hold_on(
    features: Features, score: float, spam: SpamModel, examples: SpamExamples
) -> Hold | None:
    """What, if anything, holds back a message with this score."""
    if score <= 0:
        return None
    parts = parts_of(features)
    counts = spam.counts_of(parts.words)
    only_in_spam = np.count_nonzero((counts[:, 0] == 0) & (counts[:, 1] > 0))
    is_foreign = only_in_spam > FOREIGN * (len(counts) + FEW_WORDS)
    telltales = int(np.count_nonzero(log_ratios_of(counts) > TELLTALE))
    lacking = _needed(parts, counts, spam.taught[True])
    lacking -= TELLTALE_WORTH * telltales / (len(counts) + FEW_WORDS)
    if lacking > 0:
        # A phrase of good mail counts for nothing, an unknown one for half, and spam's for more.
        weights = (0.5 + log_ratios_of(spam.counts_of(parts.phrases))).clip(0, 2)
        software = FOREIGN_SOFTWARE if is_foreign else 1
        lacking -= examples.likeness(parts, weights, lacking, software)
    cut = max(score - STEEPNESS * max(lacking, 0), LOWEST)
    if not has_text(features):
        return Hold(HoldReason.NO_TEXT, cut)
    if _has_too_little_good(spam):
        return Hold(HoldReason.FEW_GOOD, cut)
    if lacking > 0:
        return Hold(HoldReason.LANGUAGE if is_foreign else HoldReason.UNLIKE_SPAM, cut)
    return None


def _has_too_little_good(spam: SpamModel) -> bool:
    good = spam.taught[False] - (1 - UNREAD_WORTH) * spam.unread
    return good < FEW_GOOD and spam.taught[True] > OUTNUMBERED * good


def _needed(parts: Parts, counts: Counts, spams: int) -> float:
    # The commonest words make up most of both totals, which differ only if they are one-sided.
    good_total, spam_total = (counts.sum(axis=0) + COMMON_COUNT).tolist()
    heading = len(parts.heading)
    return (
        LEAST_NEEDED
        + FOR_HEADING * heading / (heading + HALF_HEADING)
        + FOR_MANY_SPAMS * math.log(max(spams / FEW_SPAMS, 1))
        + FOR_SHORT_TEXT * HALF_TEXT / (len(parts.words) + HALF_TEXT)
        + FOR_LANGUAGE * max(math.log(spam_total / good_total), 0)
    )
