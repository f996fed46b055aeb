"""From a message to its features: hashes, each marked with the family that it belongs to."""

import re
from collections.abc import Sequence
from enum import IntEnum
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.message import READ_LIMIT, read

__all__ = ["READ_LIMIT", "Family", "Features", "extract", "extract_many", "family_of"]

Features = NDArray[np.uint32]  # sorted and distinct

HASH_BITS = 26


class Family(IntEnum):
    SENDER = 1
    RECIPIENTS = 2
    SUBJECT = 3
    HEADERS = 4
    WORDS = 5
    GRAMS = 6
    MARKUP = 7


FIELDS = {
    Family.SENDER: ["from", "reply-to", "sender"],
    Family.RECIPIENTS: ["to", "cc"],
    Family.SUBJECT: ["subject"],
    Family.HEADERS: ["list-id", "x-mailer", "user-agent", "content-type", "received"],
}
WORD = re.compile(r"[\w$@.'-]*\w")


def family_of(features: Features) -> NDArray[np.uint32]:
    """The `Family` id of each feature."""
    return features >> np.uint32(HASH_BITS)


def extract(raw: bytes) -> Features:
    return extract_many([raw])[0]


def extract_many(raws: Sequence[bytes]) -> list[Features]:
    return [_extract(raw) for raw in raws]


def _extract(raw: bytes) -> Features:
    message = read(raw)
    found = [
        _words(family, name, message.headers.get(name, "")[:1000])
        for family, names in FIELDS.items()
        for name in names
    ]
    text = message.headers.get("subject", "") + " " + message.text[:3000]
    data = text.encode()
    grams = np.ndarray(max(len(data) - 3, 0), "<u4", data, strides=1)
    found += [_words(Family.WORDS, "", text), _words(Family.MARKUP, "", message.links[:1000])]
    return np.unique(np.concatenate([*found, _mark(Family.GRAMS, grams)]))


def _words(family: Family, name: str, text: str) -> Features:
    hashes = [crc32(f"{name}:{word}".encode()) for word in WORD.findall(text.lower())]
    return _mark(family, np.array(hashes, np.uint32))


def _mark(family: Family, hashes: Features) -> Features:
    mixed = (hashes * np.uint32(0x9E3779B1)) >> np.uint32(32 - HASH_BITS)
    return mixed | np.uint32(family << HASH_BITS)
