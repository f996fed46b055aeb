"""Make sure of what a move did, and finish it. This is the only code that expunges mail."""

from collections import defaultdict
from collections.abc import Sequence

from mailsorter.errors import FolderError
from mailsorter.mail.mailbox import Flag
from mailsorter.sorting.work import Work
from mailsorter.tracking.effects import Leftover
from mailsorter.tracking.records import Folder, Message


def recheck(work: Work, messages: Sequence[Message]) -> bool:
    """Ask after each message that seems to be in two places, and return whether any did.

    A folder's counters can hide that one has left it: an old flag, or a folder shown in part.
    """
    doubtful: dict[Folder, set[int]] = defaultdict(set)
    for message in messages:
        if not message.place:
            continue
        here = [
            c for c in message.copies if c.folder.name == message.place.name and not c.folder.gone
        ]
        arrivals = [copy for copy in message.copies if copy.is_arrival]
        if here and arrivals and len({*here, *arrivals}) > 1:
            # A copy must be there for certain before its source is expunged.
            for copy in [*arrivals, *here] if message.move else filter(None, [message.copy]):
                doubtful[copy.folder].add(copy.uid)
    for folder, uids in doubtful.items():
        with work.bearing_with(folder.path):
            work.session.use(folder.name, folder.status.uidvalidity)
            flags = work.session.flags(uids)
            with work.store.transaction():
                work.store.folders.set_flags(folder, flags)
                work.store.folders.remove_copies(folder, uids - flags.keys())
    return bool(doubtful)


def expunge(work: Work, leftovers: Sequence[Leftover]) -> bool:
    session, expunged = work.session, False
    for folder in {source.folder for source, _ in leftovers}:
        its_own = [leftover for leftover in leftovers if leftover.spare.folder is folder]
        try:
            for source, copy in its_own:  # The owner may have read or flagged the source since.
                if gained := source.flags & Flag.HANDLED & ~copy.flags:
                    session.use(copy.folder.name, copy.folder.status.uidvalidity, writable=True)
                    session.add_flags(copy.uid, gained)
            session.use(folder.name, folder.status.uidvalidity, writable=True)
            session.expunge(source.uid for source, _ in its_own)
            expunged = True
        except FolderError as error:
            work.failure = f"Mail was copied, but cannot be taken out of {folder.path}: {error}"
    return expunged
