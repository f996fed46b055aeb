"""The filing model: the filed lessons in an index, and the odds of each folder."""

from collections.abc import Iterable, Sequence

import numpy as np

from mailsorter.learning.features import Features
from mailsorter.learning.filing.evidence import Past, evidence
from mailsorter.learning.filing.fields import Field, field_numbers, sample
from mailsorter.learning.filing.guards import cosines, doubt_strangers, heed_drags
from mailsorter.learning.filing.mix import USUAL_MIX, Case, fit, log_odds
from mailsorter.learning.index import Flags, Index
from mailsorter.learning.lesson import Lesson, Source
from mailsorter.text import plural

WARM_UP = 20
FIT_ON = 600  # the newest lessons; 1,500 only tied
REFIT_EVERY = 200
# Lessons of one hour are of one age, and the fit never judges one by another. Else an import, or
# a pile dragged at once, would teach it that mail goes wherever the last message went.
HOUR = 3600

_ROW = np.dtype(
    [
        ("label", np.intp),
        ("date", np.float64),
        ("dragged", np.bool_),
        ("kept", np.bool_),
        ("sizes", np.uint16, len(Field)),
    ]
)


class FilingModel:
    """Its odds follow from its lessons and `mix` alone, whatever order they came in."""

    def __init__(self, lessons: Iterable[Lesson] = (), mix: Sequence[float] | None = None) -> None:
        self._labels: dict[str, int] = {}
        self._numbers: dict[bytes, int] = {}
        rows: list[tuple[object, ...]] = []
        samples = []
        for lesson in filter(_is_filed, lessons):
            sampled, row = self._entry(lesson)
            self._numbers[lesson.key] = len(rows)
            rows.append(row)
            samples.append(sampled)
        self._rows, self._index = np.array(rows, _ROW), Index(samples)
        if mix is not None and len(mix) == len(USUAL_MIX):
            self.mix, self.refit_due = list(mix), False
        else:  # never fitted, or by a version with other terms
            self.mix, self.refit_due = list(USUAL_MIX), len(rows) >= REFIT_EVERY

    def learn(self, lesson: Lesson) -> None:
        self.forget(lesson.key)
        if _is_filed(lesson):
            sampled, row = self._entry(lesson)
            self._numbers[lesson.key] = len(self._rows)
            self._rows = np.append(self._rows, np.array([row], _ROW))
            self._index.add(sampled)
            # By the total, not by a counter, which would start again with every `run --once`.
            self.refit_due |= len(self._numbers) % REFIT_EVERY == 0

    def forget(self, key: bytes) -> None:
        if key not in self._numbers:
            return
        self._rows["kept"][self._numbers.pop(key)] = False
        if len(self._rows) > 1.1 * len(self._numbers):
            self._index.keep(self._rows["kept"])
            self._rows = self._rows[self._rows["kept"]]
            self._numbers = {key: number for number, key in enumerate(self._numbers)}

    def waiting_for(self) -> str | None:
        if np.count_nonzero(np.bincount(self._rows["label"], self._rows["kept"])) < 2:
            return "mail in two folders"
        if len(self._numbers) < WARM_UP:
            return plural(WARM_UP - len(self._numbers), "more filed message")
        return None

    def odds(self, features: Features) -> dict[str, float]:
        """The log probability of each folder that has a lesson."""
        past = self._past(self._rows["kept"])
        if len(past.folders) < 2:
            return dict.fromkeys(past.folders, 0.0)
        sampled, _ = sample(features)
        held = self._index.held(sampled)
        scores = log_odds(evidence(sampled, held, past), self.mix)
        likeness = cosines(field_numbers(sampled), held, past)
        doubt_strangers(scores, likeness, past.labels)
        # Of two lessons with one date, the drag is the owner's later word.
        order = np.lexsort((self._rows["dragged"], self._rows["date"]))[::-1]
        heed_drags(scores, likeness[order], past.labels[order], self._rows["dragged"][order])
        return dict(zip(past.folders, (scores - np.logaddexp.reduce(scores)).tolist(), strict=True))

    def refit(self) -> None:
        """Fit the mix on the newest lessons, each judged only by those that came before it."""
        self.mix, self.refit_due = fit([] if self.waiting_for() else self._newest_cases()), False

    def _newest_cases(self) -> list[Case]:
        kept, hours = self._rows["kept"], self._rows["date"] // HOUR
        newest = np.flatnonzero(kept)[np.argsort(hours[kept], kind="stable")][-FIT_ON:]
        folders = list(self._labels)
        cases: list[Case] = []
        for number, sampled in zip(newest, self._index.documents(newest), strict=True):
            past = self._past(kept & (hours < hours[number]))
            if len(past.folders) > 1:
                folder = folders[self._rows["label"][number]]
                truth = past.folders.index(folder) if folder in past.folders else None
                cases.append((evidence(sampled, self._index.held(sampled), past), truth))
        return cases

    def _past(self, known: Flags) -> Past:
        labels, hours = self._rows["label"], self._rows["date"] // HOUR
        in_use = np.bincount(labels[known], minlength=len(self._labels)) > 0
        later = known.sum() - np.sort(hours[known]).searchsorted(hours, side="right")
        return Past(
            folders=[folder for folder, used in zip(self._labels, in_use, strict=True) if used],
            labels=np.where(known, in_use.cumsum()[labels] - 1, 0),
            sizes=self._rows["sizes"],
            known=known,
            ages=np.where(known, later, np.inf),
        )

    def _entry(self, lesson: Lesson) -> tuple[Features, tuple[object, ...]]:
        sampled, sizes = sample(lesson.features)
        label = self._labels.setdefault(str(lesson.folder), len(self._labels))
        return sampled, (label, lesson.date, lesson.source is Source.DRAG, True, sizes)


def _is_filed(lesson: Lesson) -> bool:
    return bool(lesson.folder) and not lesson.spam
