"""Words, pairs of words and runs of characters, hashed for many texts at once.

The texts are laid end to end in one array, so that Python does no work for each word. Stored
lessons hold these hashes: after any change to them, every `Family` needs a new id.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]
Places = NDArray[np.intp]

STEM_LENGTH = 5  # stands in for a stemmer in any language; 4 was less accurate
GRAM_LENGTH = 5  # 3, 4 and 6 were less accurate

_GOLDEN = 0x9E3779B1
# Ranges of code points: signs, and scripts that put no spaces between words.
_PUNCTUATION = [(0x0, 0x2F), (0x3A, 0x40), (0x5B, 0x60), (0x7B, 0xBF), (0x2000, 0x2BFF)]
_PUNCTUATION += [(0x3000, 0x303F), (0xFE00, 0xFE6F), (0xFF00, 0xFF0F), (0xFF1A, 0xFF20)]
_PUNCTUATION += [(0xFFFF, 0xFFFF)]  # which also stands for every higher code point
_UNSPACED = [(0x3040, 0x9FFF), (0xF900, 0xFAFF), (0xFFFD, 0xFFFD)]


@dataclass(frozen=True, slots=True)
class Tokens:
    """Text number i has `hashes[firsts[i] : lasts[i]]`. Any hashes in between mean nothing."""

    hashes: Hashes
    places: Places  # where each token starts in `laid_out(texts)`
    firsts: Places
    lasts: Places

    def doubled(self) -> Tokens:
        """Each token under two hashes, so that it counts twice."""
        hashes = self.hashes.repeat(2)
        hashes[1::2] += _GOLDEN
        return Tokens(hashes, self.places.repeat(2), 2 * self.firsts, 2 * self.lasts)


@dataclass(frozen=True, slots=True)
class Words(Tokens):
    ends: Places
    sums: Hashes  # running totals: the hash of a word, or of its start, is a difference of two

    def stems(self) -> Tokens:
        ends = np.minimum(self.ends, self.places + STEM_LENGTH)
        hashes = self.sums.take(ends - 1) - self.sums.take(self.places - 1)
        return Tokens(hashes, self.places, self.firsts, self.lasts)

    def pairs(self) -> Tokens:
        hashes = scrambled(self.hashes[:-1]) + self.hashes[1:]
        return Tokens(hashes, self.places, self.firsts, np.maximum(self.lasts - 1, self.firsts))

    def with_pairs(self) -> Tokens:
        """Each word, followed by its pair with the next."""
        hashes = self.hashes.repeat(2)
        hashes[1:-1:2] = self.pairs().hashes
        lasts = np.maximum(2 * self.lasts - 1, 2 * self.firsts)
        return Tokens(hashes, self.places.repeat(2), 2 * self.firsts, lasts)


def laid_out(texts: Sequence[str]) -> str:
    return " ".join(["", *texts, " " * GRAM_LENGTH])


def words(texts: Sequence[str], joiners: str = "", loners: str = "") -> Words:
    """Runs of letters, digits and `joiners`, in any case.

    Each of `loners` is a word by itself, as is each Chinese or Japanese character.
    """
    codes, bounds = _code_points(texts)
    letters = _alphabet(joiners, loners).take(codes, mode="clip")
    before, after = letters[:-1], letters[1:]
    in_word, joins = letters != 0, letters.astype(np.uint8) & 1
    joined = (joins[:-1] & joins[1:]).view(np.bool_)
    places = np.flatnonzero(in_word[1:] & ~joined) + 1
    ends = np.flatnonzero(in_word[:-1] & ~joined) + 1
    # Each letter is hashed with the one before it, so that anagrams differ.
    after *= (before >> 7) * joined | 1
    sums = letters.cumsum(dtype=np.uint32)
    hashes = sums.take(ends - 1) - sums.take(places - 1)
    edges = places.searchsorted(bounds)
    return Words(hashes, places, edges[:-1], edges[1:], ends, sums)


def grams(texts: Sequence[str]) -> Tokens:
    """Every run of a few characters. They need no word breaks, and keep SHOUTING and "!!!"."""
    codes, bounds = _code_points(texts)
    count = len(codes) - GRAM_LENGTH
    hashes = np.zeros(count, np.uint32)
    for offset in range(GRAM_LENGTH):
        hashes += codes[offset : offset + count]
        hashes *= _GOLDEN
    firsts = bounds[:-1]  # The space on either side of a text is part of it.
    lasts = np.maximum(bounds[1:] + 2 - GRAM_LENGTH, firsts)
    return Tokens(hashes, np.arange(1, count + 1), firsts, lasts)


def scrambled(hashes: Hashes) -> Hashes:
    """One to one, with every bit of the result hanging on all the bits given."""
    mixed = hashes * _GOLDEN
    mixed ^= mixed >> 15
    mixed *= 0x85EBCA6B
    mixed ^= mixed >> 16
    return mixed


def _code_points(texts: Sequence[str]) -> tuple[Hashes, Places]:
    """The texts end to end, and the place of the space before each and after the last."""
    codes = np.frombuffer(laid_out(texts).encode("utf-32-le", "replace"), "<u4")
    return codes, np.cumsum([0, *map(len, texts)]) + np.arange(len(texts) + 1)


@cache
def _alphabet(joiners: str, loners: str) -> Hashes:
    """A hash for each character: 0 if it parts words, and odd if it joins its neighbours."""
    codes = np.arange(0x10000, dtype=np.uint32)
    cased = [chr(code).lower()[0] for code in range(0x530)]  # Latin, Greek and Cyrillic
    codes[: len(cased)] = list(map(ord, cased))
    letters: Hashes = scrambled(codes)
    letters |= 1
    for first, last in _PUNCTUATION:
        letters[first : last + 1] = 0
    for first, last in _UNSPACED:
        letters[first : last + 1] -= 1
    for sign in joiners + loners:
        letters[ord(sign)] = ord(sign) * _GOLDEN % 2**31 * 2 + (sign in joiners)
    return letters
