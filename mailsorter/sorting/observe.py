"""Bring the store's picture of the server up to date, at a cost that follows what has changed."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from mailsorter.errors import AccountError, FolderError
from mailsorter.imap.session import Session
from mailsorter.mail.mailbox import INBOX, Flag, Role, Status
from mailsorter.sorting.folders import Known, Layout
from mailsorter.sorting.identify import identify_arrivals
from mailsorter.sorting.work import Work
from mailsorter.store.records import Folder
from mailsorter.text import plural

SHORT_LIST = 500  # UIDs; listing this many costs less than another round trip
PROBES = 60  # positions in one question, which Yahoo's 1,000 bytes can hold
RECENT = 500  # without CONDSTORE, how many of a folder's newest messages have their flags watched


class _Stretch(NamedTuple):
    """From UID `low` to just below `high`, a folder has `size` messages, from `position` on."""

    low: int
    high: int
    position: int
    size: int


def observe(work: Work, layout: Layout, statuses: dict[str, Status], flags_due: set[str]) -> bool:
    """Returns whether any mail has left a folder.

    `flags_due` names the folders to look into even though their counters stand still.
    """
    watched = {one.name: one for one in layout.folders if one.role is not Role.IGNORED}
    _note_changed_folders(work, layout)

    remembered = {folder.name: folder for folder in work.store.folders.present()}
    mail_left = False
    # In this order, a message that All Mail shows has also been seen wherever else it is.
    for known in sorted(
        watched.values(), key=lambda k: (k.role is not Role.ALL_MAIL, k.name == INBOX)
    ):
        folder = remembered.get(known.name)
        work.progress("", 0, 0)
        with work.bearing_with(known.path):
            if folder and known.name != INBOX:
                status = statuses.get(known.name) or work.session.status(known.name)
                if status == folder.status and (status.modseq or known.name not in flags_due):
                    identify_arrivals(work, folder)
                    continue
            mail_left |= _visit(work, known, folder)
    return mail_left


def _note_changed_folders(work: Work, layout: Layout) -> None:
    folders, listed = work.store.folders, {known.name: known for known in layout.folders}
    for folder in folders.by_id().values():
        known = listed.get(folder.name)
        if known and (known.path, known.role) != (folder.path, folder.role):
            with work.store.transaction():
                _change_role(work, folder, known, given=known.path in layout.given)
        if not folder.gone and (not known or known.role is Role.IGNORED):
            folders.mark_gone(folder, work.now)


def _change_role(work: Work, folder: Folder, known: Known, *, given: bool) -> None:
    """Take back what the folder taught under a role that was wrong."""
    folders = work.store.folders
    wrong = [] if known.role.is_kept else folders.taught_by(folder, spam=False)
    if known.role.is_kept and given:  # A former `spam_folder`, though, did hold spam.
        wrong = folders.taught_by(folder, spam=True)
    folders.recast(folder, known.path, known.role)
    if wrong:
        work.learner.forget(wrong)
        lessons = plural(len(wrong), "lesson")
        work.log(f"forgot {lessons} from {known.path}, whose role is now {known.role}")


def _visit(work: Work, known: Known, folder: Folder | None) -> bool:
    session, store = work.session, work.store
    try:
        status = session.open(known.name)
    except FolderError as error:
        if known.name == INBOX:
            raise AccountError(f"Cannot open the inbox: {error}") from error
        raise
    if known.name == INBOX:
        work.inbox = status
    if not folder or folder.status.uidvalidity != status.uidvalidity:
        with store.transaction():
            folder = store.folders.enter(*known, status, work.now)

    flags = _changed_flags(work, folder, status)
    added, removed = _changed_uids(work, folder, status)
    if flags or added or removed or status != folder.status:
        work.saw_change |= bool(added or removed or status.modseq != folder.status.modseq)
        # A lower UID is old mail that has slid into view: Yahoo shows only part of a big folder.
        news_from = folder.status.uidnext if store.facts.last_pass else folder.first_uidnext
        with store.transaction():
            store.folders.set_flags(folder, flags)
            store.folders.remove_copies(folder, removed)
            store.folders.add_copies(folder, {uid: work.now * (uid >= news_from) for uid in added})
            store.folders.set_observed(folder, status)
    identify_arrivals(work, folder)
    return bool(removed)


def _changed_flags(work: Work, folder: Folder, status: Status) -> dict[int, Flag]:
    old, session = folder.status, work.session
    if not old.messages or not status.messages or folder.role in (Role.SENT, Role.TRASH):
        return {}
    if old.modseq and status.modseq >= old.modseq:
        return session.flags_changed(old.modseq, old.uidnext) if status.modseq > old.modseq else {}
    return session.flags({*work.store.folders.newest_uids(folder, RECENT), *session.uids_marked()})


def _changed_uids(work: Work, folder: Folder, status: Status) -> tuple[set[int], set[int]]:
    """The UIDs that have come, and those that have gone."""
    old, session = folder.status, work.session
    added: set[int] = set()
    removed: set[int] = set()
    listed_below = old.uidnext
    if 0 < status.uidnext - old.uidnext <= session.page and status.messages:
        added.update(session.uids_between(old.uidnext, status.uidnext - 1))
        listed_below = status.uidnext
    if old.messages + len(added) == status.messages and listed_below >= status.uidnext:
        return added, removed

    known = work.store.folders.uids(folder) + sorted(added)
    whole = _Stretch(low=1, high=max(status.uidnext, 2), position=1, size=status.messages)
    for expected, actual in _differing(session, whole, known, listed_below):
        added |= actual - expected
        removed |= expected - actual
    return added - removed, removed


def _differing(
    session: Session, stretch: _Stretch, known: list[int], listed_below: int
) -> Iterator[tuple[set[int], set[int]]]:
    """Narrow down to where the server's count differs, and yield both lists of UIDs there."""
    low, high, position, count = stretch
    expected = known[bisect_left(known, low) : bisect_left(known, high)]
    if len(expected) == count and high <= listed_below:
        return
    short = min(SHORT_LIST, session.page) if expected else session.page
    if count <= short:
        yield set(expected), set(session.uids_between(low, high - 1))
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
