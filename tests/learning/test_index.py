"""The inverted index and the search for similar lessons, against a plain scan."""

import math
import random

import numpy as np
import pytest

from mailsorter.learning import index
from mailsorter.learning.index import Index
from mailsorter.learning.lesson import Lesson, Source
from mailsorter.learning.neighbours import most_similar
from mailsorter.mail.mailbox import INBOX

FEATURES = [0, 2**32 - 1, *range(100, 130)]


def features(*values):
    return np.array(sorted(values), np.uint32)


def documents(count, seed=0):
    chance = random.Random(seed)
    return [features(*chance.sample(FEATURES, chance.randrange(12))) for _ in range(count)]


def test_it_finds_what_a_scan_finds_however_it_was_filled(monkeypatch):
    monkeypatch.setattr(index, "MERGE_AT", 40)
    held = documents(60)
    filled = Index(held[:20])
    for document in held[20:50]:
        filled.add(document)
    filled.keep(np.arange(50) % 3 > 0)
    filled = Index.unpacked(filled.packed())
    for document in held[50:]:
        filled.add(document)
    held = [one for number, one in enumerate(held) if number % 3 or number >= 50]
    for query in documents(20, seed=1):
        table = [[one in document for document in held] for one in query]
        found = filled.holders(query)
        pairs = np.transpose([found.spread(np.arange(len(query))), found.documents])
        assert sorted(pairs.tolist()) == np.argwhere(table).tolist()
    assert [list(one) for one in filled.documents(np.array([7, 2]))] == [
        list(held[7]),
        list(held[2]),
    ]


@pytest.mark.parametrize("size", [0, 1 << 16, (1 << 16) + 1])
def test_packing_keeps_the_numbers_of_any_amount_of_documents(size):
    unpacked = Index.unpacked(Index([features(7)] * size).packed())
    unpacked.add(features(7, 8))
    assert unpacked.holders(features(6, 7)).documents.tolist() == list(range(size + 1))


def test_cosines_weigh_features_by_rarity():
    held, query = documents(30), features(0, 101, 102, 999)

    def length(values):
        return math.hypot(*(math.log(32 / (1 + sum(v in one for one in held))) for v in values))

    expected = [length({*one} & {*query}) ** 2 / (length(one) * length(query) or 1) for one in held]
    assert Index(held).cosines(query) == pytest.approx(expected)


def test_the_most_similar_lessons_come_first_and_strangers_not_at_all():
    held = {
        b"common": (1, 7),
        b"stranger": (8,),
        b"rare": (2, 9),
        b"same": (1, 2),
        b"far": (1, 5, 6),
    }
    lessons = [Lesson(key, False, INBOX, Source.DRAG, 0, features(*v)) for key, v in held.items()]
    found = most_similar(features(1, 2), lessons, 9)
    assert [lesson.key for lesson, _ in found] == [b"same", b"rare", b"common", b"far"]
    assert found[0][1] == pytest.approx(1)
    assert most_similar(features(1, 2), lessons, 2) == found[:2]
    assert most_similar(features(1), [], 3) == most_similar(features(), lessons, 3) == []
