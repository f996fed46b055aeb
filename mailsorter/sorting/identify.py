"""Read headers to learn which message each UID is."""

from collections.abc import Collection
from itertools import batched

from mailsorter.imap.replies import Fetched
from mailsorter.mail.folders import Role
from mailsorter.mail.headers import HEADER_LIMIT, SUMMARY_FIELDS, Headers
from mailsorter.sorting.seed import SEEDED_LATE
from mailsorter.sorting.senders import note_senders
from mailsorter.sorting.work import Work
from mailsorter.store.messages import Sighting
from mailsorter.tracking.records import Folder

EVERYTHING = -1
NEWEST = 2000  # what a first run needs of each folder before it can learn
SLICE = 2000  # of older mail in each pass, so that new mail never waits long

# Mail that arrived this long before the last pass, and was not seen then, is late. The margin
# allows for a slow delivery.
WELL_BEFORE = 30 * 60

_MOST_USEFUL_FIRST = (Role.SPAM, Role.UNKNOWN, *(role for role in Role if role.is_kept))


def identify_arrivals(work: Work, folder: Folder) -> None:
    """Read the headers of new copies, of sent mail, and of history that is yet to be learned."""
    unidentified = work.store.folders.unidentified
    uids = unidentified(folder, history=False, most=EVERYTHING)
    if _identify(work, folder, uids) < len(uids):
        work.note_stuck(folder, unidentified(folder, history=False, most=EVERYTHING))
    if folder.role is Role.SENT:
        _identify(work, folder, unidentified(folder, history=True, most=EVERYTHING))
    elif not work.store.facts.seeded or (folder.role in SEEDED_LATE and not folder.seeded):
        newest = set(work.store.folders.newest_uids(folder, NEWEST))
        _identify(
            work, folder, newest.intersection(unidentified(folder, history=True, most=NEWEST))
        )


def identify_history(work: Work) -> bool:
    """Work back through the mail from before the first run. Returns whether more may be left."""
    for role in _MOST_USEFUL_FIRST:
        for folder in work.store.folders.present(role):
            uids = work.store.folders.unidentified(folder, history=True, most=SLICE)
            with work.tolerating_errors_in(folder.path):
                if _identify(work, folder, uids):
                    return True
    return False


def _identify(work: Work, folder: Folder, uids: Collection[int]) -> int:
    """Returns how many could be read."""
    if not uids:
        return 0
    store, count = work.store, 0
    work.session.use(folder.name, folder.status.uidvalidity)
    for batch in batched(work.session.headers(uids, SUMMARY_FIELDS, HEADER_LIMIT), 1000):
        all_headers = [one.headers() for one in batch]
        late_before = store.facts.last_pass - WELL_BEFORE
        sightings = [
            _sighting(one, headers, work.now, late_before)
            for one, headers in zip(batch, all_headers, strict=True)
        ]
        with store.transaction():
            store.messages.identify(folder, sightings)
            note_senders(work, folder, list(zip(batch, all_headers, strict=True)))
        count += len(batch)
        work.progress(f"Reading {folder.path}", count, len(uids))
    return count


def _sighting(fetched: Fetched, headers: Headers, now: float, late_before: float) -> Sighting:
    arrived = min(now if fetched.arrived is None else fetched.arrived, now)
    names = headers.fingerprint, headers.gist, headers.message_id
    return Sighting(fetched.uid, fetched.flags, *names, arrived, arrived < late_before)
