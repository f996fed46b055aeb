"""Make sure of what a move did, and finish it. This is the only code that expunges mail."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mailsorter.errors import FolderError
from mailsorter.imap.faults import Spot
from mailsorter.imap.link import HANGS_UP
from mailsorter.mail.mailbox import Flag
from mailsorter.sorting.work import Work
from mailsorter.tracking.effects import Leftover, Step
from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.machine import advance
from mailsorter.tracking.records import Copy, Folder, Message


def recheck(work: Work, messages: Sequence[Message]) -> set[int]:
    """Ask after each message that seems to be in two places. Returns the ids of any that changed.

    A folder's counters can hide that one has left it: an old flag, or a folder shown in part.
    """
    doubtful: dict[Folder, dict[Copy, int]] = defaultdict(dict)
    for message in messages:
        for copy in _in_doubt(message):
            doubtful[copy.folder][copy] = message.id
    changed: set[int] = set()
    for folder, copies in sorted(doubtful.items(), key=lambda pair: pair[0].id):
        with work.tolerating_errors_in(folder.path):
            work.session.use(folder.name, folder.status.uidvalidity)
            uids = {copy.uid for copy in copies}
            flags = work.session.flags(uids)
            with work.store.transaction():
                work.store.folders.set_flags(folder, flags)
                work.store.folders.remove_copies(folder, uids - flags.keys())
            changed.update(id for copy, id in copies.items() if flags.get(copy.uid) != copy.flags)
    return changed


def _in_doubt(message: Message) -> set[Copy]:
    if not (place := message.place):
        return set()
    here = {c for c in message.copies if c.folder.name == place.name and not c.folder.gone}
    if not message.arrivals or len(copies := here.union(message.arrivals)) < 2:
        return set()
    # One copy must be there for certain before another is expunged.
    return copies if message.move or message.resent_uid else set(filter(None, [message.copy]))


def expunge(work: Work, steps: Sequence[Step]) -> bool:
    """Expunge each step's leftover. Returns whether the server may have changed."""
    by_folder: dict[Folder, list[tuple[Message, Leftover]]] = defaultdict(list)
    for step in steps:
        if step.leftover:
            by_folder[step.leftover.spare.folder].append((step.message, step.leftover))
    changed = False
    for folder, leftovers in by_folder.items():
        try:
            _remove(work, folder, leftovers)
        except FolderError as error:
            work.failure = f"Mail was copied, but cannot be taken out of {folder.path}: {error}"
            if any(leftover.is_source for _, leftover in leftovers):
                work.session.faults.note(removal_from(folder), hung_up=False)
            if str(error) != HANGS_UP:  # After a hang-up the server may yet remove the source.
                changed |= _take_back(work, folder, leftovers)
        else:
            work.session.faults.clear(removal_from(folder))
            changed = True
    return changed


def removal_from(folder: Folder) -> Spot:
    """While this fails, a server without MOVE is asked for no more copies."""
    return Spot("REMOVE", folder.name)


def _remove(work: Work, folder: Folder, leftovers: list[tuple[Message, Leftover]]) -> None:
    session, uids = work.session, [leftover.spare.uid for _, leftover in leftovers]
    for _, (spare, kept, *_) in leftovers:  # The owner may have read or flagged the spare since.
        if gained := spare.flags & Flag.HANDLED & ~kept.flags:
            _open(work, kept.folder)
            session.add_flags(kept.uid, gained)
    _open(work, folder)
    session.mark_deleted(uids)
    # If the source has gone by now, the owner has dragged it, and our copy is the spare one.
    there = session.flags(uids)
    flagged = (m for m, one in leftovers if one.is_source and one.spare.uid in there)
    _note(work, ((message, Finding(Happened.SOURCE_FLAGGED)) for message in flagged))
    session.expunge(uids)
    if session.flags(uids):  # Without the right to expunge, Dovecot says OK and does nothing.
        raise FolderError("the server leaves it there. The account may lack the right to expunge")


def _take_back(work: Work, folder: Folder, leftovers: list[tuple[Message, Leftover]]) -> bool:
    """Leave no double where a source will not go. Returns whether any copy was taken back."""
    sources = {one.spare.uid: (m, one) for m, one in leftovers if one.own and one.spare.is_live}
    if not sources:
        return False
    with work.tolerating_errors_in(folder.path):
        _open(work, folder)
        work.session.undelete(sources.keys() - _live(work, sources))
        live = (sources[uid] for uid in sources.keys() & _live(work, sources))
        stuck = ((m, Finding(Happened.SOURCE_STUCK, one.spare, own=one.own)) for m, one in live)
        return expunge(work, _note(work, stuck))
    return False


def _live(work: Work, uids: Iterable[int]) -> set[int]:
    return {uid for uid, flags in work.session.flags(uids).items() if Flag.DELETED not in flags}


def _note(work: Work, entries: Iterable[tuple[Message, Finding]]) -> list[Step]:
    steps = [advance(message, found, Context(work.now)) for message, found in entries]
    with work.store.transaction():
        work.store.messages.save([step.message for step in steps], work.now, changed=True)
    return steps


def _open(work: Work, folder: Folder) -> None:
    work.session.use(folder.name, folder.status.uidvalidity, writable=True)
