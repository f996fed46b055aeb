"""The textbook models, held to figures worked by hand."""

import math

import numpy as np
import pytest

from mailsorter.evaluate.baselines import BASELINES
from mailsorter.evaluate.baselines.bayes import Multinomial, Weighted
from mailsorter.evaluate.baselines.stems import frequencies
from mailsorter.evaluate.baselines.vectors import NearestNeighbours, Rarities
from mailsorter.learning.odds import Odds
from mailsorter.policy.verdict import Outcome, Thresholds
from tests.deciding import verdict_on

GOOD = [
    "nobody owns the water",
    "the quick rabbit jumps fences",
    "mike quick store his money bonds",
]
BAD = ["buy pharmaceuticals now", "make quick money the online casino"]
MORE_BAD = ["take this other quick quiz and make money", "click here quick woman want talk you"]


def taught(model, **categories):
    for category, texts in categories.items():
        for text in texts:
            model.learn(text, category)
    return model


def chances(model, text):
    return {category: math.exp(score) for category, score in model.scores(text).items()}


def test_weighted_probability_of_a_word():
    found = chances(taught(Weighted(), good=GOOD, bad=BAD), "money")
    assert found["good"] / (3 / 5) == pytest.approx(0.3889, abs=5e-5)
    assert found["bad"] / (2 / 5) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("bad", "expected"),
    [(BAD, {"good": 0.375, "bad": 0.2}), (BAD + MORE_BAD, {"good": 0.27381, "bad": 0.40476})],
)
def test_weighted_score_of_a_document(bad, expected):
    model = taught(Weighted(), good=GOOD, bad=bad)
    assert chances(model, "quick") == pytest.approx(expected, abs=5e-6)
    assert model.scores(f"Quick QUICK an {'x' * 20}") == model.scores("quick")


@pytest.mark.parametrize(("threshold", "outcome"), [(1, Outcome.SPAM), (3, Outcome.UNKNOWN)])
def test_a_threshold_turns_a_narrow_win_into_unknown(threshold, outcome):
    scores = taught(Weighted(), good=GOOD, bad=BAD + MORE_BAD).scores("dog while quick cannot jump")
    verdict = verdict_on(Odds(scores["bad"] - scores["good"]), Thresholds({"spam": threshold}))
    assert verdict.outcome is outcome


def test_multinomial_counts_repeats_and_adds_one():
    model = taught(Multinomial(), good=["tea tea cake"], bad=["pills", "tea"])
    expected = {"good": 1 / 3 * (3 / 6) ** 2 * (1 / 6), "bad": 2 / 3 * (2 / 5) ** 2 * (2 / 5)}
    assert chances(model, "tea tea pills") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The rabbit jumps and the rabbits jumped at a fence",
            {"rabbit": 1, "jump": 1, "fenc": 0.5},
        ),
        ("Os meninos não cantam com a menina", {"menin": 1, "cant": 0.5}),
    ],
)
def test_stop_words_are_dropped_and_the_rest_stemmed(text, expected):
    assert frequencies(text) == expected


def test_cosines_of_vectors():
    def text(*counts):
        return " ".join(f"w{word} " * count for word, count in enumerate(counts))

    model = taught(NearestNeighbours(), one=[text(2, 3, 5), text(3, 7, 1), "other"])
    assert model.cosines(text(0, 0, 2)) == pytest.approx([0.81, 0.13, 0], abs=0.005)


def test_running_lengths_equal_those_worked_out_afresh():
    texts, rarities = GOOD + BAD + MORE_BAD + ["money money water"], Rarities()
    for text in texts:
        rarities.count(frequencies(text))
    query, *vectors = (rarities.unit_vector(frequencies(t)) for t in ["quick money quiz", *texts])
    expected = [sum(weight * one.get(stem, 0) for stem, weight in query.items()) for one in vectors]
    found = taught(NearestNeighbours(), any=texts).cosines("quick money quiz")
    assert found == pytest.approx(expected)


def test_two_neighbours_outvote_the_nearest():
    model = taught(NearestNeighbours(), one=["tea"], two=["tea cake", "tea bun"], far=["pills"] * 5)
    scores = model.scores("tea")
    assert scores["two"] > scores["one"] > scores["far"]


@pytest.mark.parametrize("name", BASELINES)
def test_each_learns_three_categories_and_survives_any_length(name):
    model = BASELINES[name]()
    assert model.scores("anything") == {}
    topics = {"pets": "cat dog fur", "money": "bank loan debt", "sea": "wave boat sail"}
    for _ in range(4):
        taught(model, **{topic: [words, ""] for topic, words in topics.items()})
    for topic, words in topics.items():
        scores = model.scores(f"{words} " * 2000)
        assert max(scores, key=scores.get) == topic
    assert np.isfinite(list(model.scores("").values())).all()
