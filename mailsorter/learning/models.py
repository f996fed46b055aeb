"""An account's models as one. The daemon, the commands and a replay all judge and learn here."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mailsorter.learning.features import Features
from mailsorter.learning.filing import FilingModel
from mailsorter.learning.lesson import Lesson
from mailsorter.learning.odds import Odds
from mailsorter.learning.spam import SpamModel


@dataclass
class Models:
    """The caller keeps the lessons, since it takes a lesson to forget one."""

    spam: SpamModel = field(default_factory=SpamModel)
    filing: FilingModel | None = None

    def odds(self, messages: Sequence[Features]) -> list[Odds]:
        ready = self.spam.waiting_for() is None
        scores = self.spam.score_many(messages)
        if self.filing is None:
            return [Odds(score, ready) for score in scores]
        filing_ready = self.filing.waiting_for() is None
        return [
            Odds(score, ready, self.filing.odds(features), filing_ready)
            for score, features in zip(scores, messages, strict=True)
        ]

    def learn(self, lesson: Lesson) -> Lesson:
        """Returns the lesson with the weight that it was given."""
        if self.filing:
            self.filing.learn(lesson)
        return self.spam.learn(lesson)

    def forget(self, lesson: Lesson) -> None:
        """Take back a lesson, as `learn` returned it."""
        self.spam.forget(lesson)
        if self.filing:
            self.filing.forget(lesson.key)
