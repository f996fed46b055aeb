"""What the report says, as plain numbers."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from heapq import nsmallest

from mailsorter.actions.senders import Described, never_read
from mailsorter.config import Account
from mailsorter.learning.clues import MAKING_CLUE, strongest_clues
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.learner import Learner
from mailsorter.store import Store
from mailsorter.store.log import Action, LogEntry

REACH = 12  # Scores are shown from -12 to 12, which is 160,000 to 1 each way.
BIN = 0.5
CLUES = 10
CLUE_SOURCES = 400
LEAST_SURE = 10
FOLDERS = 12
NEVER_READ = 15


@dataclass(frozen=True)
class Figures:
    account: str
    lessons: int
    waits_for: str | None
    bulk_folder: str | None
    totals: dict[str, int]  # verdicts by outcome, and how many were "corrected"
    days: dict[str, dict[str, int]]  # the same for each day
    scores: dict[float, dict[str, int]]  # for each bin, by its start; the corrected count apart
    folders: dict[str, int]  # where the most mail went
    thresholds: dict[str, float]
    spam_clues: dict[str, float]
    good_clues: dict[str, float]
    least_sure: list[LogEntry]
    never_read: list[Described]


def gather(account: Account, store: Store, first_day: date, last_day: date) -> Figures:
    entries = [e for e in store.log.newest_first() if date.fromtimestamp(e.time) >= first_day]
    verdicts = [e for e in entries if e.outcome and date.fromtimestamp(e.time) <= last_day]
    days: dict[date, list[LogEntry]] = defaultdict(list)
    bins: dict[int, list[LogEntry]] = defaultdict(list)
    reach = int(REACH / BIN)
    for entry in verdicts:
        days[date.fromtimestamp(entry.time)].append(entry)
        if entry.score is not None:  # A rule may have decided before the models were asked.
            bins[min(max(math.floor(entry.score / BIN), -reach), reach - 1)].append(entry)
    every_day = (first_day + timedelta(n) for n in range((last_day - first_day).days + 1))
    clues, thresholds = _clues(account, store), account.policy().thresholds
    return Figures(
        account=account.name,
        lessons=len(store.lessons),
        waits_for=store.facts.spam_waits_for,
        bulk_folder=account.bulk_folder,
        totals=_tally(verdicts),
        days={day.isoformat(): _tally(days[day]) for day in every_day},
        scores={n * BIN: _tally(bins[n], apart=True) for n in range(-reach, reach)},
        folders=dict(Counter(entry.folder for entry in verdicts).most_common(FOLDERS)),
        thresholds={"spam": thresholds.spam, "good": thresholds.good},
        spam_clues={word: weight for word, weight in clues[:CLUES] if weight > 0},
        good_clues={word: -weight for word, weight in clues[::-1][:CLUES] if weight < 0},
        least_sure=_least_sure(entries),
        never_read=never_read(account, store, NEVER_READ),
    )


def _least_sure(entries: list[LogEntry]) -> list[LogEntry]:
    """Not what the owner has taken back, or what only the block list junked."""
    undone = {entry.key for entry in entries if entry.action is Action.UNDONE}
    junked = (
        entry
        for entry in entries
        if (entry.outcome, entry.action) == (Outcome.SPAM, Action.MOVED)
        and (entry.score or 0) > 0
        and not (entry.corrected or entry.key in undone)
    )
    return nsmallest(LEAST_SURE, junked, key=lambda entry: entry.score or 0)


def _tally(verdicts: list[LogEntry], *, apart: bool = False) -> dict[str, int]:
    counts = Counter(entry.outcome for entry in verdicts if not (apart and entry.corrected))
    corrected = sum(entry.corrected for entry in verdicts)
    return {**{outcome.value: counts[outcome] for outcome in Outcome}, "corrected": corrected}


def _clues(account: Account, store: Store) -> list[tuple[str, float]]:
    """From the most spammy to the most good. Senders and subjects are the only words stored."""
    model, headings = Learner(account, store).spam, store.lessons.headings()
    heaviest = sorted(store.lessons.without_features(), key=lambda lesson: -lesson.weight)
    weights: dict[str, list[float]] = defaultdict(list)
    for lesson in heaviest[:CLUE_SOURCES]:
        sender, subject = (" ".join(text.split()) for text in headings.get(lesson.key, ("", "")))
        raw = f"From: {sender}\nSubject: {subject}\n\n".encode()
        for word, weight in strongest_clues(raw, model, CLUES):
            weights[word].append(weight)
    weights.pop(MAKING_CLUE, None)  # That is how the stand-ins above were made, and not the mail.
    # A word that was seen once, such as an order number, says little about mail to come.
    means = {word: sum(found) / len(found) for word, found in weights.items() if len(found) > 1}
    return sorted(means.items(), key=lambda clue: -clue[1])
