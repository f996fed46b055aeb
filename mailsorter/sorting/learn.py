"""Learn without a drag: from the mail that was already there, and from mail that is left alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import batched, zip_longest

from mailsorter.config import Account
from mailsorter.imap.link import Spot
from mailsorter.learning.lesson import UNREAD_LIMIT, Source
from mailsorter.learning.models import Models
from mailsorter.mail.folders import INBOX, Flag, Role
from mailsorter.policy.belief import believes
from mailsorter.sorting.learner import Learner, Taught
from mailsorter.sorting.memory import StoredMemory
from mailsorter.sorting.reader import Reader
from mailsorter.sorting.report import Report
from mailsorter.store import Store
from mailsorter.store.log import LEFT_ALONE, Action, LogEntry
from mailsorter.tracking.records import Folder, Label, Message, Placer, label_of

EACH_CLASS = 2000  # the newest spam, and the newest good mail
FOR_FILING = 2000  # shared among the `file_into` folders, so that quiet ones are learned too
EACH_FOLDER = range(20, 500)
THIN_INBOX = 20
# The roles whose history is still learned if a folder is first read after the first run.
SEEDED_LATE = (Role.FILED, Role.SPAM, Role.INBOX)
WORTH_LEARNING = 20  # messages of a folder's history; a model does not miss fewer
BATCH = 250  # messages in memory
AT_ONCE = 1000  # "Mark all as read" must not make it download a whole archive.
UNREAD = Label(False, None, Source.UNREAD)  # With no folder: nobody has said where it belongs.

Candidate = tuple[Message, Label]


@dataclass
class Teacher:
    """Each kind of mail is selected in its own way. Then `believes` decides on all alike."""

    account: Account
    reader: Reader
    store: Store
    report: Report

    @property
    def _learner(self) -> Learner:
        return Learner(self.account, self.store)

    def learn_history(self) -> None:
        """On a first run, and in a folder that has newly been given a job."""
        store, report, first_run = self.store, self.report, not self.store.facts.seeded
        folders = store.folders.present(*SEEDED_LATE)
        due = [one for one in folders if not one.seeded and one.path not in report.unreadable]
        unread_due = store.facts.unread_done is None and INBOX not in report.unreadable
        if not (first_run or due or unread_due):
            return
        wanted = [(m, new) for m, new in history(store, due, first_run) if _is_news(new, m.label)]
        # Lessons are committed as they come, so that a first run resumes if it is interrupted.
        spam = Counter[bool]()
        for batch in batched(wanted, BATCH):
            taught = self._believed(batch, models=None)
            with store.transaction():
                self._learner.store_unweighed(taught)
            spam.update(lesson.spam for lesson, _ in taught)
            report.progress("Learning", spam.total(), len(wanted))
        old_unread = self._old_unread() if unread_due else []
        unread = self._believed(_unlearned(old_unread), None, "Learning unread mail")

        with store.transaction():
            if unread_due and INBOX not in report.unreadable:
                ids = (one.id for one in old_unread if one.placed_by is not Placer.HISTORY)
                store.facts.unread_done = max(ids, default=0)
            for folder in due:
                if folder.role is Role.FILED:
                    store.lessons.refile(folder)
            store.folders.mark_seeded(one for one in due if one.path not in report.unreadable)
            store.facts.seeded = True
            if first_run or spam or unread:
                self._learner.weigh_all(unread)
                good = spam[False] + len(self._still_held(unread))
                reason = f"{good:,} good and {spam[True]:,} spam messages that were already there"
                self._log([LogEntry.without_message(report.now, Action.LEARNED, "history", reason)])
            else:
                self._learner.rebuild()

    def learn_what_was_missed(self, spots: Iterable[Spot]) -> None:
        """If the server could not read a folder's history in an outage, it is due again."""
        folders = {folder.name: folder for folder in self.store.folders.present()}
        missed = Counter(
            folder
            for spot in spots
            if (folder := folders.get(spot.folder)) and 0 < spot.uid < folder.first_uidnext
        )
        self.store.folders.mark_seeded((f for f in missed if missed[f] >= WORTH_LEARNING), False)

    def learn_from_silence(self) -> None:
        """From mail that has lain for `settle_time`, if the owner has been at the mailbox since."""
        folders, long_enough = self.store.folders, self.report.now - self.account.settle_time
        self._learn_rested([one for one in folders.present() if one.role.is_kept], long_enough)
        # Spam alone would tilt the model, so it waits until some good mail has been learned too.
        since = min(long_enough, self.store.facts.last_good_lesson)
        self._learn_rested(folders.present(Role.SPAM), since)
        self._learn_unread(long_enough)

    def _learn_rested(self, places: list[Folder], since: float) -> None:
        store, acts = self.store, self.store.facts.acts
        if not (rested := store.messages.rested(places, since, acts, AT_ONCE)):
            return
        candidates = [(one, label) for one in rested if (label := _silent_label(one))]
        taught = self._believed(candidates, self._learner.models, "Learning")
        keys = {lesson.key for lesson, _ in taught}
        with store.transaction():
            store.messages.end_rest(places, since, acts)
            store.messages.mark_agreed(one for one in rested if one.key in keys)
            if any(not lesson.spam for lesson, _ in taught):
                store.facts.last_good_lesson = self.report.now
            self._teach(taught)

    def _learn_unread(self, since: float) -> None:
        store, facts = self.store, self.store.facts
        if facts.unread_acts != facts.acts:
            with store.transaction():
                facts.unread_acts, facts.unread_passed_over = facts.acts, store.messages.last_id()
        done, last = facts.unread_done, facts.unread_passed_over
        if done is None or done >= last:
            return
        places = store.folders.present(Role.INBOX, Role.BULK)
        due = store.messages.until_unread_since(places, range(done + 1, last + 1), since)
        wanted = _unlearned(store.messages.unread_among(places, due, UNREAD_LIMIT))
        taught = self._believed(wanted, self._learner.models, "Learning") if wanted else []
        with store.transaction():
            facts.unread_done = due.stop - 1
            self._teach(taught)

    def _old_unread(self) -> list[Message]:
        """What has come since the last pass is still to be judged."""
        long_enough = self.store.facts.last_pass - self.account.settle_time
        places = self.store.folders.present(Role.INBOX, Role.BULK)
        newest = self.store.messages.newest_unread(places, UNREAD_LIMIT)
        return [m for m in newest if m.placed_by is Placer.HISTORY or m.arrived < long_enough]

    def _believed(
        self, candidates: Sequence[Candidate], models: Models | None, task: str = ""
    ) -> list[Taught]:
        labels = {message.id: label for message, label in candidates}
        memory, taught = StoredMemory(self.account, self.store), []
        for batch in batched(candidates, BATCH):
            readings = self.reader.read([message for message, _ in batch], task)
            features = [one.features for one in readings]
            all_odds = models.odds(features, defer_filing=True) if models else []
            for one, odds in zip_longest(readings, all_odds):
                lesson, heading = one.taught_as(labels[one.message.id], one.message.arrived)
                if believes(lesson, one.mail, memory, odds):
                    taught.append((lesson, heading))
        return taught

    def _teach(self, taught: Sequence[Taught]) -> None:
        self._learner.teach(taught)
        now = self.report.now
        self._log(
            LogEntry(now, Action.LEARNED, one.key, *heading, category, LEFT_ALONE)
            for one, heading in self._still_held(taught)
            for category in [Label(one.spam, one.folder, one.source).category]
        )

    def _still_held(self, taught: Sequence[Taught]) -> list[Taught]:
        """Weighing many at once can leave some out."""
        return [one for one in taught if self.store.lessons.get(one[0].key)]

    def _log(self, entries: Iterable[LogEntry]) -> None:
        for entry in entries:
            self.store.log.add(entry)
            self.report.announce(entry)


def history(store: Store, due: list[Folder], everything: bool) -> list[Candidate]:
    """The mail to learn from, oldest first."""
    folders, newest = store.folders, store.messages.history
    share = FOR_FILING // max(len(folders.present(Role.FILED)), 1)
    share = min(max(share, EACH_FOLDER.start), EACH_FOLDER.stop)
    spam = [folder for folder in due if folder.role is Role.SPAM]
    chosen = [m for folder in due if folder not in spam for m in newest([folder], share)]
    # After the first run, what was delivered to a spam folder has its `settle_time` like the rest.
    chosen += [m for m in newest(spam, EACH_CLASS) if everything or m.placed_by is Placer.HISTORY]
    archive_is_inbox = False
    if everything:
        chosen += newest([f for f in folders.present() if f.role.is_kept], EACH_CLASS)
        # With an empty inbox, only the archive can show which mail the owner does not file.
        archive_is_inbox = len(newest(folders.present(Role.INBOX), THIN_INBOX)) < THIN_INBOX

    def label(place: Folder) -> Label:
        plain = label_of(place, Source.HISTORY)
        stands_in = archive_is_inbox and not (plain.spam or plain.folder)
        return plain._replace(folder=INBOX) if stands_in else plain

    distinct = sorted({m.id: m for m in chosen}.values(), key=lambda m: (m.arrived, m.id))
    return [(message, label(message.place)) for message in distinct if message.place]


def _unlearned(unread: Iterable[Message]) -> list[Candidate]:
    return [(message, UNREAD) for message in unread if not message.label]


def _is_news(label: Label, old: Label | None) -> bool:
    """A folder that turns out to be for spam may have been learned as good."""
    if not old or old.source is Source.UNREAD:
        return True
    return old.source is Source.HISTORY and old.spam != label.spam


def _silent_label(message: Message) -> Label | None:
    if not (copy := message.copy):
        return None
    label, old = label_of(copy.folder, Source.SILENCE), message.label
    if old and not old.source.is_inferred:
        return None  # The owner has said what it is.
    if old and old.spam == label.spam and old.source is not Source.UNREAD:
        return None  # It is learned already.
    roles = {other.folder.role for other in message.copies if other.is_live}
    if Role.SPAM in roles and roles & {Role.INBOX, Role.FILED, Role.BULK, Role.KEPT}:
        return None  # It has been copied from one to the other, and the drag is not finished.
    return label if label.spam or Flag.SEEN in copy.flags else None
