"""An account's filing model, made from the saved index or else from the stored lessons."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from mailsorter.config import Account, matches
from mailsorter.learning.filing import FilingModel
from mailsorter.learning.filing.mix import Mix
from mailsorter.learning.filing.model import LAYOUT, Packed
from mailsorter.learning.lesson import Lesson
from mailsorter.mail.folders import INBOX, Role
from mailsorter.store import Store

UNSAVED = 20  # Up to this many changed lessons are applied to the saved index each time it is read.
TOO_MANY_CHANGES = 500  # From here on it is as quick to start again.


class StoredFiling:
    def __init__(self, account: Account, store: Store) -> None:
        self._store, self._patterns = store, account.file_into
        self._filed = {folder.path for folder in store.folders.present(Role.FILED)}
        self._seen = {folder.path for folder in store.folders.by_id().values()}
        self._spelling = {path.casefold(): path for path in self._filed}
        # All that a model depends on, apart from the lessons.
        self.scope = repr((LAYOUT, self._patterns, sorted(self._filed), sorted(self._seen)))

    def load(self) -> FilingModel:
        store, mix = self._store, Mix.of_json(self._store.facts.filing_mix)
        changes, saved = store.filing.changes(self.scope), store.filing.get(self.scope)
        if saved is None or changes is None or len(changes) >= TOO_MANY_CHANGES:
            return FilingModel(self._usable(store.lessons.for_filing()), mix)
        model = FilingModel.unpacked(Packed(*saved), mix)
        for key in changes:
            model.forget(key)
        model.add(self._usable(filter(None, map(store.lessons.get, changes))))
        return model

    def save_if_due(self) -> None:
        saved = self._store.filing
        if not self._patterns:
            saved.clear()
        elif (changes := saved.changes(self.scope)) is None or len(changes) > UNSAVED:
            saved.put(self.scope, self.load().packed())

    def _usable(self, lessons: Iterable[Lesson]) -> Iterator[Lesson]:
        for lesson in lessons:
            if category := self._category(lesson.folder):
                yield lesson if category == lesson.folder else replace(lesson, folder=category)

    def _category(self, folder: str | None) -> str | None:
        """What a lesson's folder counts as. `train` can name one in any case, or unseen."""
        if folder is None or folder == INBOX or folder in self._filed:
            return folder
        if folder in self._seen or not any(matches(one, folder) for one in self._patterns):
            return None
        return self._spelling.get(folder.casefold(), folder)
