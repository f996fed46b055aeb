"""Make sure of what a move did, and finish it. This is the only code that expunges mail."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from mailsorter.errors import FolderError
from mailsorter.imap.link import Spot
from mailsorter.imap.session import Session
from mailsorter.mail.folders import Flag
from mailsorter.sorting.report import Report
from mailsorter.store import Store
from mailsorter.tracking.effects import Leftover, Step
from mailsorter.tracking.records import Copy, Folder, Message

STUCK = (
    "Mail was copied, but cannot be taken out of {}. No more is moved from there until it has "
    "gone. The account may lack the right to expunge."
)


@dataclass
class Expunger:
    session: Session
    store: Store
    report: Report

    def recheck(self, messages: Sequence[Message]) -> set[int]:
        """Ask after each message that seems to be in two places. Returns the ids that changed.

        A folder's counters can hide that one has left it: an old flag, or a folder shown in part.
        """
        doubtful: dict[Folder, dict[Copy, int]] = defaultdict(dict)
        for message in messages:
            for copy in _in_doubt(message):
                doubtful[copy.folder][copy] = message.id
        changed: set[int] = set()
        for folder, copies in sorted(doubtful.items(), key=lambda pair: pair[0].id):
            with self.report.tolerating_errors_in(folder.path):
                self.session.use(folder.name, folder.status.uidvalidity)
                uids = {copy.uid for copy in copies}
                flags = self.session.flags(uids)
                with self.store.transaction():
                    self.store.folders.set_flags(folder, flags)
                    self.store.folders.remove_copies(folder, uids - flags.keys())
                changed.update(
                    id for copy, id in copies.items() if flags.get(copy.uid) != copy.flags
                )
        return changed

    def expunge(self, steps: Sequence[Step]) -> bool:
        """Expunge the source of each move that is half done. Returns whether any has gone.

        Never the last copy: a copy is removed only for a younger one, which was just seen and is
        not flagged as deleted. Every mailsorter keeps to that, and a drag also leaves a younger
        copy than it takes. Age is one order for all, so no two can rely on each other's copy, and
        the youngest is removed by nobody but an owner who deletes it. This is why a move never
        takes back the copy that it made, even if that leaves a double.
        """
        by_folder: dict[Folder, list[Leftover]] = defaultdict(list)
        for step in steps:
            if step.leftover:
                by_folder[step.leftover.source.folder].append(step.leftover)
        changed, faults = False, self.session.faults
        for folder, leftovers in by_folder.items():
            if faults.is_paused(removal := removal_from(folder)):
                self.report.failure = self.report.failure or STUCK.format(folder.path)
                continue
            try:
                self._remove(folder, leftovers)
            except FolderError as error:
                self.report.failure = f"{STUCK.format(folder.path)} The cause: {error}"
                faults.note(removal, hung_up=False)
            else:
                faults.clear(removal)
                changed = True
        return changed

    def _remove(self, folder: Folder, leftovers: list[Leftover]) -> None:
        for source, kept in leftovers:  # The owner may have read or flagged the source since.
            if gained := source.flags & Flag.HANDLED & ~kept.flags:
                self._open(kept.folder)
                self.session.add_flags(kept.uid, gained)
        self._open(folder)
        self.session.expunge([leftover.source.uid for leftover in leftovers])

    def _open(self, folder: Folder) -> None:
        self.session.use(folder.name, folder.status.uidvalidity, writable=True)


def removal_from(folder: Folder) -> Spot:
    return Spot("REMOVE", folder.name)


def _in_doubt(message: Message) -> set[Copy]:
    if not (place := message.place):
        return set()
    here = {c for c in message.copies if c.folder.name == place.name and not c.folder.gone}
    if not message.arrivals or len(copies := here.union(message.arrivals)) < 2:
        return set()
    # One copy must be there for certain before another is expunged.
    return copies if message.move else set(filter(None, [message.copy]))
