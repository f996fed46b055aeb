"""The reasons for a spam score, in words that a person can read."""

from mailsorter.learning.features import WORD, Family, _words
from mailsorter.learning.message import read
from mailsorter.learning.spam import SpamModel


def strongest_clues(raw: bytes, model: SpamModel, count: int) -> list[tuple[str, float]]:
    """Up to `count` clues each way, from the most spammy (positive) to the most good."""
    words = set(WORD.findall(read(raw).text[:3000].lower()))
    clues = [(word, model.score(_words(Family.WORDS, "", word))) for word in words]
    clues.sort(key=lambda clue: -clue[1])
    return [c for c in clues[:count] if c[1] > 0] + [c for c in clues[-count:] if c[1] < 0]
