"""The filing model: the filed lessons in an index, and the odds of each folder."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched, compress
from typing import NamedTuple

import numpy as np

from mailsorter.learning.features import Features
from mailsorter.learning.filing.evidence import (
    Comparison,
    Evidence,
    Field,
    Past,
    evidence,
    field_sizes,
    sample,
)
from mailsorter.learning.filing.mix import USUAL_MIX, Case, Mix, fit, leader
from mailsorter.learning.index import Floats, Index, Singles
from mailsorter.learning.lesson import Lesson, Source
from mailsorter.text import plural

WARM_UP = 20
AT_ONCE = 64  # messages compared
MANY_FOLDERS = 100  # Each message takes memory for every folder, so beyond this fewer are compared.
FIT_ON = 600  # the newest lessons; 1,000 were less accurate
REFIT_EVERY = 100
MATURE = 2000  # lessons; from here on a refit costs more and changes less, and is half as frequent
# Lessons of one hour are of one age, and the fit never judges one by another. Else an import, or
# a pile dragged at once, would teach it that mail goes wherever the last message went.
HOUR = 3600

# The guards, for what the past cannot teach: mail that is new, and a change of mind.
FAMILIAR = 0.1  # Real mail is seldom less like all of its folder than this.
SAME_KIND = 0.25  # a little less than a shared sender gives
LEAST_BELIEVED = 0.01  # of its lead, so that the best folder is still the best

_ROW = np.dtype(
    [
        ("key", "S32"),  # room for a fingerprint
        ("label", "<u2"),
        ("date", "<f8"),
        ("dragged", "?"),
        ("kept", "?"),
        ("sizes", "<u2", len(Field)),
    ]
)


class Doubt(NamedTuple):
    kind: str
    detail: str
    log_odds: float  # what the best folder loses


class Judgement(NamedTuple):
    """Each folder's log odds, and how they came about."""

    evidence: Evidence
    doubt: Doubt | None
    scores: Floats


class FilingModel:
    """Its odds follow from its lessons and `mix` alone, whatever order they came in."""

    def __init__(self, lessons: Iterable[Lesson] = (), mix: Mix | None = None) -> None:
        self._labels: dict[str, int] = {}
        self._rows, self._index = np.empty(0, _ROW), Index()
        self._present: Past | None = None
        self._fitted, self._outgrown = mix, False
        self.add(lessons)

    def packed(self) -> dict[str, bytes]:
        self._drop_forgotten()
        folders = json.dumps(self._labels).encode()
        return {"folders": folders, "rows": self._rows.tobytes(), "filed": self._index.packed()}

    def unpack(self, parts: Mapping[str, bytes]) -> None:
        self._labels = json.loads(parts["folders"])
        self._rows, self._present = np.frombuffer(bytearray(parts["rows"]), _ROW), None
        self._index = Index.unpacked(parts["filed"])

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self._rows["kept"]))

    @property
    def mix(self) -> Mix:
        return self._fitted or USUAL_MIX

    @property
    def refit_due(self) -> bool:
        return self._outgrown or (self._fitted is None and self.size >= REFIT_EVERY)

    def add(self, lessons: Iterable[Lesson]) -> None:
        """Take in stored lessons that it does not hold yet."""
        rows, samples = [], []
        for lesson in filter(_is_filed, lessons):
            sampled = sample(lesson.features)
            sizes = field_sizes(sampled)
            label = self._labels.setdefault(str(lesson.folder), len(self._labels))
            rows.append((lesson.key, label, lesson.date, lesson.source is Source.DRAG, True, sizes))
            samples.append(sampled)
        if rows:
            # As bytes, because NumPy joins arrays of records field by field, which is slow.
            joined = bytearray().join([self._rows.data, np.array(rows, _ROW).data])
            self._rows, self._present = np.frombuffer(joined, _ROW), None
            self._index.add(*samples)

    def learn(self, lesson: Lesson) -> None:
        self.forget(lesson.key)
        if _is_filed(lesson):
            self.add([lesson])
            # By the total, not by a counter, which would start again with every `run --once`.
            self._outgrown |= self.size % (REFIT_EVERY * (1 + (self.size > MATURE))) == 0

    def forget(self, key: bytes) -> None:
        self._rows["kept"][self._rows["key"] == key] = False
        self._present = None
        if len(self._rows) > 1.1 * self.size:
            self._drop_forgotten()

    def waiting_for(self) -> str | None:
        if np.count_nonzero(np.bincount(self._rows["label"], self._rows["kept"])) < 2:
            return "mail in two folders"
        if self.size < WARM_UP:
            return plural(WARM_UP - self.size, "more filed message")
        return None

    def odds(self, features: Features) -> dict[str, float]:
        """The log probability of each folder that has a lesson."""
        return self.odds_of_many([features])[0]

    def odds_of_many(self, messages: Sequence[Features]) -> list[dict[str, float]]:
        if len(folders := self._now().folders) < 2:
            return [dict.fromkeys(folders, 0.0) for _ in messages]
        found = []
        for batch in batched(messages, self._at_once):
            scores = np.array([one.scores for one in self.judge(self.compare(batch))])
            scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
            found += [dict(zip(folders, row, strict=True)) for row in scores.tolist()]
        return found

    def compare(self, messages: Sequence[Features]) -> Comparison:
        """It needs lessons in two folders."""
        return Comparison(list(map(sample, messages)), self._index, self._now())

    def judge(self, messages: Comparison) -> Iterator[Judgement]:
        for found, likeness in zip(evidence(messages), messages.likeness, strict=True):
            scores = self.mix.log_odds(found)
            best, lead = leader(scores)
            if doubt := _doubt(messages.past, likeness, found.nearest[best], best, lead):
                scores[best] -= doubt.log_odds
            yield Judgement(found, doubt, scores)

    def refit(self) -> None:
        """Fit the mix on the newest lessons, each judged only by those that came before it."""
        self._fitted = fit([] if self.waiting_for() else list(self._newest_cases()))
        self._outgrown = False

    def _newest_cases(self) -> Iterator[Case]:
        labels, hours = self._rows["label"], self._rows["date"] // HOUR
        in_order = np.flatnonzero(self._rows["kept"])
        in_order = in_order[hours[in_order].argsort(kind="stable")]
        # There was nothing to choose between until a second folder had mail.
        second = in_order[labels[in_order] != labels[in_order[0]]][0]
        newest = in_order[hours[in_order] > hours[second]][-FIT_ON:]
        folders = list(self._labels)
        for batch in batched(
            zip(newest, self._index.documents(newest), strict=True), self._at_once
        ):
            numbers, samples = map(list, zip(*batch, strict=True))
            compared = Comparison(samples, self._index, self._past(before=hours[numbers]))
            for found, label in zip(evidence(compared), labels[numbers], strict=True):
                is_old = folders[label] in found.folders
                yield found, found.folders.index(folders[label]) if is_old else None

    @property
    def _at_once(self) -> int:
        return math.ceil(AT_ONCE * min(MANY_FOLDERS / len(self._labels), 1))

    def _now(self) -> Past:
        self._present = self._present or self._past(before=np.array([np.inf]))
        return self._present

    def _past(self, before: Floats) -> Past:
        """The lessons as they stood before each of these hours."""
        rows = self._rows
        labels, hours = rows["label"].astype(np.intp), rows["date"] // HOUR
        known = rows["kept"] & (hours < before[:, None])
        in_use = np.bincount(labels[known.any(axis=0)], minlength=len(self._labels)) > 0
        no_later = np.sort(hours[rows["kept"]]).searchsorted(hours, side="right")
        ages = np.where(known, known.sum(axis=1, keepdims=True) - no_later, np.inf)
        return Past(
            folders=tuple(compress(self._labels, in_use)),
            labels=np.maximum(in_use.cumsum()[labels] - 1, 0),
            sizes=rows["sizes"].T[:, None].astype(np.float32, order="C"),
            known=known,
            ages=ages.astype(np.float32),
            dates=rows["date"],
            dragged=rows["dragged"],
        )

    def _drop_forgotten(self) -> None:
        if not (kept := self._rows["kept"]).all():
            self._index.keep(kept)
            self._rows, self._present = self._rows[kept], None


def _doubt(past: Past, likeness: Singles, nearest: float, best: int, lead: float) -> Doubt | None:
    """A doubt can keep mail in the inbox, but never sends it anywhere.

    A drag settles a machine's mail, but not a person's. So it must also outrank any number of older
    lessons here, until mail of its kind has gone to the best folder again.
    """
    kin = past.newest_first(likeness >= SAME_KIND)
    since = kin[np.logical_and.accumulate(past.labels[kin] != best)]
    if len(drags := since[past.dragged[since]]):
        detail = f"you dragged mail of its kind to {past.folders[past.labels[drags[0]]]}"
        return Doubt("drags", detail, lead * (1 - LEAST_BELIEVED))
    if nearest < FAMILIAR:
        believed = max(float(nearest / FAMILIAR) ** 4, LEAST_BELIEVED)
        detail = f"nothing in {past.folders[best]} is much like it"
        return Doubt("unfamiliar", detail, lead * (1 - believed))
    return None


def _is_filed(lesson: Lesson) -> bool:
    return bool(lesson.folder) and not lesson.spam
