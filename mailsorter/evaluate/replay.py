"""A replay: from an empty model, judge each message in turn, and then learn where it belongs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from mailsorter.evaluate.baselines import BASELINES
from mailsorter.evaluate.baselines.textbook import Baseline
from mailsorter.learning.bound import LESSON_LIMIT, surplus
from mailsorter.learning.features import Features, extract, fields_of
from mailsorter.learning.filing import FilingModel
from mailsorter.learning.filing.model import HOUR
from mailsorter.learning.lesson import Lesson, Source
from mailsorter.learning.odds import Odds
from mailsorter.learning.spam import SpamModel
from mailsorter.mail.content import read
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import INBOX
from mailsorter.policy.verdict import Outcome, Thresholds, decide

JUNK = "Junk"  # the folder of a corpus that holds its spam
MODELS = ("bayes", *BASELINES)

Reading = TypeVar("Reading")


@dataclass(frozen=True, slots=True)
class Judged:
    folder: str  # the truth
    best: str  # the likeliest folder
    odds: Odds
    thread: str | None  # where the message that it answers is filed

    def destination(self, thresholds: Thresholds) -> str | None:
        """The folder where it would end up, or None for the unknown folder."""
        verdict = decide(self.odds, thresholds, thread=self.thread)
        return {Outcome.SPAM: JUNK, Outcome.GOOD: verdict.folder}.get(verdict.outcome)


def replay(
    mail: Iterable[tuple[str, bytes]], thresholds: Thresholds, model: str = "bayes"
) -> Iterator[Judged]:
    """`mail` is each message with its true folder, oldest first. `model` is one of `MODELS`."""
    if model in BASELINES:
        return _replay(mail, thresholds, _Textbook(BASELINES[model]()))
    return _replay(mail, thresholds, _Bayes())


class _Pupil(Protocol[Reading]):
    def read(self, raw: bytes) -> Reading: ...
    def odds(self, reading: Reading) -> Odds: ...
    def learn(self, reading: Reading, folder: str, source: Source) -> None: ...


def _replay(
    mail: Iterable[tuple[str, bytes]], thresholds: Thresholds, pupil: _Pupil[Reading]
) -> Iterator[Judged]:
    places: dict[str, str] = {}  # by Message-ID
    has_met_spam = False
    for folder, raw in mail:
        headers, reading = Headers(raw), pupil.read(raw)
        odds = pupil.odds(reading)
        parent = next(filter(None, map(places.get, headers.cites)), INBOX)
        if has_met_spam and odds.spam > 0:
            best = JUNK
        else:
            best = max(odds.folders, key=odds.folders.__getitem__, default=INBOX)
        judged = Judged(folder, best, odds, None if parent in (INBOX, JUNK) else parent)
        yield judged

        # The owner drags what is out of place, and leaves the rest.
        in_place = judged.destination(thresholds) == folder
        pupil.learn(reading, folder, Source.SILENCE if in_place else Source.DRAG)
        places.setdefault(headers.message_id, folder)
        has_met_spam |= folder == JUNK


class _Bayes:
    """The daemon's own models, with its bound on their size."""

    def __init__(self) -> None:
        self._spam, self._filing = SpamModel(), FilingModel()
        self._lessons: dict[bytes, Lesson] = {}
        self._taught = 0

    def read(self, raw: bytes) -> Features:
        return extract(raw)

    def odds(self, features: Features) -> Odds:
        spam, filing = self._spam, self._filing
        return Odds(
            spam.score(features),
            not spam.waiting_for(),
            filing.odds(features),
            not filing.waiting_for(),
        )

    def learn(self, features: Features, folder: str, source: Source) -> None:
        self._taught += 1
        key, date, spam = b"%d" % self._taught, self._taught * HOUR, folder == JUNK
        lesson = Lesson(key, spam, None if spam else folder, source, date, features)
        self._lessons[key] = self._spam.learn(lesson)
        self._filing.learn(lesson)
        if len(self._lessons) > LESSON_LIMIT:
            for old in surplus(list(self._lessons.values())):
                self._spam.forget(self._lessons.pop(old))
                self._filing.forget(old)
        if self._filing.refit_due:
            self._filing.refit()


class _Textbook:
    """A baseline, to which spam is one more category."""

    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline

    def read(self, raw: bytes) -> str:
        fields = fields_of(read(raw))
        return f"{fields.sender} {fields.recipients} {fields.text}"

    def odds(self, text: str) -> Odds:
        scores = self._baseline.scores(text)
        spam = scores.pop(JUNK, None)
        if not scores:
            return Odds(0.0, spam_ready=False)
        total = float(np.logaddexp.reduce(list(scores.values())))
        folders = {folder: score - total for folder, score in scores.items()}
        lead = 0.0 if spam is None else spam - max(scores.values())
        return Odds(lead, spam is not None, folders, len(folders) > 1)

    def learn(self, text: str, folder: str, source: Source) -> None:
        self._baseline.learn(text, folder)
