"""The numbers that turn evidence into odds, fitted so that the odds come true."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mailsorter.learning.filing.evidence import TRAITS, Evidence
from mailsorter.learning.index import Floats, sums

Case = tuple[Evidence, int | None]  # with the true folder's row, unless that folder is new

# Fitted on the three mailboxes in docs/accuracy.md. Those have lost their other headers, so that
# weight is a guess, which the owner's own mail corrects.
USUAL_WEIGHTS = (0.15, 0.1, 0.25, 0.2, 0.55, 0.75, 0.1, 1.8, -0.45, 0.7, 0.35)
USUAL_SURENESS = (1.0, -0.4, -0.1)

PULL = 10.0  # towards the usual values, so that a few messages move them little
LEANING_PULL = 2.0  # towards 0; from 1 to 4 did about as well
STEPS, LEANING_ROUNDS = 20, 4
BEND = 3.0  # Beyond about this lead, more of it adds less and less: owners are not that consistent.


class Mix(NamedTuple):
    weights: Sequence[float]  # one for each of `TERMS`
    sureness: Sequence[float]  # one for each of `_signs`
    leanings: dict[str, list[float]]  # each folder's own weights, one for each of `TRAITS`

    def leanings_of(self, found: Evidence) -> Floats:
        """Some folders take the odd message that is like no other, and some only what recurs."""
        neutral = [0.0] * len(TRAITS)
        weights = np.array([self.leanings.get(folder, neutral) for folder in found.folders])
        result: Floats = (found.traits * weights).sum(axis=1)
        return result

    def scores(self, found: Evidence) -> Floats:
        result: Floats = found.terms @ np.array(self.weights) + self.leanings_of(found)
        return result

    def log_odds(self, found: Evidence) -> Floats:
        """Each folder's log odds. The lead of the best is the log odds that it is right.

        Thresholds apply to that lead, and as it comes it overstates: the runner-up is only one of
        many rivals, and the right folder may not exist yet.
        """
        result = self.scores(found)
        best, lead = leader(result)
        believed = float(_signs(lead, found.nearest[best]) @ self.sureness)
        result[best] += max(believed, lead / 100) - lead
        return result


USUAL_MIX = Mix(USUAL_WEIGHTS, USUAL_SURENESS, {})


def fit(cases: Sequence[Case]) -> Mix:
    """First the weights, then the leanings, and then how far the outcome can be believed."""
    placed = [(found, truth) for found, truth in cases if truth is not None]
    if not placed:
        return USUAL_MIX
    weights = _regress([(found.terms, truth) for found, truth in placed], USUAL_WEIGHTS)
    mix = Mix(weights, USUAL_SURENESS, _fit_leanings(placed, weights))
    # The same regression, with two outcomes: the best folder is wrong (row 0) or right (row 1).
    bets = []
    for found, truth in cases:
        best, lead = leader(mix.scores(found))
        bets.append((np.outer([0, 1], _signs(lead, found.nearest[best])), int(best == truth)))
    return mix._replace(sureness=_regress(bets, USUAL_SURENESS))


def leader(scores: Floats) -> tuple[int, float]:
    """The best folder's row, and its lead over the runner-up."""
    runner_up, best = np.argsort(scores)[-2:]
    return int(best), float(scores[best] - scores[runner_up])


def _signs(lead: float, nearest: float) -> Floats:
    """The signs that the best folder is right: its lead, a constant, and a near copy in it.

    Every term counts a near copy again, so the lead that one gives may be worth less.
    """
    return np.array([BEND * np.arcsinh(lead / BEND), 1, 2 * nearest**8])


class _Choices:
    """Cases laid end to end. Each has some rows, of which one is true."""

    def __init__(self, cases: Sequence[tuple[Floats, int]]) -> None:
        self.rows = np.concatenate([rows for rows, _ in cases])
        self._lengths = np.array([len(rows) for rows, _ in cases])
        self.starts = self._lengths.cumsum() - self._lengths
        self.truths = self.starts + np.array([truth for _, truth in cases])

    def log_chances(self, scores: Floats) -> Floats:
        shifted = scores - np.maximum.reduceat(scores, self.starts).repeat(self._lengths)
        return shifted - np.log(np.add.reduceat(np.exp(shifted), self.starts)).repeat(self._lengths)


def _regress(cases: Sequence[tuple[Floats, int]], usual: Sequence[float]) -> list[float]:
    """Logistic regression by Newton's method: the weights that best pick each case's true row."""
    choices = _Choices(cases)
    rows, truths = choices.rows, choices.truths

    def cost(weights: Floats) -> float:
        misfit = -choices.log_chances(rows @ weights)[truths].sum()
        return float(misfit + PULL * ((weights - usual) ** 2).sum() / 2)

    weights = np.array(usual)
    for _ in range(STEPS):
        likely = rows * np.exp(choices.log_chances(rows @ weights))[:, None]
        expected = np.add.reduceat(likely, choices.starts)
        slope = (expected - rows[truths]).sum(axis=0) + PULL * (weights - usual)
        curve = likely.T @ rows - expected.T @ expected + PULL * np.eye(len(weights))
        step = np.linalg.solve(curve, slope)
        if step @ slope < 0.01:
            break
        while cost(weights - step) > cost(weights):
            step /= 2
        weights -= step
    return list(map(float, weights))


def _fit_leanings(
    cases: Sequence[tuple[Evidence, int]], weights: Sequence[float]
) -> dict[str, list[float]]:
    """The same regression, but one trait at a time, since there may be hundreds of folders."""
    choices = _Choices([(found.traits, truth) for found, truth in cases])
    scores = np.concatenate([found.terms @ np.array(weights) for found, _ in cases])
    numbers: dict[str, int] = {}
    owners = np.array(
        [numbers.setdefault(one, len(numbers)) for found, _ in cases for one in found.folders]
    )
    is_true = np.bincount(choices.truths, minlength=len(scores))
    leanings = np.zeros((len(TRAITS), len(numbers)))
    for _ in range(LEANING_ROUNDS):
        for trait, leaning in zip(choices.rows.T, leanings, strict=True):
            chances = np.exp(choices.log_chances(scores))
            slope = sums(owners, trait * (is_true - chances)) - LEANING_PULL * leaning
            curve = sums(owners, trait**2 * chances * (1 - chances)) + LEANING_PULL
            # All folders step at once, so each goes half way, and never far.
            step = np.clip(slope / curve / 2, -1, 1)
            leaning += step
            scores += trait * step[owners]
    return dict(zip(numbers, leanings.T.round(3).tolist(), strict=True))
