"""Bring the store's picture of the server up to date, at a cost that follows what has changed."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from mailsorter.config import Account
from mailsorter.errors import AccountError, FolderError
from mailsorter.imap.session import Session
from mailsorter.mail.folders import INBOX, Flag, Role, Status
from mailsorter.sorting.folders import Survey
from mailsorter.sorting.identify import Identifier
from mailsorter.sorting.layout import Layout, ListedFolder
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.report import Report
from mailsorter.store import Store
from mailsorter.store.folders import LABEL_ROLES
from mailsorter.text import plural
from mailsorter.tracking.records import Folder

SHORT_LIST = 500  # UIDs; listing this many costs less than another round trip
PROBES = 60  # positions in one question, which Yahoo's 1,000 bytes can hold
RECENT = 500  # without CONDSTORE, how many of a folder's newest messages have their flags watched
FLAGS_UNWATCHED = (Role.SENT, Role.TRASH)
FLAG_CHECKS = 10  # Without CONDSTORE, a pass reads the flags of this many quiet folders.
DRAFT = r"\Draft"


class FlagRota(dict[str, float]):
    """When each quiet folder had its flags read. They take turns, since each costs round trips."""

    def take_due(self, layout: Layout, now: float, poll_interval: float) -> set[str]:
        names, fresh_since = [folder.name for folder in layout.folders], now - poll_interval / 2
        stale = [name for name in names if name in self and not fresh_since <= self[name] <= now]
        due = {name for name in names if name not in self}
        if now not in self.values():
            due.update(sorted(stale, key=self.__getitem__)[:FLAG_CHECKS])
        self.update(dict.fromkeys(due, now))
        return due


@dataclass
class Observer:
    account: Account
    session: Session
    store: Store
    report: Report
    identifier: Identifier
    rota: FlagRota
    inbox: Status | None = field(default=None, init=False)  # as last observed
    saw_change: bool = field(default=False, init=False)

    def observe(self, survey: Survey) -> bool:
        """Returns whether any mail has left a folder."""
        layout, mail_left = survey.layout, False
        due = self.rota.take_due(layout, self.report.now, self.account.poll_interval)
        for known, folder in self._watched(layout, but=(Role.IGNORED,)):
            with self.report.tolerating_errors_in(known.path):
                quiet = folder and self._status_if_quiet(folder, survey)
                if not (folder and quiet) or self._may_hide_news(folder, quiet, layout, due):
                    folder, status = self._open(known, folder)
                    flags = self._changed_flags(folder, status)
                    mail_left |= self._note_changes(folder, status, flags, layout)
                self.identifier.identify_arrivals(folder)
        return mail_left

    def observe_arrivals(self, survey: Survey) -> bool:
        """The same, but without flags and All Mail. It shows every rescue and all sent mail."""
        layout, mail_left = survey.layout, False
        for known, folder in self._watched(layout, but=(Role.IGNORED, Role.ALL_MAIL)):
            with self.report.tolerating_errors_in(known.path):
                if not (folder and self._status_if_quiet(folder, survey)):
                    folder, status = self._open(known, folder)
                    if folder.status.messages:  # The changes since then are still to be fetched.
                        status = status._replace(modseq=folder.status.modseq)
                    mail_left |= self._note_changes(folder, status, {}, layout)
                self.identifier.identify_arrivals(folder)
        return mail_left

    def _watched(
        self, layout: Layout, but: Collection[Role]
    ) -> Iterator[tuple[ListedFolder, Folder | None]]:
        self._note_changed_folders(layout)
        remembered = {folder.name: folder for folder in self.store.folders.present()}
        watched = [known for known in layout.folders if known.role not in but]
        # In this order, a message that All Mail shows has also been seen wherever else it is.
        for known in sorted(watched, key=lambda k: (k.role is not Role.ALL_MAIL, k.name == INBOX)):
            self.report.progress("", 0, 0)
            yield known, remembered.get(known.name)

    def _status_if_quiet(self, folder: Folder, survey: Survey) -> Status | None:
        """None if mail may have come or gone. The inbox is opened in any case."""
        if folder.name == INBOX:
            return None
        status = survey.statuses.get(folder.name) or self.session.status(folder.name)
        return status if status._replace(modseq=folder.status.modseq) == folder.status else None

    def _may_hide_news(
        self, folder: Folder, status: Status, layout: Layout, flags_due: Collection[str]
    ) -> bool:
        """Whether to open a folder in which no mail has come or gone."""
        if folder.role in FLAGS_UNWATCHED:
            return False
        if folder.role is Role.ALL_MAIL and self._ignores_other_labels(layout):
            return True
        if not status.modseq:
            return folder.name in flags_due
        if status.modseq == folder.status.modseq:
            return False
        # Gmail has one modseq for the whole account, so its rise says nothing of any one label.
        if self.session.has("X-GM-EXT-1") and folder.role in LABEL_ROLES:
            has_all_mail = any(known.role is Role.ALL_MAIL for known in layout.folders)
            return folder.name in flags_due and not has_all_mail
        return True

    def _note_changed_folders(self, layout: Layout) -> None:
        folders, listed = self.store.folders, {known.name: known for known in layout.folders}
        for folder in folders.by_id().values():
            known = listed.get(folder.name)
            if known and (known.path, known.role) != (folder.path, folder.role):
                with self.store.transaction():
                    self._change_role(folder, known, given=known.path in layout.given)
            if not folder.gone and (not known or known.role is Role.IGNORED):
                folders.mark_gone(folder, self.report.now)

    def _change_role(self, folder: Folder, known: ListedFolder, *, given: bool) -> None:
        """Take back what the folder taught under a role that was wrong."""
        folders = self.store.folders
        wrong = [] if known.role.is_kept else folders.taught_by(folder, spam=False)
        if known.role.is_kept and given:  # A former `spam_folder`, though, did hold spam.
            wrong = folders.taught_by(folder, spam=True)
        folders.change_role(folder, known.path, known.role)
        if wrong:
            Learner(self.account, self.store).forget(wrong)
            self.store.settled.remove(wrong)
            lessons = plural(len(wrong), "lesson")
            self.report.log(f"forgot {lessons} from {known.path}, whose role is now {known.role}")

    def _open(self, known: ListedFolder, folder: Folder | None) -> tuple[Folder, Status]:
        try:
            status = self.session.open(known.name)
        except FolderError as error:
            if known.name == INBOX:
                raise AccountError(f"Cannot open the inbox: {error}") from error
            raise
        if known.name == INBOX:
            self.inbox = status
        if not folder or folder.status.uidvalidity != status.uidvalidity:
            with self.store.transaction():
                folder = self.store.folders.enter(*known, status, self.report.now)
        return folder, status

    def _note_changes(
        self, folder: Folder, status: Status, flags: dict[int, Flag], layout: Layout
    ) -> bool:
        """Returns whether any mail has left the folder."""
        folders, now = self.store.folders, self.report.now
        added, removed = self._changed_uids(folder, status)
        is_all_mail = folder.role is Role.ALL_MAIL
        hidden = self._screen(folder, added | flags.keys(), layout) if is_all_mail else {}
        if flags or added or removed or is_all_mail or status != folder.status:
            self.saw_change |= bool(added or removed or status.modseq != folder.status.modseq)
            # A lower UID is old mail that has slid into view: Yahoo shows part of a big folder.
            is_first_look = not self.store.facts.last_pass
            news_from = folder.first_uidnext if is_first_look else folder.status.uidnext
            with self.store.transaction():
                folders.set_flags(folder, flags)
                folders.remove_copies(folder, removed)
                folders.add_copies(folder, {uid: now * (uid >= news_from) for uid in added})
                folders.set_observed(folder, status)
                if is_all_mail:  # In the same transaction, so that nothing is read unscreened.
                    folders.share_flags(folder, flags)
                    self._hide(folder, hidden, layout)
        return bool(removed)

    def _changed_flags(self, folder: Folder, status: Status) -> dict[int, Flag]:
        old, session = folder.status, self.session
        if not old.messages or not status.messages or folder.role in FLAGS_UNWATCHED:
            return {}
        if old.modseq and status.modseq >= old.modseq:
            has_risen = status.modseq > old.modseq
            return session.flags_changed(old.modseq, old.uidnext) if has_risen else {}
        newest = self.store.folders.newest_uids(folder, RECENT)
        return session.flags({*newest, *session.uids_marked()})

    def _changed_uids(self, folder: Folder, status: Status) -> tuple[set[int], set[int]]:
        """The UIDs that have come, and those that have gone."""
        old, session = folder.status, self.session
        added: set[int] = set()
        removed: set[int] = set()
        listed_below = old.uidnext
        new_uids = range(old.uidnext, status.uidnext)
        if (
            folder.role is Role.INBOX
            and old.messages + len(new_uids) == status.messages
            and old.messages
        ):
            # The count shows that every new UID is there, so no search is needed.
            return set(new_uids), removed
        if 0 < len(new_uids) <= session.page and status.messages:
            added.update(session.uids_between(old.uidnext, status.uidnext - 1))
            listed_below = status.uidnext
        if old.messages + len(added) == status.messages and listed_below >= status.uidnext:
            return added, removed

        known = self.store.folders.uids(folder) + sorted(added)
        whole = _Stretch(low=1, high=max(status.uidnext, 2), position=1, size=status.messages)
        for expected, actual in _differing(session, whole, known, listed_below):
            added |= actual - expected
            removed |= expected - actual
        return added - removed, removed

    # Gmail's All Mail also shows drafts, and mail under ignored labels. That must not be read.

    def _screen(self, all_mail: Folder, touched: set[int], layout: Layout) -> dict[int, bool]:
        """Whether to hide each UID that is new or has changed."""
        older = self.store.folders.uids(all_mail) if self._ignores_other_labels(layout) else []
        ignored, hidden = _ignored_labels(layout), {}
        try:
            for uid, labels in self.session.labels({*older, *touched}):
                hidden[uid] = not labels.isdisjoint(ignored)
        except FolderError:
            # With no ignored labels only drafts could be read, which is no reason to stop.
            if self.account.ignore or Role.IGNORED in self.account.roles.values():
                raise
        return hidden

    def _hide(self, all_mail: Folder, screened: dict[int, bool], layout: Layout) -> None:
        folders, hidden = self.store.folders, {uid for uid in screened if screened[uid]}
        if taught := folders.taught_by(all_mail, spam=False, among=hidden):
            Learner(self.account, self.store).forget(taught)
        folders.hide(all_mail, hidden)
        folders.show(all_mail, screened.keys() - hidden)
        self.store.facts.ignored_labels = _ignored_labels(layout)

    def _ignores_other_labels(self, layout: Layout) -> bool:
        """Than when All Mail was last screened."""
        return self.store.facts.ignored_labels != _ignored_labels(layout)


def _ignored_labels(layout: Layout) -> list[str]:
    return sorted([DRAFT, *(one.name for one in layout.folders if one.role is Role.IGNORED)])


class _Stretch(NamedTuple):
    """From UID `low` to just below `high`, a folder has `size` messages, from `position` on."""

    low: int
    high: int
    position: int
    size: int


def _differing(
    session: Session, stretch: _Stretch, known: list[int], listed_below: int
) -> Iterator[tuple[set[int], set[int]]]:
    """Narrow down to where the server's count differs, and yield both lists of UIDs there."""
    low, high, position, count = stretch
    expected = known[bisect_left(known, low) : bisect_left(known, high)]
    if len(expected) == count and high <= listed_below:
        return
    short = min(SHORT_LIST, session.page) if expected else session.page
    if count <= short:  # Proton refuses to search an empty folder.
        yield set(expected), set(session.uids_between(low, high - 1) if count else ())
        return
    step = max(short, ceil(count / PROBES))
    positions = range(position + step, position + count, step)
    uids = session.uids_at(positions)
    if len(uids) != len(positions) or uids[0] <= low or uids[-1] >= high:
        raise FolderError("it changed while it was being read")
    bounds = zip([low, *uids, high], [position, *positions, position + count], strict=True)
    for (low, first), (high, beyond) in pairwise(bounds):
        part = _Stretch(low, high, first, beyond - first)
        yield from _differing(session, part, expected, listed_below)
