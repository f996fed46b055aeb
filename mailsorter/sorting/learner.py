"""An account's models, kept in step with its stored lessons."""

import secrets
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from mailsorter.config import Account
from mailsorter.learning.bound import LESSON_LIMIT, surplus
from mailsorter.learning.examples import SpamExamples
from mailsorter.learning.features import Features
from mailsorter.learning.filing import FilingModel
from mailsorter.learning.lesson import Lesson
from mailsorter.learning.models import Models
from mailsorter.learning.odds import Odds
from mailsorter.learning.spam import SpamModel
from mailsorter.learning.weighing import interleave, is_outgrown, weigh_together
from mailsorter.sorting.filing import StoredFiling
from mailsorter.store import Store
from mailsorter.store.lessons import Heading

MODELS_IN_MEMORY = 32
WORTH_SAVING = 100  # lessons with weight; fewer are added up as fast as the counts are read
UNSAVED_SPAMS = 30  # Up to this many are added to the saved examples each time those are read.
# This many lessons at once can tilt a small model, so all its lessons are then weighed again.
MANY_LESSONS = 20

Taught = tuple[Lesson, Heading]

# Weighing holds every feature of an account in memory, and threads would not make it faster.
_weighing = threading.Lock()


@dataclass
class _Cached:
    revision: str | None = None
    spam: SpamModel | None = None
    examples: SpamExamples | None = None
    filing: FilingModel | None = None
    filing_scope: object = None


@lru_cache(maxsize=MODELS_IN_MEMORY)
def _models_of(store: Path) -> _Cached:
    return _Cached()


class Learner:
    """Call what changes lessons inside a transaction. If that fails, the models are rebuilt."""

    def __init__(self, account: Account, store: Store) -> None:
        self._account, self._store = account, store

    @property
    def spam(self) -> SpamModel:
        models = self._models()
        if models.spam is None:
            lessons = self._store.lessons
            if (counts := self._store.counts.get()) is None:
                counts = SpamModel(lessons.weighted()).counts
            sizes = lessons.per_class(), lessons.per_class(least_weight=1)
            models.spam = SpamModel.of_sums(counts, *sizes, lessons.unread())
        return models.spam

    @property
    def examples(self) -> SpamExamples:
        models = self._models()
        if models.examples is None:
            saved = self._store.examples.get()
            examples = SpamExamples.of_arrays(*saved) if saved else SpamExamples()
            examples.add(one.features for one in self._store.lessons.spams(len(examples)))
            models.examples = examples
        return models.examples

    @property
    def filing(self) -> FilingModel | None:
        if not self._account.file_into:
            return None
        models, stored = self._models(), StoredFiling(self._account, self._store)
        if models.filing is None or models.filing_scope != stored.scope:
            models.filing, models.filing_scope = stored.load(), stored.scope
        return models.filing

    @property
    def models(self) -> Models:
        return Models(self.spam, self.examples, self.filing)

    def odds(self, messages: Sequence[Features]) -> list[Odds]:
        return self.models.odds(messages)

    def teach(self, taught: Sequence[Taught]) -> None:
        """Each lesson takes the place of any earlier one on the same message."""
        if len(taught) >= max(MANY_LESSONS, len(self._store.lessons) // 10):
            self.weigh_all(taught)
        elif taught:
            headings = {lesson.key: heading for lesson, heading in taught}
            sizes = list(self.spam.taught)
            self.forget(headings)
            models, was_waiting = self.models, self.spam.waiting_for()
            for lesson in interleave(lesson for lesson, _ in taught):
                self._store.lessons.put([(models.learn(lesson), headings[lesson.key])])
            if len(self._store.lessons) > LESSON_LIMIT:
                self.forget(surplus(self._store.lessons.without_features()))
            if was_waiting and not self.spam.waiting_for() and self.spam.unread:
                self.weigh_all()  # Only now can it tell which of the unread mail was spam.
            elif is_outgrown(sizes, self.spam.taught):
                self.weigh_all()
            self._note_readiness()

    def forget(self, keys: Iterable[bytes]) -> None:
        cached, models = self._models(), self.models
        cached.revision = self._new_revision()  # They are kept in step, and need no rebuilding.
        for key in keys:
            if lesson := self._store.lessons.get(key):
                models.forget(lesson)
                self._store.lessons.remove([key])
        self._note_readiness()

    def store_unweighed(self, taught: Iterable[Taught]) -> None:
        """They count for nothing until `weigh_all`."""
        self._store.lessons.put(taught)
        self._new_revision()

    def weigh_all(self, taught: Sequence[Taught] = ()) -> None:
        """Weigh these lessons and the stored ones together, as if all had come at once."""
        stored, headings = self._store.lessons, {lesson.key: heading for lesson, heading in taught}
        with _weighing:
            lessons = {one.key: one for one in [*stored.all(), *(new for new, _ in taught)]}
            dropped = set(surplus(list(lessons.values())) if len(lessons) > LESSON_LIMIT else [])
            wanted = (lesson for key, lesson in lessons.items() if key not in dropped)
            weighed = {lesson.key: lesson for lesson in weigh_together(wanted)}
            stored.remove(lessons.keys() - weighed.keys())
            kept = [weighed[key] for key in lessons if key in weighed]
            old = (one for one in kept if one.key not in headings)
            stored.set_weights(one for one in old if one.weight != lessons[one.key].weight)
            stored.put((one, headings[one.key]) for one in kept if one.key in headings)
        self.rebuild()

    def rebuild(self) -> None:
        """Call this after changing lessons in the store directly."""
        self._new_revision()
        self.refit(always=True)
        self._note_readiness()

    def save_caches(self) -> None:
        """A daemon with more accounts than models in memory reads these for each message."""
        saved, lessons = self._store.counts, self._store.lessons
        if not saved and sum(lessons.per_class(least_weight=1)) >= WORTH_SAVING:
            saved.put(self.spam.counts)
        if (spams := lessons.per_class()[True]) - len(self._store.examples) > UNSAVED_SPAMS:
            self._store.examples.put(spams, *self.examples.arrays())
        StoredFiling(self._account, self._store).save_if_due()

    def refit(self, *, always: bool = False) -> None:
        filing = self.filing if always else self._models().filing
        if filing and (always or filing.refit_due):
            filing.refit()
            self._store.facts.filing_mix = list(filing.mix)

    def _models(self) -> _Cached:
        models, revision = _models_of(self._store.path), self._store.facts.revision
        if models.revision != revision:
            models.revision = revision
            models.spam = models.examples = models.filing = None
        return models

    def _new_revision(self) -> str:
        self._store.facts.revision = revision = secrets.token_hex(8)
        return revision

    def _note_readiness(self) -> None:
        self._store.facts.spam_waits_for = self.spam.waiting_for()
        if filing := self.filing:
            self._store.facts.filing_waits_for = filing.waiting_for()
