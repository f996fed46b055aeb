"""What the report says, as plain numbers."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from mailsorter.config import Account
from mailsorter.learning.clues import strongest_clues
from mailsorter.learning.verdict import Outcome
from mailsorter.sorting.learner import Learner
from mailsorter.store import Store
from mailsorter.store.records import Event

REACH = 12  # Scores are shown from -12 to 12, which is 160,000 to 1 each way.
BIN = 0.5
CLUES = 12
CLUE_SOURCES = 400
LEAST_SURE = 15


@dataclass(frozen=True)
class Figures:
    account: str
    lessons: int
    waits_for: str | None
    totals: dict[str, int]  # verdicts by outcome, and how many were "corrected"
    days: dict[str, dict[str, int]]  # the same for each day
    scores: list[dict[str, float]]  # the same for each bin of scores, which starts at "from"
    thresholds: dict[str, float]
    spam_clues: dict[str, float]
    good_clues: dict[str, float]
    least_sure: list[Event]


def gather(account: Account, store: Store, first_day: date, last_day: date) -> Figures:
    verdicts = [
        event
        for event in store.events.newest_first()
        if event.outcome and first_day <= date.fromtimestamp(event.time) <= last_day
    ]
    days: dict[date, list[Event]] = defaultdict(list)
    bins: dict[int, list[Event]] = defaultdict(list)
    reach = int(REACH / BIN)
    for event in verdicts:
        days[date.fromtimestamp(event.time)].append(event)
        bins[min(max(math.floor((event.score or 0) / BIN), -reach), reach - 1)].append(event)
    every_day = (first_day + timedelta(n) for n in range((last_day - first_day).days + 1))
    junked = [e for e in verdicts if e.outcome is Outcome.SPAM and not e.corrected]
    clues = _clues(account, store)
    return Figures(
        account=account.name,
        lessons=len(store.lessons),
        waits_for=store.facts.spam_waits_for,
        totals=_tally(verdicts),
        days={day.isoformat(): _tally(days[day]) for day in every_day},
        scores=[{"from": n * BIN, **_tally(bins[n])} for n in range(-reach, reach)],
        thresholds={"spam": account.rule.spam, "good": account.rule.good},
        spam_clues={word: weight for word, weight in clues[:CLUES] if weight > 0},
        good_clues={word: -weight for word, weight in clues[::-1][:CLUES] if weight < 0},
        least_sure=sorted(junked, key=lambda event: event.score or 0)[:LEAST_SURE],
    )


def _tally(verdicts: list[Event]) -> dict[str, int]:
    counts = Counter(event.outcome for event in verdicts)
    corrected = sum(event.corrected for event in verdicts)
    return {**{outcome.value: counts[outcome] for outcome in Outcome}, "corrected": corrected}


def _clues(account: Account, store: Store) -> list[tuple[str, float]]:
    """From the most spammy to the most good. Senders and subjects are the only words stored."""
    model, headings = Learner(account, store).spam, store.lessons.headings()
    heaviest = sorted(store.lessons.without_features(), key=lambda lesson: -lesson.weight)
    weights: dict[str, list[float]] = defaultdict(list)
    for lesson in heaviest[:CLUE_SOURCES]:
        sender, subject = (" ".join(text.split()) for text in headings[lesson.key])
        for word, weight in strongest_clues(
            f"From: {sender}\nSubject: {subject}\n\n".encode(), model, CLUES
        ):
            weights[word].append(weight)
    means = {word: sum(found) / len(found) for word, found in weights.items()}
    return sorted(means.items(), key=lambda clue: -clue[1])
