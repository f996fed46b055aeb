"""The learned spams, one by one, so that a message can be compared with the nearest of them.

Each is kept as two sets of features. Its heading is its subject, sender, headers, links and making.
Its phrases are a sample of its pairs of words. The route and the recipients are left out, because
all of an owner's mail shares much of them.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from mailsorter.learning.features import HASH_BITS, Family, Features, family_of
from mailsorter.learning.index import Floats, Index, Ints
from mailsorter.learning.shares import SMALL_FAMILY, Singles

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
