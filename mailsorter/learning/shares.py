"""How much each feature of a message counts towards its score.

Naive Bayes takes features to be independent. They are not, and a plain sum is far too sure of
long mail. So each family's sum is divided by the square root of its size, and the total by that
of the number of families. A sender's few features are then heard beside a thousand of text.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.features import HASH_BITS, Family, Features

Singles = NDArray[np.float32]
Sizes = NDArray[np.intp]

SMALL_FAMILY = 10  # added to each size, so that two features cannot speak for a whole family

_FAMILY_EDGES = np.arange(max(Family) + 2, dtype=np.uint32) << HASH_BITS


def shares_of(features: Features) -> Singles:
    sizes = _family_sizes([features])
    return _family_shares(sizes).repeat(sizes[0])


def shared_sums(messages: Sequence[Features], values: Singles) -> Singles:
    """For each message, the sum of share times value. `values` runs through all their features."""
    sizes = _family_sizes(messages)
    present = sizes > 0
    sums = np.zeros(sizes.shape, np.float32)
    sums[present] = np.add.reduceat(values, sizes[present].cumsum() - sizes[present])
    totals: Singles = (sums * _family_shares(sizes)).sum(axis=1)
    return totals


def _family_sizes(messages: Sequence[Features]) -> Sizes:
    """A row for each message, and a column for each family."""
    edges = np.array([features.searchsorted(_FAMILY_EDGES) for features in messages])
    return edges[:, 1:] - edges[:, :-1]


def _family_shares(sizes: Sizes) -> Singles:
    squares = 1 / (sizes + SMALL_FAMILY)
    families = (squares * sizes).sum(axis=1, keepdims=True)
    shares: Singles = np.sqrt(squares / np.maximum(families, 1), dtype=np.float32)
    return shares
