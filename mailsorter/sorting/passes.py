"""One pass. It serves start-up, a poll, an IDLE wake-up and recovery from a crash alike."""

from dataclasses import dataclass, field

from mailsorter.errors import ConnectionLost, FolderError, Unanswered, UsageError
from mailsorter.mail.mailbox import INBOX, Role
from mailsorter.sorting.digest import send_digest_if_due
from mailsorter.sorting.faults import remembering_faults
from mailsorter.sorting.folders import NEW_SPAM_FOLDER, Layout, survey_with_statuses
from mailsorter.sorting.follow import follow_changes
from mailsorter.sorting.identify import identify_history
from mailsorter.sorting.judge import judge
from mailsorter.sorting.moves import await_answers, send_moves
from mailsorter.sorting.observe import observe
from mailsorter.sorting.renames import as_renamed, follow_renames, report_renames
from mailsorter.sorting.seed import seed
from mailsorter.sorting.senders import reread_senders
from mailsorter.sorting.settle import settle
from mailsorter.sorting.work import Work
from mailsorter.store.records import Action

PATIENCE = 30 * 86400  # for a folder or a message that has gone to come back
VANISHED_KEPT = 5000
LOOKS = 5  # in a row while mail keeps moving, before what is left waits for the next pass
FLAG_CHECKS = 10  # without CONDSTORE, how many quiet folders a pass looks into


@dataclass
class Sorter:
    """Runs an account's passes. Nothing that matters is lost with it: that is in the store."""

    backlog: bool = False  # whether unread mail from before the first run is still to be queued
    _flags_checked: dict[str, float] = field(default_factory=dict)

    def run_pass(self, work: Work) -> None:
        with remembering_faults(work):
            self._sort(work)

    def _sort(self, work: Work) -> None:
        layout = self.catch_up(work)
        reread_senders(work)
        seed(work)

        layout = self.move(work, layout)  # what an earlier pass left undone
        while judge(work, layout):
            work.refusals.clear()  # An old move that always fails must not use up the tries.
            layout = self.move(work, layout)

        # The rest can wait until new mail has been dealt with.
        settle(work)
        send_digest_if_due(work)
        work.unfinished = identify_history(work) or await_answers(work)
        with work.store.transaction():
            if self.backlog and not work.unfinished:
                work.store.messages.queue_backlog()
                self.backlog, work.unfinished = False, True
            if work.done[Action.LEARNED]:
                work.learner.refit()
            work.learner.save_counts()
            _tidy(work)
            work.store.facts.last_pass = work.now

    def catch_up(self, work: Work) -> Layout:
        """Observe and plan until the store says where everything is."""
        layout = self._look(work)
        if not work.store.facts.last_pass:
            if INBOX in work.unreadable:  # What it holds now must never be taken for new mail.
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

    def _look(self, work: Work) -> Layout:
        """Mail that has left a folder may have gone to one that had just been observed."""
        for _ in range(LOOKS):
            layout, mail_left = self._observe(work)
            if not mail_left:
                break
        return layout

    def _observe(self, work: Work) -> tuple[Layout, bool]:
        work.account = as_renamed(work.account, work.store)
        layout, statuses = survey_with_statuses(work.session, work.account)
        for change in follow_renames, _create_missing:
            if change(work, layout):
                layout, statuses = survey_with_statuses(work.session, work.account)
        work.warnings += layout.mistakes.get("file_into", []) + layout.warnings
        report_renames(work, layout)
        return layout, observe(work, layout, statuses, self._flags_due(work, layout))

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


def _send_moves(work: Work, layout: Layout) -> bool:
    try:
        return send_moves(work, layout)
    except Unanswered as error:  # Looking will show what came of it.
        work.log(f"reconnected: {error}")
        return True


def _create_missing(work: Work, layout: Layout) -> bool:
    """Returns whether it made a folder. A spam folder that has gone is waited for, not replaced."""
    account, session = work.account, work.session
    if clash := layout.mistakes.get("unknown_folder"):
        raise UsageError(clash[0])
    missing = [path for path, known in layout.created.items() if not known]
    if not layout.spam:
        known = work.store.folders.by_id().values()
        had = {folder.path.casefold() for folder in known if folder.role is Role.SPAM}
        if account.spam_folder and account.spam_folder.casefold() not in had:
            # If it is misspelt, the real one could be learned as good mail.
            raise UsageError("\n".join(layout.mistakes["spam_folder"]))
        if not had:
            missing.append(NEW_SPAM_FOLDER)
    if session.read_only or not session.can_move:
        return False
    made = [path for path in missing if _create(work, path)]
    return bool(made)


def _create(work: Work, path: str) -> bool:
    # A server that does not say where folders go may want them under the inbox.
    for choice in [path] if work.session.has("NAMESPACE") else [path, f"{INBOX}/{path}"]:
        try:
            work.session.create(choice)
        except FolderError as error:
            refusal = error
        else:
            work.log(f"created the folder {choice}")
            return True
    work.warnings.append(f"Cannot create the folder {path}: {refusal}")
    return False


def _tidy(work: Work) -> None:
    store = work.store
    store.events.trim()
    store.messages.drop_vanished(work.now - PATIENCE, VANISHED_KEPT)
    store.folders.drop_gone(work.now - PATIENCE)
