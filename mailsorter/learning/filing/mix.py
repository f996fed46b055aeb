"""The few weights that turn evidence into odds, fitted so that the odds come true."""

from collections.abc import Sequence

import numpy as np

from mailsorter.learning.filing.evidence import TERMS
from mailsorter.learning.index import Floats

Case = tuple[Floats, int | None]  # the evidence, and the true folder's row unless it is new

# Fitted on the three mailboxes in docs/accuracy.md. Those have lost their other headers, so that
# weight is a guess, which the owner's own mail corrects.
USUAL_WEIGHTS = (0.2, 0.1, 0.2, 0.2, 0.5, 0.75, 1.7, -0.55, 0.4)  # one for each of `TERMS`
USUAL_LEAD = (0.7, -0.3)  # a slope and an offset
USUAL_MIX = USUAL_WEIGHTS + USUAL_LEAD

PULL = 10.0  # towards the usual values, so that a few messages move them little
STEPS = 20


def log_odds(evidence: Floats, mix: Sequence[float]) -> Floats:
    """Each folder's log odds. The lead of the best is the log odds that it is right.

    Thresholds apply to that lead, and as it comes it overstates: the runner-up is only one of
    many rivals, and the right folder may not exist yet.
    """
    result = evidence @ mix[: len(TERMS)]
    best, lead = leader(result)
    slope, offset = mix[len(TERMS) :]
    result[best] += max(slope * lead + offset, lead / 100) - lead
    return result


def fit(cases: Sequence[Case]) -> list[float]:
    weights = _regress([(rows, truth) for rows, truth in cases if truth is not None], USUAL_WEIGHTS)
    leaders = [(*leader(rows @ weights), truth) for rows, truth in cases]
    # The same regression, with two outcomes: the best folder is wrong (row 0) or right (row 1).
    bets = [(np.array([[0, 0], [lead, 1]]), int(best == truth)) for best, lead, truth in leaders]
    return weights + _regress(bets, USUAL_LEAD)


def leader(scores: Floats) -> tuple[int, float]:
    """The best folder's row, and its lead over the runner-up."""
    runner_up, best = np.argsort(scores)[-2:]
    return int(best), float(scores[best] - scores[runner_up])


def _regress(cases: Sequence[tuple[Floats, int]], usual: Sequence[float]) -> list[float]:
    """Logistic regression by Newton's method: the weights that best pick each case's true row."""
    if not cases:
        return list(usual)
    rows = np.concatenate([choices for choices, _ in cases])
    lengths = np.array([len(choices) for choices, _ in cases])
    starts = lengths.cumsum() - lengths
    truths = starts + np.array([truth for _, truth in cases])

    def log_chances(weights: Floats) -> Floats:
        totals = rows @ weights
        return totals - np.logaddexp.reduceat(totals, starts).repeat(lengths)

    def cost(weights: Floats) -> float:
        return float(PULL * ((weights - usual) ** 2).sum() / 2 - log_chances(weights)[truths].sum())

    weights = np.array(usual)
    for _ in range(STEPS):
        likely = rows * np.exp(log_chances(weights))[:, None]
        expected = np.add.reduceat(likely, starts)
        slope = (expected - rows[truths]).sum(axis=0) + PULL * (weights - usual)
        curve = likely.T @ rows - expected.T @ expected + PULL * np.eye(len(weights))
        step = np.linalg.solve(curve, slope)
        if step @ slope < 0.01:
            break
        while cost(weights - step) > cost(weights):
            step /= 2
        weights -= step
    return list(map(float, weights))
