"""An account's models as one. The daemon, the commands and a replay all judge and learn here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import batched
from typing import Self

from mailsorter.learning.features import BATCH, Features
from mailsorter.learning.filing import FilingModel
from mailsorter.learning.lesson import Lesson
from mailsorter.learning.likeness import SpamExamples, holds_on
from mailsorter.learning.odds import Deferred, Hold, Odds
from mailsorter.learning.spam import SpamModel

LAYOUT = 2  # Raise it with any change to what the models pack, so that they are built again.


@dataclass
class Models:
    """The caller keeps the lessons, since it takes a lesson to forget one."""

    spam: SpamModel = field(default_factory=SpamModel)
    examples: SpamExamples = field(default_factory=SpamExamples)
    filing: FilingModel | None = None

    @classmethod
    def of(cls, weighed: Sequence[Lesson]) -> Self:
        """What these lessons say of spam, with the weights that they have."""
        models = cls()
        models.add(weighed)
        return models

    def add(self, weighed: Iterable[Lesson]) -> None:
        """Take in lessons with the weights that they have, and with few in memory at a time."""
        for lessons in batched(weighed, 500):
            self.spam.add(lessons)
            self.examples.add(one.features for one in lessons if one.spam)
            if self.filing:
                self.filing.add(lessons)

    def packed(self) -> dict[str, bytes]:
        """All that they know of their lessons, in a form that can be used again at once."""
        filing = self.filing.packed() if self.filing else {}
        return self.spam.packed() | self.examples.packed() | filing

    def unpack(self, parts: Mapping[str, bytes]) -> None:
        """Take the place of the models that `packed` gave these parts."""
        self.spam.unpack(parts)
        self.examples.unpack(parts)
        if self.filing:
            self.filing.unpack(parts)

    def odds(self, messages: Sequence[Features], *, defer_filing: bool = False) -> list[Odds]:
        """Filing costs the most, and many verdicts do without it.

        With `defer_filing`, nothing may be learned for as long as the odds are in use.
        """
        return [
            odds for batch in batched(messages, BATCH) for odds in self._odds(batch, defer_filing)
        ]

    def _odds(self, messages: Sequence[Features], defer_filing: bool) -> list[Odds]:
        ready = self.spam.waiting_for() is None
        filing_ready = self.filing is not None and self.filing.waiting_for() is None
        scores = self.spam.score_many(messages)
        spammy = {n: messages[n] for n, score in enumerate(scores) if score > 0}
        others = {n: one for n, one in enumerate(messages) if n not in spammy}
        holds: dict[int, tuple[Hold | None, Hold | None]] = {}
        if ready and spammy:
            their_scores = [scores[n] for n in spammy]
            found = holds_on(list(spammy.values()), their_scores, self.spam, self.examples)
            holds.update(zip(spammy, found, strict=True))
        folders: dict[int, Mapping[str, float]] = {}
        for alike in (spammy, others):  # Few verdicts on spam ask for its folder.
            all_odds = self._folder_odds(list(alike.values()), defer_filing)
            folders.update(zip(alike, all_odds, strict=True))
        return [
            Odds(score, ready, folders[n], filing_ready, *holds.get(n, ()))
            for n, score in enumerate(scores)
        ]

    def _folder_odds(
        self, messages: Sequence[Features], defer: bool
    ) -> Sequence[Mapping[str, float]]:
        if not self.filing:
            return [{}] * len(messages)
        work_out = cache(partial(self.filing.odds_of_many, messages))
        return [Deferred(work_out, n) for n in range(len(messages))] if defer else work_out()

    def learn(self, lesson: Lesson) -> Lesson:
        """Returns the lesson with the weight that it was given."""
        if self.filing:
            self.filing.learn(lesson)
        if lesson.spam:
            self.examples.add([lesson.features])
        return self.spam.learn(lesson)

    def forget(self, lesson: Lesson) -> None:
        """Take back a lesson, as `learn` returned it."""
        self.spam.forget(lesson)
        if lesson.spam:
            self.examples.remove(lesson.features)
        if self.filing:
            self.filing.forget(lesson.key)
