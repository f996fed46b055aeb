"""An account's models, kept in step with its stored lessons."""

import secrets
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from mailsorter.config import Account, matches
from mailsorter.learning.features import Features
from mailsorter.learning.filing import FilingModel
from mailsorter.learning.filing.mix import Mix
from mailsorter.learning.lesson import LESSON_LIMIT, Lesson, surplus
from mailsorter.learning.models import LAYOUT, Models
from mailsorter.learning.odds import Odds
from mailsorter.learning.spam import SpamModel
from mailsorter.learning.weighing import interleave, is_outgrown, weigh_together
from mailsorter.mail.folders import INBOX, Role
from mailsorter.store import Store
from mailsorter.store.lessons import Heading

MODELS_IN_MEMORY = 32
WORTH_SAVING = 200  # lessons; fewer are added up about as fast as the saved models are read
UNSAVED = 30  # Up to this many changed lessons are applied to the saved models at each reading.
# This many lessons at once can tilt a small model, so all its lessons are then weighed again.
MANY_LESSONS = 20

Taught = tuple[Lesson, Heading]

# Weighing holds every feature of an account in memory, and threads would not make it faster.
_weighing = threading.Lock()


@dataclass
class _Cached:
    models: Models | None = None
    revision: str = ""
    scope: str = ""


@lru_cache(maxsize=MODELS_IN_MEMORY)
def _models_of(store: Path) -> _Cached:
    return _Cached()


class _Categories:
    """The folders that filing chooses among, and which of them each lesson speaks for."""

    def __init__(self, account: Account, store: Store) -> None:
        self._patterns = account.file_into
        self._filed = {folder.path for folder in store.folders.present(Role.FILED)}
        self._seen = {folder.path for folder in store.folders.by_id().values()}
        self._spelling = {path.casefold(): path for path in self._filed}
        folders = (self._patterns, sorted(self._filed), sorted(self._seen))
        # All that the models depend on, apart from the lessons.
        self.scope = repr((LAYOUT, folders if self._patterns else None))

    def applied_to(self, lessons: Iterable[Lesson]) -> Iterator[Lesson]:
        for lesson in lessons:
            category = self._category(lesson.folder)
            yield lesson if category == lesson.folder else replace(lesson, folder=category)

    def _category(self, folder: str | None) -> str | None:
        """`train` can name a folder in any case, or one that has not been seen yet."""
        if folder is None or folder == INBOX or folder in self._filed:
            return folder
        if folder in self._seen or not any(matches(one, folder) for one in self._patterns):
            return None
        return self._spelling.get(folder.casefold(), folder)


class Learner:
    """Call what changes lessons inside a transaction. If that fails, the models are read again."""

    def __init__(self, account: Account, store: Store) -> None:
        self._account, self._store = account, store

    @property
    def models(self) -> Models:
        cached, revision = _models_of(self._store.path), self._store.facts.revision
        categories = _Categories(self._account, self._store)
        if not cached.models or (cached.revision, cached.scope) != (revision, categories.scope):
            cached.models = self._load(categories)
            cached.revision, cached.scope = revision, categories.scope
        return cached.models

    @property
    def spam(self) -> SpamModel:
        return self.models.spam

    @property
    def filing(self) -> FilingModel | None:
        return self.models.filing

    def models_for_read_mail(self) -> Models:
        """Read mail in the inbox has taught that it belongs there. To clear it is to doubt that.

        It still counts if the owner has never filed its sender, but as old and not as a trend.
        """
        store, headings = self._store, self._store.lessons.headings()
        piled_up, chosen = list[Lesson](), list[Lesson]()
        for one in _Categories(self._account, store).applied_to(store.lessons.each()):
            (piled_up if one.folder == INBOX and one.source.is_inferred else chosen).append(one)
        filed = {headings[one.key].sender for one in chosen if one.folder not in (None, INBOX)}
        filing = FilingModel(chosen)
        filing.refit()
        filing.add(
            replace(one, date=0) for one in piled_up if headings[one.key].sender not in filed
        )
        return replace(self.models, filing=filing)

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
            self.save_caches()

    def forget(self, keys: Iterable[bytes]) -> None:
        models = self.models
        # They are kept in step, and need not be read again.
        _models_of(self._store.path).revision = self._new_revision()
        for key in keys:
            if lesson := self._store.lessons.get(key):
                models.forget(lesson)
                self._store.lessons.remove([key])
        self._note_readiness()

    def store_unweighed(self, taught: Iterable[Taught]) -> None:
        """They count for nothing until `weigh_all`."""
        self._store.saved_models.clear()
        self._store.lessons.put(taught)
        self._new_revision()

    def weigh_all(self, taught: Sequence[Taught] = ()) -> None:
        """Weigh these lessons and the stored ones together, as if all had come at once."""
        stored, headings = self._store.lessons, {lesson.key: heading for lesson, heading in taught}
        self._store.saved_models.clear()  # Most lessons will change.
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
        self._start_afresh(kept)

    def rebuild(self) -> None:
        """Call this after changing lessons in the store directly."""
        self._store.saved_models.clear()
        self._start_afresh(self._store.lessons.each())

    def save_caches(self) -> None:
        """A daemon with more accounts than models in memory reads these for each message."""
        saved, scope = self._store.saved_models, _Categories(self._account, self._store).scope
        changes = saved.changes(scope)
        if changes is None or changes > UNSAVED:
            if len(self._store.lessons) >= WORTH_SAVING:
                saved.put(scope, self.models.packed())
            else:
                saved.clear()

    def refit(self, *, always: bool = False) -> None:
        if (filing := self.filing) and (always or filing.refit_due):
            filing.refit()
            self._store.facts.filing_mix = list(filing.mix)

    def _start_afresh(self, lessons: Iterable[Lesson]) -> None:
        """Build, fit and save the models of these, which are all that the store holds."""
        models, categories = self._empty_models(), _Categories(self._account, self._store)
        models.add(categories.applied_to(lessons))
        cached = _models_of(self._store.path)
        cached.models, cached.scope = models, categories.scope
        cached.revision = self._new_revision()
        self.refit(always=True)
        self._note_readiness()
        self.save_caches()

    def _empty_models(self) -> Models:
        mix = self._store.facts.filing_mix
        filing = FilingModel((), Mix(*mix) if mix else None) if self._account.file_into else None
        return Models(filing=filing)

    def _load(self, categories: _Categories) -> Models:
        store, models = self._store, self._empty_models()
        if saved := store.saved_models.get(categories.scope):
            models.unpack(saved.parts)
            for lesson in saved.gone:
                models.forget(lesson)
        models.add(categories.applied_to(saved.come if saved else store.lessons.each()))
        return models

    def _new_revision(self) -> str:
        self._store.facts.revision = revision = secrets.token_hex(8)
        return revision

    def _note_readiness(self) -> None:
        models, facts = self.models, self._store.facts
        facts.spam_waits_for = models.spam.waiting_for()
        if models.filing:
            facts.filing_waits_for = models.filing.waiting_for()
