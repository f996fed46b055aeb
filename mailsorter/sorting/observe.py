"""Bring the store's picture of the server up to date, at a cost that follows what has changed."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from mailsorter.errors import AccountError, FolderError
from mailsorter.imap.session import Session
from mailsorter.mail.folders import INBOX, Flag, Role, Status
from mailsorter.sorting import labels
from mailsorter.sorting.folders import Survey
from mailsorter.sorting.identify import identify_arrivals
from mailsorter.sorting.layout import Layout, ListedFolder
from mailsorter.sorting.work import Work
from mailsorter.store.folders import LABEL_ROLES
from mailsorter.text import plural
from mailsorter.tracking.records import Folder

SHORT_LIST = 500  # UIDs; listing this many costs less than another round trip
PROBES = 60  # positions in one question, which Yahoo's 1,000 bytes can hold
RECENT = 500  # without CONDSTORE, how many of a folder's newest messages have their flags watched
FLAGS_UNWATCHED = (Role.SENT, Role.TRASH)


class _Stretch(NamedTuple):
    """From UID `low` to just below `high`, a folder has `size` messages, from `position` on."""

    low: int
    high: int
    position: int
    size: int


def observe(work: Work, survey: Survey, flags_due: Collection[str]) -> bool:
    """Returns whether any mail has left a folder.

    `flags_due` names the folders to look into even though their counters stand still.
    """
    return _observe(work, survey, flags_due, in_full=True)


def glance(work: Work, survey: Survey) -> bool:
    """Like `observe`, but only for what a verdict needs: the mail that has come and gone.

    That shows every rescue and all sent mail. Flags and All Mail are left for `observe`.
    """
    return _observe(work, survey, (), in_full=False)


def _observe(work: Work, survey: Survey, flags_due: Collection[str], *, in_full: bool) -> bool:
    layout, statuses = survey
    _note_changed_folders(work, layout)
    skipped = (Role.IGNORED,) if in_full else (Role.IGNORED, Role.ALL_MAIL)
    watched = [known for known in layout.folders if known.role not in skipped]
    has_all_mail = any(known.role is Role.ALL_MAIL for known in watched)
    remembered = {folder.name: folder for folder in work.store.folders.present()}
    mail_left = False
    # In this order, a message that All Mail shows has also been seen wherever else it is.
    for known in sorted(watched, key=lambda k: (k.role is not Role.ALL_MAIL, k.name == INBOX)):
        folder = remembered.get(known.name)
        work.progress("", 0, 0)
        with work.tolerating_errors_in(known.path):
            if folder and known.name != INBOX:
                status = statuses.get(known.name) or work.session.status(known.name)
                is_due = known.name in flags_due
                if status._replace(modseq=folder.status.modseq) == folder.status and not (
                    in_full and _may_have_news(work, layout, folder, status, is_due, has_all_mail)
                ):
                    identify_arrivals(work, folder)
                    continue
            mail_left |= _visit(work, layout, known, folder, in_full=in_full)
    return mail_left


def _may_have_news(
    work: Work, layout: Layout, folder: Folder, status: Status, is_due: bool, has_all_mail: bool
) -> bool:
    """Whether to open a folder in which no mail has come or gone."""
    if folder.role in FLAGS_UNWATCHED:
        return False
    if folder.role is Role.ALL_MAIL and labels.is_screening_due(work, layout):
        return True
    if not status.modseq:
        return is_due
    if status.modseq == folder.status.modseq:
        return False
    # Gmail has one modseq for the whole account, so its rise says nothing of any one label.
    if work.session.has("X-GM-EXT-1") and folder.role in LABEL_ROLES:
        return is_due and not has_all_mail
    return True


def _note_changed_folders(work: Work, layout: Layout) -> None:
    folders, listed = work.store.folders, {known.name: known for known in layout.folders}
    for folder in folders.by_id().values():
        known = listed.get(folder.name)
        if known and (known.path, known.role) != (folder.path, folder.role):
            with work.store.transaction():
                _change_role(work, folder, known, given=known.path in layout.given)
        if not folder.gone and (not known or known.role is Role.IGNORED):
            folders.mark_gone(folder, work.now)


def _change_role(work: Work, folder: Folder, known: ListedFolder, *, given: bool) -> None:
    """Take back what the folder taught under a role that was wrong."""
    folders = work.store.folders
    wrong = [] if known.role.is_kept else folders.taught_by(folder, spam=False)
    if known.role.is_kept and given:  # A former `spam_folder`, though, did hold spam.
        wrong = folders.taught_by(folder, spam=True)
    folders.change_role(folder, known.path, known.role)
    if wrong:
        work.learner.forget(wrong)
        work.store.settled.remove(wrong)
        lessons = plural(len(wrong), "lesson")
        work.log(f"forgot {lessons} from {known.path}, whose role is now {known.role}")


def _visit(
    work: Work, layout: Layout, known: ListedFolder, folder: Folder | None, *, in_full: bool
) -> bool:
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

    flags: dict[int, Flag] = {}
    if in_full:
        flags = _changed_flags(work, folder, status)
    elif folder.status.messages:  # The changes since the old modseq are still to be fetched.
        status = status._replace(modseq=folder.status.modseq)
    added, removed = _changed_uids(work, folder, status)
    screening = None
    if folder.role is Role.ALL_MAIL:
        screening = labels.screen(work, layout, folder, added | flags.keys())
    if flags or added or removed or screening or status != folder.status:
        work.saw_change |= bool(added or removed or status.modseq != folder.status.modseq)
        # A lower UID is old mail that has slid into view: Yahoo shows only part of a big folder.
        news_from = folder.status.uidnext if store.facts.last_pass else folder.first_uidnext
        with store.transaction():
            store.folders.set_flags(folder, flags)
            store.folders.remove_copies(folder, removed)
            store.folders.add_copies(folder, {uid: work.now * (uid >= news_from) for uid in added})
            store.folders.set_observed(folder, status)
            if screening:
                store.folders.share_flags(folder, flags)
                labels.apply(work, folder, screening)
    identify_arrivals(work, folder)
    return bool(removed)


def _changed_flags(work: Work, folder: Folder, status: Status) -> dict[int, Flag]:
    old, session = folder.status, work.session
    if not old.messages or not status.messages or folder.role in FLAGS_UNWATCHED:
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
