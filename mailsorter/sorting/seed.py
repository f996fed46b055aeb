"""Learn from the mail that was already there: on a first run, and in a new `file_into` folder."""

from itertools import batched

from mailsorter.learning.lesson import Source
from mailsorter.mail.folders import INBOX, Role
from mailsorter.sorting.unread import unread_so_far
from mailsorter.sorting.work import Work
from mailsorter.store.entries import Action, LogEntry
from mailsorter.tracking.records import Folder, Label, Message, Placer, label_of

EACH_CLASS = 2000  # the newest spam, and the newest good mail
FOR_FILING = 2000  # shared among the `file_into` folders, so that quiet ones are learned too
EACH_FOLDER = range(20, 500)
THIN_INBOX = 20
# The roles whose history is still learned if a folder is first read after the first run.
SEEDED_LATE = (Role.FILED, Role.SPAM, Role.INBOX)


def seed(work: Work) -> None:
    store, first_run = work.store, not work.store.facts.seeded
    folders = store.folders.present(*SEEDED_LATE)
    due = [one for one in folders if not one.seeded and one.path not in work.unreadable]
    # A store from before unread mail was learned catches up on it here too.
    unread_due = store.facts.unread_done is None and INBOX not in work.unreadable
    if not (first_run or due or unread_due):
        return
    # Lessons are committed as they come, so that a first run resumes if it is interrupted.
    wanted = [(m, label) for m, label in history(work, due, first_run) if _is_news(label, m.label)]
    memory, spam, good = work.memory, 0, 0
    for batch in batched(wanted, 250):
        labels = {message.id: label for message, label in batch}
        taught = [
            reading.taught_as(label, reading.message.arrived)
            for reading in work.read([message for message, _ in batch])
            if (label := labels[reading.message.id]).spam
            or not memory.is_own(reading.mail.headers.sender)
        ]
        with store.transaction():
            work.learner.store_unweighed(taught)
        spam += sum(lesson.spam for lesson, _ in taught)
        good += sum(not lesson.spam for lesson, _ in taught)
        work.progress("Learning", spam + good, len(wanted))
    unread, unread_done = unread_so_far(work) if unread_due else ([], None)

    with store.transaction():
        if unread_due and INBOX not in work.unreadable:
            store.facts.unread_done = unread_done
        for folder in due:
            if folder.role is Role.FILED:
                store.lessons.refile(folder)
        store.folders.mark_seeded(folder for folder in due if folder.path not in work.unreadable)
        store.facts.seeded = True
        if first_run or good or spam or unread:
            work.learner.weigh_all(unread)
            good += sum(bool(store.lessons.get(lesson.key)) for lesson, _ in unread)
            reason = f"{good:,} good and {spam:,} spam messages that were already there"
            entry = LogEntry.without_message(work.now, Action.LEARNED, "history", reason)
            store.log.add(entry)
            work.announce(entry)
        else:
            work.learner.rebuild()


def _is_news(label: Label, old: Label | None) -> bool:
    """A folder that turns out to be for spam may have been learned as good."""
    if not old or old.source is Source.UNREAD:
        return True
    return old.source is Source.HISTORY and old.spam != label.spam


def history(work: Work, due: list[Folder], everything: bool) -> list[tuple[Message, Label]]:
    """The mail to learn from, oldest first."""
    folders, newest = work.store.folders, work.store.messages.history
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
