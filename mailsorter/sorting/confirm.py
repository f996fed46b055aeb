"""Make sure of what a move did, and finish it. This is the only code that expunges mail."""

from collections import defaultdict
from collections.abc import Sequence

from mailsorter.errors import FolderError
from mailsorter.imap.link import Spot
from mailsorter.mail.folders import Flag
from mailsorter.sorting.work import Work
from mailsorter.tracking.effects import Leftover, Step
from mailsorter.tracking.records import Copy, Folder, Message

STUCK = (
    "Mail was copied, but cannot be taken out of {}. No more is moved from there until it has "
    "gone. The account may lack the right to expunge."
)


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
    return copies if message.move else set(filter(None, [message.copy]))


def expunge(work: Work, steps: Sequence[Step]) -> bool:
    """Expunge the source of each move that is half done. Returns whether any has gone.

    Never the last copy: a copy is removed only for a younger one, which was just seen and is not
    flagged as deleted. Every mailsorter keeps to that, and a drag also leaves a younger copy than
    it takes. Age is one order for all, so no two can rely on each other's copy, and the youngest
    is removed by nobody but an owner who deletes it. This is why a move never takes back the copy
    that it made, even if that leaves a double.
    """
    by_folder: dict[Folder, list[Leftover]] = defaultdict(list)
    for step in steps:
        if step.leftover:
            by_folder[step.leftover.source.folder].append(step.leftover)
    changed, faults = False, work.session.faults
    for folder, leftovers in by_folder.items():
        if faults.is_paused(removal := removal_from(folder)):
            work.failure = work.failure or STUCK.format(folder.path)
            continue
        try:
            _remove(work, folder, leftovers)
        except FolderError as error:
            work.failure = f"{STUCK.format(folder.path)} The cause: {error}"
            faults.note(removal, hung_up=False)
        else:
            faults.clear(removal)
            changed = True
    return changed


def removal_from(folder: Folder) -> Spot:
    return Spot("REMOVE", folder.name)


def _remove(work: Work, folder: Folder, leftovers: list[Leftover]) -> None:
    for source, kept in leftovers:  # The owner may have read or flagged the source since.
        if gained := source.flags & Flag.HANDLED & ~kept.flags:
            _open(work, kept.folder)
            work.session.add_flags(kept.uid, gained)
    _open(work, folder)
    work.session.expunge([leftover.source.uid for leftover in leftovers])


def _open(work: Work, folder: Folder) -> None:
    work.session.use(folder.name, folder.status.uidvalidity, writable=True)
