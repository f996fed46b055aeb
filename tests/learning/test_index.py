"""The inverted index and the search for similar lessons, against a plain scan."""

import random

import numpy as np
import pytest

from mailsorter.learning import index
from mailsorter.learning.index import Index, Search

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


@pytest.mark.parametrize("common", [0, 0.5, 99], ids=["all dense", "some", "none"])
@pytest.mark.parametrize("moments", [1, 20])
def test_a_search_adds_up_what_a_scan_does(monkeypatch, common, moments):
    monkeypatch.setattr(index, "COMMON", common)
    held, chance = documents(60), np.random.default_rng(0)
    search = Search(Index(held), documents(20, seed=1))
    table = np.array([[one in document for document in held] for one in search.features])

    weights, parts = chance.random(len(table)), (search.features % 2).astype(np.intp)
    expected = np.zeros((2, 20, 60))
    np.add.at(expected, (parts, search.messages), table * weights[:, None])
    assert search.by_document(weights, parts, 2) == pytest.approx(expected, abs=1e-5)

    weights, groups = chance.random((moments, 60), np.float32), chance.integers(3, size=60)
    expected = (table * weights[search.messages % moments]) @ np.eye(3)[groups]
    assert search.by_feature(weights, groups, 3) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("size", [0, 1 << 16, (1 << 16) + 1])
def test_packing_keeps_the_numbers_of_any_amount_of_documents(size):
    unpacked = Index.unpacked(Index([features(7)] * size).packed())
    unpacked.add(features(7, 8))
    assert unpacked.holders(features(6, 7)).documents.tolist() == list(range(size + 1))
