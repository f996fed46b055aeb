"""One pass, as the list of its steps.

It serves start-up, a poll, an IDLE wake-up and recovery from a crash alike.
"""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial

from mailsorter.config import Account
from mailsorter.errors import ConnectionLost
from mailsorter.imap.link import Faults
from mailsorter.imap.session import Session, connect
from mailsorter.mail.folders import INBOX, Role
from mailsorter.sorting.backlog import Backlog, Clearer
from mailsorter.sorting.digest import Digester
from mailsorter.sorting.expunge import Expunger
from mailsorter.sorting.folders import FolderKeeper, FolderLister, Survey
from mailsorter.sorting.follow import Follower
from mailsorter.sorting.identify import Identifier
from mailsorter.sorting.judge import Judge
from mailsorter.sorting.layout import Layout
from mailsorter.sorting.learn import Teacher
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.move import Mover
from mailsorter.sorting.observe import FlagRota, Observer
from mailsorter.sorting.ownership import match_store_to_mailbox
from mailsorter.sorting.reader import Downloaded, Reader
from mailsorter.sorting.report import Report
from mailsorter.store import Store, scratch_copy, writing
from mailsorter.store.log import Action

FORGET_AFTER = 30 * 86400  # A folder or message that has gone may return within this time.
VANISHED_LIMIT = 5000
LOOKS = 5  # If mail is still moving after so many looks in a row, the rest waits for the next pass.


@dataclass
class BetweenPasses:
    """What one pass hands to the next. All that must outlast a crash is in the store instead."""

    backlog: Backlog | None = None
    rota: FlagRota = field(default_factory=FlagRota)
    lister: FolderLister = field(default_factory=FolderLister)


class Pass:
    def __init__(
        self, session: Session, store: Store, report: Report, kept: BetweenPasses | None = None
    ) -> None:
        account, kept = report.account, kept or BetweenPasses()
        self.session, self.store, self.report, self._kept = session, store, report, kept
        self.unfinished = False  # whether another pass should follow at once

        # Each step has only what it may touch. With no session, it changes nothing on the server.
        self.reader = reader = Reader(session, report, partial(_note_forms, account, store))
        self.folders = FolderKeeper(account, session, store, report, kept.lister)
        self.identifier = Identifier(account, reader, store, report)
        self.observer = Observer(account, session, store, report, self.identifier, kept.rota)
        expunger, has_labels = Expunger(session, store, report), session.has("X-GM-EXT-1")
        self.follower = Follower(account, reader, expunger, store, report, has_labels)
        self.teacher = Teacher(account, reader, store, report)
        self.judge = Judge(account, reader, store, report)
        self.clearer = Clearer(account, reader, self.judge, store, report)
        self.mover = Mover(session, store, report)
        self.digester = Digester(account, reader, session.append_to_inbox, store, report)

    def run(self) -> None:
        with self._remembering_faults():
            survey = self.folders.survey()
            if self._is_new_mail_next(survey):
                self._sort_arrivals_at_once(survey)
                survey = self.folders.survey()
            layout = self.catch_up(survey)
            self._learn_old_mail()
            self._recall_moves(layout)
            layout = self.move(layout)
            while self.judge.judge(layout):
                self.mover.refusals.clear()  # A move that always fails must not use up the tries.
                layout = self.move(layout)
            if self.judge.file_read_mail():
                layout = self.move(layout)
            self.teacher.learn_from_silence()
            self.unfinished = self.identifier.identify_history() or self.mover.await_answers()
            self._clear_backlog(layout)
            if not self._kept.backlog or self._kept.backlog.is_finished:
                self.digester.send_if_due()
            self._tidy_up()

    def catch_up(self, survey: Survey | None = None) -> Layout:
        """Observe and follow until the store says where everything is."""
        layout = self._look(survey or self.folders.survey())
        if not self.store.facts.last_pass:
            if INBOX in self.report.unreadable:  # Its old mail would look new at the next pass.
                raise ConnectionLost(self.report.warnings[-1])
            self.store.facts.last_pass = self.report.now
        for _ in range(LOOKS):
            if not self.follower.follow():
                break
            layout = self._look(self.folders.survey())
        return layout

    def move(self, layout: Layout) -> Layout:
        """Carry out the moves that are due, and see each one through."""
        while self.mover.send(layout):
            layout = self.catch_up()
        return layout

    def _look(self, survey: Survey) -> Layout:
        """Mail that has left a folder may have gone to one that had just been observed."""
        for _ in range(LOOKS - 1):
            if not self.observer.observe(survey):
                return survey.layout
            survey = self.folders.survey()
        self.observer.observe(survey)
        return survey.layout

    def _learn_old_mail(self) -> None:
        self.identifier.reread()
        self.teacher.learn_history()

    def _recall_moves(self, layout: Layout) -> None:
        """The moves of a dry run pile up, and each slice of a backlog would read them all again."""
        backlog = self._kept.backlog
        if not (self.report.dry_run and backlog and backlog.number):
            self.judge.recall_ruled_moves(layout)

    def _sort_arrivals_at_once(self, survey: Survey) -> None:
        """It saves round trips. If mail has left a folder, only `catch_up` can tell where to."""
        if not (self.observer.observe_arrivals(survey) or self.follower.follow()):
            self._learn_old_mail()
            self.judge.judge(survey.layout)
            self.mover.send(survey.layout)

    def _is_new_mail_next(self, survey: Survey) -> bool:
        """Whether mail has come and no older work is waiting."""
        store, status = self.store, survey.statuses.get(INBOX)
        if not (store.facts.seeded and (inboxes := store.folders.present(Role.INBOX))):
            return False
        if self.report.account.bulk_folder and not self._kept.rota:
            return False  # What the owner has read since the last run bears on the verdicts.
        has_grown = status is not None and status.uidnext > inboxes[0].status.uidnext
        return (has_grown or self.session.mail_announced) and not (
            store.messages.changed(1, sys.maxsize)
            or store.messages.waiting(1, but=())
            or store.messages.ready_to_move()
            or self._may_have_finished_a_drag(survey)
        )

    def _may_have_finished_a_drag(self, survey: Survey) -> bool:
        """Some mail clients end a drag by flagging its source as deleted."""
        if self.session.has("X-GM-EXT-1"):  # It has one modseq for all, and expunges at once.
            return False
        return any(
            status.uidnext == folder.status.uidnext and status.modseq != folder.status.modseq
            for folder in self.store.folders.present(Role.SPAM, Role.UNKNOWN, Role.BULK)
            if (status := survey.statuses.get(folder.name))
        )

    def _clear_backlog(self, layout: Layout) -> None:
        """It waits until all the old mail has been identified, so that the evidence is whole."""
        backlog = self._kept.backlog
        if backlog and not (backlog.is_finished or self.unfinished):
            self.clearer.clear_a_slice(backlog, layout)
            self.move(layout)
            self.unfinished = not backlog.is_finished

    def _tidy_up(self) -> None:
        store, now = self.store, self.report.now
        learner = Learner(self.report.account, store)
        with store.transaction():
            if self.report.done[Action.LEARNED]:
                learner.refit()
            learner.save_caches()
            if self.report.done or self.observer.saw_change:
                store.log.trim(spare_backlogs_since=now - FORGET_AFTER)
            if self.observer.saw_change:
                store.senders.trim()
            store.messages.drop_vanished(now - FORGET_AFTER, VANISHED_LIMIT)
            store.folders.drop_gone(now - FORGET_AFTER)
            store.facts.last_pass = now

    @contextmanager
    def _remembering_faults(self) -> Iterator[None]:
        faults = Faults(self.report.now, self.store.facts.faults)
        self.session.mind(faults)
        self.teacher.learn_what_was_missed(faults.newly_due())
        try:
            yield
        finally:
            self.store.facts.faults = faults.to_save()


def _note_forms(account: Account, store: Store, readings: Sequence[Downloaded]) -> None:
    """Whichever step has read a body, its form is evidence for the bulk folder."""
    if readings and account.bulk_folder:
        with store.transaction():
            store.senders.note_forms((one.message.id, one.mail.form) for one in readings)


@contextmanager
def borrowing(account: Account, *, dry_run: bool = False) -> Iterator[Pass]:
    """The steps of a pass, for a command. A daemon's own passes wait until it is done."""
    with (
        scratch_copy(account.store_path) if dry_run else nullcontext(account.store_path) as path,
        connect(account, read_only=dry_run) as session,
    ):
        match_store_to_mailbox(account, session, path)
        with writing(path) as store:
            yield Pass(session, store, Report(account, time.time(), dry_run))
