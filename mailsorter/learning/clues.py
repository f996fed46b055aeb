"""The reasons for a spam score, in words that a person can read."""

import re
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from mailsorter.learning.features import (
    ADDRESS_SIGNS,
    Features,
    as_features,
    fields_of,
    tokens_of,
)
from mailsorter.learning.index import Numbers
from mailsorter.learning.spam import SpamModel
from mailsorter.learning.tokens import laid_out
from mailsorter.mail.content import read

LONGEST_CLUE = 40
MAKING_CLUE = "how it was made"  # Its single traits would mean little to a reader.

# Writing with no spaces is shown two characters at a time: most Chinese words are that long.
_WORD = re.compile(r"\s?([\u3040-\u9fff]{1,2}|[^\s\u3000-\u9fff\uff01-\uff20]+)")
_EDGE_SIGNS = "\"'()<>[]{}.,:;!?*=|" + ADDRESS_SIGNS


def strongest_clues(raw: bytes, model: SpamModel, count: int) -> list[tuple[str, float]]:
    """Up to `count` clues each way, from the most spammy (positive) to the most good.

    A clue is a word, with the log odds of all the features that start in it.
    """
    clues = sorted(evidence_by_word(raw, model.evidence).items(), key=lambda clue: -clue[1])
    spammy = [clue for clue in clues if clue[1] > 0][:count]
    good = [clue for clue in reversed(clues) if clue[1] < 0][:count]
    return spammy + good[::-1]


def evidence_by_word(raw: bytes, evidence_of: Callable[[Features], Numbers]) -> dict[str, float]:
    """For each word, the total evidence of the features that start in it."""
    fields = fields_of(read(raw))
    names = {field: _clue_at_each_place(field, text) for field, text in fields._asdict().items()}
    found, owners = [], []
    for field, family, tokens in tokens_of([fields]):
        own = slice(tokens.firsts[0], tokens.lasts[0])
        found.append(as_features(family, tokens)[own])
        owners += [names[field][place] for place in tokens.places[own]]
    features, which, times = np.unique(
        np.concatenate(found), return_inverse=True, return_counts=True
    )
    totals: dict[str, float] = defaultdict(float)
    for word, evidence in zip(owners, (evidence_of(features) / times)[which], strict=True):
        if word:
            totals[word] += float(evidence)
    return totals


def _clue_at_each_place(field: str, text: str) -> list[str]:
    text = laid_out([text])
    clues = [""] * len(text)
    for match in _WORD.finditer(text):
        word = match[1].strip(_EDGE_SIGNS).lower()[:LONGEST_CLUE]
        if any(map(str.isalnum, word)):
            clue = _labelled(word, field, text, match.start(1))
            clues[match.start() : match.end()] = [clue] * len(match[0])
    return clues


def _labelled(word: str, field: str, text: str, place: int) -> str:
    if field == "header":
        name = text[:place].rpartition("\n")[2].partition(":")[0].strip()
        return f"{name}: {word}" if name else f"has {word}"
    if field == "making":
        return MAKING_CLUE
    if field == "route":  # Only the hosts in a Received line mean anything to a reader.
        return f"route: {word}" if "." in word else ""
    return word if field in ("subject", "opening", "text") else f"{field}: {word}"
