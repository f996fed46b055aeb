"""The weights that turn evidence into odds, fitted so that the odds come true."""

from collections.abc import Sequence

import numpy as np

from mailsorter.learning.index import Floats

# One weight for each of `evidence.TERMS`, fitted on the three mailboxes in docs/accuracy.md.
# Those have lost their other headers, so that weight is a guess which the owner's mail corrects.
USUAL_MIX = (0.3, 0.15, 0.25, 0.2, 0.55, 0.8, 2.0, -0.7, 0.35)
PULL = 10.0  # towards the usual mix, so that a few messages move it little
STEPS = 20


def fit(cases: Sequence[tuple[Floats, int]]) -> list[float]:
    """Logistic regression by Newton's method. A case is the evidence, and the true folder's row."""
    if not cases:
        return list(USUAL_MIX)
    rows = np.concatenate([evidence for evidence, _ in cases])
    lengths = np.array([len(evidence) for evidence, _ in cases])
    starts = lengths.cumsum() - lengths
    truths = starts + [truth for _, truth in cases]

    def log_chances(mix: Floats) -> Floats:
        scores = rows @ mix
        return scores - np.logaddexp.reduceat(scores, starts).repeat(lengths)

    def cost(mix: Floats) -> float:
        return float(PULL * ((mix - USUAL_MIX) ** 2).sum() / 2 - log_chances(mix)[truths].sum())

    mix = np.array(USUAL_MIX)
    for _ in range(STEPS):
        weighted = rows * np.exp(log_chances(mix))[:, None]
        expected = np.add.reduceat(weighted, starts)
        slope = (expected - rows[truths]).sum(axis=0) + PULL * (mix - USUAL_MIX)
        curve = weighted.T @ rows - expected.T @ expected + PULL * np.eye(len(mix))
        step = np.linalg.solve(curve, slope)
        if step @ slope < 0.01:
            break
        while cost(mix - step) > cost(mix):
            step /= 2
        mix -= step
    return list(map(float, mix))
