"""What filing reads of a message: a bounded sample of its features, grouped into fields."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

import numpy as np

from mailsorter.learning.features import HASH_BITS, Family, Features, extract, family_of
from mailsorter.learning.index import Floats, Ints, sums
from mailsorter.mail.mailbox import INBOX


class Field(IntEnum):
    SENDER = 0
    RECIPIENTS = 1
    SUBJECT = 2
    OTHER = 3
    TEXT = 4


# Each family's field, and how many of its features are kept. Twice the words only tied, and
# 4-grams, stems and pairs of words were all less accurate.
KEPT = {
    Family.SENDER: (Field.SENDER, 32),
    Family.RECIPIENTS: (Field.RECIPIENTS, 48),
    Family.SUBJECT: (Field.SUBJECT, 24),
    Family.HEADERS: (Field.OTHER, 32),
    Family.MARKUP: (Field.OTHER, 16),
    Family.WORDS: (Field.TEXT, 200),
}
# What it is worth to find a folder's name in each family.
NAMED_IN = {Family.SENDER: 1.0, Family.SUBJECT: 1.0, Family.WORDS: 0.5}

_FAMILIES = np.array(sorted(KEPT), np.uint32)
_BOUNDS = np.stack([_FAMILIES, _FAMILIES + 1], axis=1) << HASH_BITS
_LIMITS = [KEPT[family][1] for family in sorted(KEPT)]
_FIELDS = np.array([KEPT[family][0] for family in sorted(KEPT)])


def sample(features: Features) -> tuple[Features, Ints]:
    """The features that count, and how many are in each field.

    They are the lowest hashes of each family, so that alike messages keep alike samples.
    """
    spans = zip(features.searchsorted(_BOUNDS).tolist(), _LIMITS, strict=True)
    runs = [features[start : min(end, start + limit)] for (start, end), limit in spans]
    sizes = np.bincount(_FIELDS, list(map(len, runs)), len(Field))
    return np.concatenate(runs), sizes.astype(np.intp)


def field_numbers(sampled: Features) -> Ints:
    return _FIELDS[_FAMILIES.searchsorted(family_of(sampled))]


def naming(sampled: Features, folders: Sequence[str]) -> Floats:
    """How much of each folder's name the message holds: mail about Japan may belong in Japan."""
    names = [_name(folder) for folder in folders]
    found = np.isin(np.concatenate([words for words, _ in names]), sampled)
    worths = np.concatenate([worths for _, worths in names])
    owners = np.arange(len(names)).repeat([len(words) for words, _ in names])
    return sums(owners, worths * found, len(names))


@lru_cache(maxsize=4096)
def _name(folder: str) -> tuple[Features, Floats]:
    name = "" if folder == INBOX else " ".join(folder.rpartition("/")[2].replace("_", " ").split())
    features = extract(f"From: {name}\nSubject: {name}\n\n".encode(errors="replace"))
    families = family_of(features).tolist()
    return features, np.array([NAMED_IN.get(one, 0) / families.count(one) for one in families])
