"""Carry the server's faults from one pass to the next."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from mailsorter.imap.link import Faults
from mailsorter.sorting.work import Work

WORTH_LEARNING = 20  # messages of a folder's history; a model does not miss fewer


@contextmanager
def remembering_faults(work: Work) -> Iterator[None]:
    faults = Faults(work.now, work.store.facts.faults)
    work.session.mind(faults)
    _learn_missed_history(work, faults)
    try:
        yield
    finally:
        work.store.facts.faults = faults.to_save()


def _learn_missed_history(work: Work, faults: Faults) -> None:
    """If the server could not read a folder's history during an outage, have it learned now."""
    if not (spots := faults.newly_due()):
        return
    folders = {folder.name: folder for folder in work.store.folders.present()}
    missed = Counter(
        folder
        for spot in spots
        if (folder := folders.get(spot.folder)) and 0 < spot.uid < folder.first_uidnext
    )
    work.store.folders.mark_seeded((f for f in missed if missed[f] >= WORTH_LEARNING), False)
