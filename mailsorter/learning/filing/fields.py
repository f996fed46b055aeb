"""What filing reads of a message: a bounded sample of its features, grouped into fields."""

from enum import IntEnum
from functools import cache, lru_cache

import numpy as np

from mailsorter.learning.features import HASH_BITS, Family, Features, extract_many, family_of
from mailsorter.learning.index import Floats, Ints, sums
from mailsorter.mail.folders import INBOX


class Field(IntEnum):
    SENDER = 0
    RECIPIENTS = 1
    SUBJECT = 2
    OTHER = 3
    TEXT = 4


# Each family's field, and how many of its features are kept. Twice the stems only tied, as
# did whole words. 4-grams and pairs of words were less accurate.
KEPT = {
    Family.SENDER: (Field.SENDER, 32),
    Family.RECIPIENTS: (Field.RECIPIENTS, 48),
    Family.SUBJECT: (Field.SUBJECT, 24),
    Family.HEADERS: (Field.OTHER, 32),
    Family.MARKUP: (Field.OTHER, 16),
    Family.STEMS: (Field.TEXT, 200),
}
# What it is worth to find a folder's name in each family.
NAMED_IN = {Family.SENDER: 1.0, Family.SUBJECT: 1.0, Family.STEMS: 0.5}
RARE = 4  # the rarity of a word that one lesson in 55 holds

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


def is_machine_mail(features: Features) -> bool:
    """Whether it has a `List-` or a `Precedence` header."""
    return bool((features[:, None] == _machine_marks()).any())


@cache
def _machine_marks() -> Features:
    [features] = extract_many([b"List-Unsubscribe: x\nPrecedence:\n\n"])
    marks: Features = features[family_of(features) == Family.HEADERS]
    return marks


def naming(sampled: Features, rarity: Floats, folders: tuple[str, ...]) -> Floats:
    """How much of each folder's name the message holds: mail about Japan may belong in Japan.

    A word of the name counts for more the rarer it is.
    """
    words, worths, owners = _names(folders)
    places = sampled.searchsorted(words)
    found = worths * (np.append(sampled, np.uint32(0))[places] == words)
    return sums(owners, found * np.append(rarity, 0)[places] / RARE, len(folders))


@lru_cache(maxsize=1024)
def _names(folders: tuple[str, ...]) -> tuple[Features, Floats, Ints]:
    """The features of the folders' names, what each is worth, and which folder it is of."""
    last_parts = ("" if one == INBOX else one.rpartition("/")[2] for one in folders)
    names = (" ".join(part.replace("_", " ").split()) for part in last_parts)
    mails = [f"From: {name}\nSubject: {name}\n\n.".encode(errors="replace") for name in names]
    blank, *found = extract_many([b"\n.", *mails])
    words, worths, owners = [], [], []
    for owner, features in enumerate(found):
        for family, worth in NAMED_IN.items():
            own = np.setdiff1d(features[family_of(features) == family], blank, True).tolist()
            words += own
            worths += [worth / len(own) for _ in own]
            owners += [owner] * len(own)
    return np.array(words, np.uint32), np.array(worths), np.array(owners, np.intp)
