"""Being new is no evidence of spam: Junk needs a likeness to spam that was learned.

An owner's good mail is narrow and spam is wide, so naive Bayes finds whatever is new a little
spammy, word after word. Its odds are therefore cut by how far a message falls short of the likeness
that it needs. The constants were fitted together, on the tests that docs/model.md names.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from mailsorter.learning.features import HASH_BITS, Family, Features, family_of, has_text
from mailsorter.learning.index import Floats, Index, Ints
from mailsorter.learning.odds import Hold, HoldReason
from mailsorter.learning.spam import SMALL_FAMILY, Counts, Singles, SpamModel, log_ratios_of

# The pairs with the lowest hashes, so that like texts give like samples. 64 were less accurate.
PHRASES = 128
GLANCE = 8  # A first look reads only this many of the newest spams that hold each feature.

_FAMILY_STARTS = np.arange(max(Family) + 2, dtype=np.uint32) << HASH_BITS
# What it is worth to share a feature of each family. A real code or receipt has much the same
# subject and sender as a forged one, and all sorts of people use one program.
_HEADING: dict[int, float] = {
    Family.SUBJECT: 0.6,
    Family.SENDER: 0.6,
    Family.MARKUP: 1.15,
    Family.HEADERS: 0.875,
    Family.MAKING: 0.875,
}
_WORTHS = np.array([_HEADING.get(family, 0) for family in range(max(Family) + 1)])


class Parts(NamedTuple):
    heading: Features
    software_size: int  # The heading ends with this many features that tell what program sent it.
    phrases: Features
    words: Features


def parts_of(features: Features) -> Parts:
    starts = features.searchsorted(_FAMILY_STARTS).tolist()

    def of(family: int) -> Features:
        return features[starts[family] : starts[family + 1]]

    heading = list(map(of, _HEADING))
    software_size = len(of(Family.HEADERS)) + len(of(Family.MAKING))
    phrases = of(Family.PAIRS)[:PHRASES]
    return Parts(np.concatenate(heading), software_size, phrases, of(Family.WORDS))


def _documents(spam: Features) -> tuple[Features, Features]:
    parts = parts_of(spam)
    return parts.heading, parts.phrases.copy()  # A view would keep the whole lesson in memory.


class SpamExamples:
    """Spam number n is two documents of an index: 2n is its heading, and 2n + 1 its phrases."""

    def __init__(self, spams: Iterable[Features] = ()) -> None:
        self._index = Index()
        self._set_sizes(np.empty(0, np.intp))
        self.add(spams)

    def packed(self) -> dict[str, bytes]:
        self._drop_forgotten()
        return {"spams": self._index.packed(), "spam sizes": self._sizes.astype("<i4").tobytes()}

    def unpack(self, parts: Mapping[str, bytes]) -> None:
        self._index = Index.unpacked(parts["spams"])
        self._set_sizes(np.frombuffer(parts["spam sizes"], "<i4").astype(np.intp))

    def __len__(self) -> int:
        return int(np.count_nonzero(self._sizes >= 0)) // 2

    def add(self, spams: Iterable[Features]) -> None:
        documents = [document for spam in spams for document in _documents(spam)]
        self._index.add(*documents)
        self._set_sizes(np.append(self._sizes, np.fromiter(map(len, documents), np.intp)))

    def remove(self, spam: Features) -> None:
        """Take back one spam. Spams with the same features are alike, so any of them will do."""
        heading, phrases = _documents(spam)
        features, sizes = np.concatenate([heading, phrases]), [len(heading), len(phrases)]
        shared = self._index.overlaps(features, np.ones(len(features)))
        same = (shared.reshape(-1, 2) == sizes) & (self._sizes.reshape(-1, 2) == sizes)
        forgotten = np.flatnonzero(same.all(axis=1))[:1]
        self._sizes.reshape(-1, 2)[forgotten] = -1
        self._set_sizes(self._sizes)
        if 4 * len(self) < len(self._sizes):
            self._drop_forgotten()

    def likeness(
        self, parts: Parts, phrase_weights: Singles, enough: float, software: float = 1
    ) -> float:
        """To the nearest spam. The search stops at `enough`, which it soon finds for most spam."""
        for newest in (GLANCE, None):
            best = float(self.likenesses(parts, phrase_weights, newest, software).max(initial=0))
            if best >= enough:
                break
        return best

    def likenesses(
        self, parts: Parts, phrase_weights: Singles, newest: int | None, software: float = 1
    ) -> Floats:
        """To each example: the cosine of the headings, plus that of the phrases."""
        features = np.concatenate([parts.heading, parts.phrases])
        weights = np.empty(len(features))
        size = len(parts.heading)
        weights[:size] = _WORTHS[family_of(parts.heading)] * (size + SMALL_FAMILY) ** -0.5
        weights[size - parts.software_size : size] *= software
        weights[len(parts.heading) :] = phrase_weights * (len(parts.phrases) + SMALL_FAMILY) ** -0.5
        cosines = self._index.overlaps(features, weights, newest) * self._scales
        return cosines[::2] + cosines[1::2]

    def _set_sizes(self, sizes: Ints) -> None:
        """A size of -1 marks a document that is forgotten, but is still in the index."""
        self._sizes = sizes
        self._scales = (sizes >= 0) / np.sqrt(sizes + SMALL_FAMILY)

    def _drop_forgotten(self) -> None:
        if not (kept := self._sizes >= 0).all():
            self._index.keep(kept)
            self._set_sizes(self._sizes[kept])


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
