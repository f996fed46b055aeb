"""One pass. It serves start-up, a poll, an IDLE wake-up and recovery from a crash alike."""

import sys
from dataclasses import dataclass, field

from mailsorter.errors import ConnectionLost, Unanswered
from mailsorter.mail.folders import INBOX, Role
from mailsorter.sorting.creation import create_missing
from mailsorter.sorting.digest import send_digest_if_due
from mailsorter.sorting.faults import remembering_faults
from mailsorter.sorting.file_read import file_read_mail
from mailsorter.sorting.folders import FolderLister, Survey
from mailsorter.sorting.follow import follow_changes
from mailsorter.sorting.identify import identify_history
from mailsorter.sorting.judge import judge, preview_bulk, queue_backlog, recall_ruled_moves
from mailsorter.sorting.layout import Layout
from mailsorter.sorting.moves import await_answers, send_moves
from mailsorter.sorting.observe import glance, observe
from mailsorter.sorting.renames import as_renamed, follow_renames, report_renames
from mailsorter.sorting.seed import seed
from mailsorter.sorting.senders import reread
from mailsorter.sorting.silence import learn_from_silence
from mailsorter.sorting.work import Work
from mailsorter.store.entries import Action

FORGET_AFTER = 30 * 86400  # A folder or message that has gone may return within this time.
VANISHED_LIMIT = 5000
LOOKS = 5  # If mail is still moving after so many looks in a row, the rest waits for the next pass.
FLAG_CHECKS = 10  # Without CONDSTORE, a pass reads the flags of this many quiet folders.


@dataclass
class Sorter:
    """Runs an account's passes. All that must outlast a crash is in the store, and not here."""

    backlog: bool = False  # whether unread mail from before the first run is still to be queued
    _flags_checked: dict[str, float] = field(default_factory=dict)
    _lister: FolderLister = field(default_factory=FolderLister)
    _has_observed: bool = False  # in full, in this pass
    _preview_since: float = 0  # in a dry run, when the passes began that are not yet summed up

    def run_pass(self, work: Work) -> None:
        with remembering_faults(work):
            self._do_the_rest(work, self._sort_new_mail(work))

    def _sort_new_mail(self, work: Work) -> Layout:
        survey, self._has_observed = self._survey(work), False
        # Judging bulk needs to know what the owner has read, and only a full look finds that out.
        may_glance = self._flags_checked or not work.account.bulk_folder
        if may_glance and _is_new_mail_next(work, survey):
            # If mail has left a folder, only a full look can tell where it went.
            if glance(work, survey) or follow_changes(work):
                survey = self._survey(work)
            else:
                layout = self._judge_and_move(work, survey.layout)
                if self._has_observed:  # A move is followed by a full look anyway.
                    return layout
        return self._judge_and_move(work, self.catch_up(work, survey))

    def _do_the_rest(self, work: Work, layout: Layout) -> None:
        """All of this can wait until new mail has been dealt with."""
        if file_read_mail(work):
            self.move(work, layout)
        learn_from_silence(work)
        send_digest_if_due(work)
        work.unfinished = identify_history(work) or await_answers(work)
        if self.backlog and not work.unfinished:
            queue_backlog(work, layout)
            self.backlog, work.unfinished = False, True
        if work.session.read_only:
            self._preview_since = self._preview_since or work.now
            if not work.unfinished:
                preview_bulk(work, self._preview_since)
                self._preview_since = 0
        with work.store.transaction():
            if work.done[Action.LEARNED]:
                work.learner.refit()
            work.learner.save_caches()
            _trim_store(work)
            work.store.facts.last_pass = work.now

    def _judge_and_move(self, work: Work, layout: Layout) -> Layout:
        reread(work)
        seed(work)
        recall_ruled_moves(work, layout)
        layout = self.move(work, layout)  # what an earlier pass left undone
        while judge(work, layout):
            work.refusals.clear()  # An old move that always fails must not use up the tries.
            layout = self.move(work, layout)
        return layout

    def catch_up(self, work: Work, survey: Survey | None = None) -> Layout:
        """Observe and track until the store says where everything is."""
        layout = self._look(work, survey)
        if not work.store.facts.last_pass:
            if INBOX in work.unreadable:  # Its old mail would look new at the next pass.
                raise ConnectionLost(work.warnings[-1])
            work.store.facts.last_pass = work.now
        for _ in range(LOOKS):
            if not follow_changes(work):
                break
            layout = self._look(work)
        return layout

    def move(self, work: Work, layout: Layout) -> Layout:
        """Carry out the moves that are due, and see each one through."""
        while _send_moves(work, layout):
            layout = self.catch_up(work)
        return layout

    def _look(self, work: Work, survey: Survey | None = None) -> Layout:
        """Mail that has left a folder may have gone to one that had just been observed."""
        for _ in range(LOOKS):
            layout, mail_left = self._observe(work, survey)
            if not mail_left:
                break
            survey = None
        return layout

    def _survey(self, work: Work) -> Survey:
        work.account = as_renamed(work.account, work.store)
        survey = self._lister.survey(work.session, work.account)
        for change in follow_renames, create_missing:
            if change(work, survey.layout):
                survey = self._lister.survey(work.session, work.account)
        mistakes = survey.layout.mistakes
        work.warnings += mistakes.get("file_into", []) + mistakes.get("rules", [])
        work.warnings += survey.layout.warnings
        report_renames(work, survey.layout)
        return survey

    def _observe(self, work: Work, survey: Survey | None = None) -> tuple[Layout, bool]:
        survey = survey or self._survey(work)
        self._has_observed = True
        return survey.layout, observe(work, survey, self._flags_due(work, survey.layout))

    def _flags_due(self, work: Work, layout: Layout) -> set[str]:
        """Every folder at first. After that they take turns, since each costs round trips."""
        checked, names = self._flags_checked, [folder.name for folder in layout.folders]
        fresh_since = work.now - work.account.poll_interval / 2
        stale = [n for n in names if n in checked and not fresh_since <= checked[n] <= work.now]
        due = {name for name in names if name not in checked}
        if work.now not in checked.values():
            due.update(sorted(stale, key=checked.__getitem__)[:FLAG_CHECKS])
        checked.update(dict.fromkeys(due, work.now))
        return due


def _is_new_mail_next(work: Work, survey: Survey) -> bool:
    """Whether mail has come and no older work is waiting. Older work needs a full look."""
    store, status = work.store, survey.statuses.get(INBOX)
    if not (store.facts.seeded and (inboxes := store.folders.present(Role.INBOX))):
        return False
    has_grown = status is not None and status.uidnext > inboxes[0].status.uidnext
    messages = store.messages
    return (has_grown or work.session.mail_announced) and not (
        messages.changed(1, sys.maxsize)
        or messages.waiting(1, but=())
        or messages.ready_to_move()
        or _may_have_finished_a_drag(work, survey)
    )


def _may_have_finished_a_drag(work: Work, survey: Survey) -> bool:
    """Some mail clients end a drag by flagging its source as deleted, which a glance misses."""
    if work.session.has("X-GM-EXT-1"):  # It has one modseq for all, and expunges at once.
        return False
    return any(
        status.uidnext == folder.status.uidnext and status.modseq != folder.status.modseq
        for folder in work.store.folders.present(Role.SPAM, Role.UNKNOWN, Role.BULK)
        if (status := survey.statuses.get(folder.name))
    )


def _send_moves(work: Work, layout: Layout) -> bool:
    try:
        return send_moves(work, layout)
    except Unanswered as error:  # Looking will show what came of it.
        work.log(f"reconnected: {error}")
        return True


def _trim_store(work: Work) -> None:
    store = work.store
    store.log.trim()
    if work.saw_change:
        store.senders.trim()
    store.messages.drop_vanished(work.now - FORGET_AFTER, VANISHED_LIMIT)
    store.folders.drop_gone(work.now - FORGET_AFTER)
