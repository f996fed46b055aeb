"""Being new is no evidence of spam: Junk needs a likeness to spam that was learned.

An owner's good mail is narrow and spam is wide, so naive Bayes finds whatever is new a little
spammy, word after word. Its odds are therefore cut by how far a message falls short of the likeness
that it needs. The constants were fitted together, on the tests that docs/model.md names.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mailsorter.learning.features import Family, Features, by_family, family_of
from mailsorter.learning.index import Flags, Floats, Index, Ints, Search, Singles, sums
from mailsorter.learning.odds import Hold, HoldReason
from mailsorter.learning.spam import SMALL_FAMILY, SpamModel, log_ratios_of

# What it is worth to share a feature of each family of the heading. A real code or receipt has much
# the same subject and sender as a forged one, and all sorts of people use one program. The route
# and the recipients are left out, because all of an owner's mail shares much of them.
HEADING: dict[int, float] = {
    Family.SENDER: 0.6,
    Family.SUBJECT: 0.6,
    Family.HEADERS: 0.875,
    Family.MARKUP: 1.15,
    Family.MAKING: 0.875,
}
# The pairs with the lowest hashes, so that like texts give like samples. 64 were less accurate.
PHRASES = 128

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

# Many honest services send their notices with the same few programs. If one junked notice were
# enough, a third of other services' would follow it. With this many, one in forty does.
SEVERAL_SPAMS = 4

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

_WORTHS = np.array([HEADING.get(family, 1) for family in range(max(Family) + 1)])


class Outline(NamedTuple):
    """What is compared of a message: its heading, and then a sample of its pairs of words."""

    features: Features
    sizes: tuple[int, int]  # of those two parts


def outline_of(features: Features) -> Outline:
    families = by_family(features)
    phrases = families[Family.PAIRS][:PHRASES]
    outline = np.concatenate([*(families[one] for one in HEADING), phrases])
    return Outline(outline, (len(outline) - len(phrases), len(phrases)))


class Likenesses(NamedTuple):
    """Each has a row for each message, and a column for each example."""

    whole: Singles
    content: Singles  # without what only shows that the same program sent both

    def of_notices(self) -> Singles:
        """To the nearest spam, or with its program counted, to the last of several."""
        padded = np.pad(self.whole, [(0, 0), (SEVERAL_SPAMS, 0)])
        several = np.partition(padded, -SEVERAL_SPAMS)[:, -SEVERAL_SPAMS]
        best: Singles = np.maximum(self.content.max(axis=1, initial=0), several)
        return best


class SpamExamples:
    """The learned spams, one by one, so that a message can be compared with the nearest of them."""

    def __init__(self, spams: Iterable[Features] = ()) -> None:
        self._index = Index()
        # Those of each outline, or -1 for a spam that is forgotten but is still in the index.
        self._sizes = np.empty((0, 2), np.int32)
        self.add(spams)

    def packed(self) -> dict[str, bytes]:
        self._drop_forgotten()
        return {"spams": self._index.packed(), "spam sizes": self._sizes.astype("<i4").tobytes()}

    def unpack(self, parts: Mapping[str, bytes]) -> None:
        self._index = Index.unpacked(parts["spams"])
        self._sizes = np.frombuffer(bytearray(parts["spam sizes"]), "<i4").reshape(-1, 2)

    def __len__(self) -> int:
        return int(np.count_nonzero(self._sizes[:, 0] >= 0))

    def add(self, spams: Iterable[Features]) -> None:
        if outlines := list(map(outline_of, spams)):
            self._index.add(*(one.features for one in outlines))
            self._sizes = np.concatenate([self._sizes, [one.sizes for one in outlines]])

    def remove(self, spam: Features) -> None:
        """Take back one spam. Spams with the same outline are alike, so any of them will do."""
        features, sizes = outline_of(spam)
        shared = np.bincount(self._index.holders(features).documents, minlength=self._index.size)
        same = (shared == len(features)) & (self._sizes == sizes).all(axis=1)
        self._sizes[np.flatnonzero(same)[:1]] = -1
        if 2 * len(self) < len(self._sizes):
            self._drop_forgotten()

    def likenesses(self, outlines: Sequence[Outline], weights: Floats | float = 1) -> Likenesses:
        """Of each message to each example: the cosine of the headings, plus that of the phrases.

        `weights` runs through the features of all the outlines.
        """
        search = Search(self._index, [one.features for one in outlines])
        families = family_of(search.features)
        is_phrase = (families == Family.PAIRS).astype(np.intp)
        sizes = np.array([one.sizes for one in outlines])[search.messages, is_phrase]
        scaled = weights * _WORTHS[families] / np.sqrt(sizes + SMALL_FAMILY)
        scales = (self._sizes >= 0) / np.sqrt(self._sizes + SMALL_FAMILY, dtype=np.float32)
        heading, phrases, software = search.by_document(
            scaled, is_phrase + 2 * _is_software(families), 3
        )
        for_heading, for_phrases = np.ascontiguousarray(scales.T)
        content = heading * for_heading + phrases * for_phrases
        return Likenesses(content + software * for_heading, content)

    def _drop_forgotten(self) -> None:
        if not (kept := self._sizes[:, 0] >= 0).all():
            self._index.keep(kept)
            self._sizes = self._sizes[kept]


def holds_on(
    messages: Sequence[Features], scores: Sequence[float], spam: SpamModel, examples: SpamExamples
) -> list[tuple[Hold | None, Hold | None]]:
    """What holds back each of some messages that score as spam, and what does if it is a notice."""
    outlines = list(map(outline_of, messages))
    words = _Words.of(messages, spam)
    lacking = _needed(outlines, words, spam.taught[True])
    notices_lacking = lacking.copy()
    if len(short := np.flatnonzero(lacking > 0)):
        compared = [outlines[number] for number in short]
        weights = _weights(compared, words.are_foreign[short], spam)
        likenesses = examples.likenesses(compared, weights)
        lacking[short] -= likenesses.whole.max(axis=1, initial=0)
        notices_lacking[short] -= likenesses.of_notices()

    def hold(score: float, lacks: float, length: int, is_foreign: bool) -> Hold | None:
        cut = max(score - STEEPNESS * max(lacks, 0), LOWEST)
        if not length:  # An empty body has been read in full, so there the subject is the text.
            return Hold(HoldReason.NO_TEXT, cut)
        if _has_too_little_good(spam):
            return Hold(HoldReason.FEW_GOOD, cut)
        if lacks > 0:
            return Hold(HoldReason.LANGUAGE if is_foreign else HoldReason.UNLIKE_SPAM, cut)
        return None

    usual, of_notices = (
        map(hold, scores, lacks.tolist(), words.lengths, words.are_foreign, strict=True)
        for lacks in (lacking, notices_lacking)
    )
    return list(zip(usual, of_notices, strict=True))


class _Words(NamedTuple):
    """What the counts say of each message's words."""

    lengths: Ints
    leanings: Floats  # to spam, as a log ratio
    telltale_shares: Floats
    are_foreign: Flags

    @classmethod
    def of(cls, messages: Sequence[Features], spam: SpamModel) -> _Words:
        words = [by_family(features)[Family.WORDS] for features in messages]
        lengths = np.array(list(map(len, words)))
        counts = spam.counts_of(np.concatenate(words))
        in_good, in_spam = counts.T
        owners = np.arange(len(messages)).repeat(lengths)
        good_total, spam_total, telltales, only_in_spam = (
            sums(owners, amounts, len(messages))
            for amounts in (
                in_good,
                in_spam,
                log_ratios_of(counts) > TELLTALE,
                (in_good == 0) & (in_spam > 0),
            )
        )
        # The commonest words make up most of both totals, which differ only if they are one-sided.
        leanings = np.log((spam_total + COMMON_COUNT) / (good_total + COMMON_COUNT))
        padded = lengths + FEW_WORDS
        return cls(lengths, leanings, telltales / padded, only_in_spam > FOREIGN * padded)


def _needed(outlines: Sequence[Outline], words: _Words, spams: int) -> Floats:
    headings = np.array([one.sizes[0] for one in outlines])
    needed: Floats = (
        LEAST_NEEDED
        + FOR_HEADING * headings / (headings + HALF_HEADING)
        + FOR_MANY_SPAMS * math.log(max(spams / FEW_SPAMS, 1))
        + FOR_SHORT_TEXT * HALF_TEXT / (words.lengths + HALF_TEXT)
        + FOR_LANGUAGE * np.maximum(words.leanings, 0)
        - TELLTALE_WORTH * words.telltale_shares
    )
    return needed


def _weights(outlines: Sequence[Outline], are_foreign: Flags, spam: SpamModel) -> Floats:
    features = np.concatenate([one.features for one in outlines])
    families = family_of(features)
    is_foreign = are_foreign.repeat([len(one.features) for one in outlines])
    weights = np.where(_is_software(families) & is_foreign, FOREIGN_SOFTWARE, 1)
    # A phrase of good mail counts for nothing, an unknown one for half, and spam's for more.
    phrases = families == Family.PAIRS
    weights[phrases] = (0.5 + log_ratios_of(spam.counts_of(features[phrases]))).clip(0, 2)
    return weights


def _is_software(families: Features) -> Flags:
    found: Flags = (families == Family.HEADERS) | (families == Family.MAKING)
    return found


def _has_too_little_good(spam: SpamModel) -> bool:
    good = spam.taught[False] - (1 - UNREAD_WORTH) * spam.unread
    return good < FEW_GOOD and spam.taught[True] > OUTNUMBERED * good
