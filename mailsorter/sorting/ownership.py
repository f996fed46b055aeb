"""A name from `accounts_command` can pass to a new user, who must inherit no model and no log.

The list cannot tell: a user can be replaced between two runs, or be missing from one by mistake.
So the mailbox is asked. A disk that is not mounted looks like a new mailbox too, which is why the
store is only set aside, and comes back with its mailbox.
"""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mailsorter.config import Account
from mailsorter.errors import FolderError
from mailsorter.imap.replies import Fetched
from mailsorter.imap.session import Session
from mailsorter.mail.folders import INBOX, Role, Status
from mailsorter.mail.headers import HEADER_LIMIT, SUMMARY_FIELDS
from mailsorter.sorting.layout import survey
from mailsorter.store import Store, files, locks, reading

SAMPLE = 50  # messages from all through each folder
MOST_WELCOMES = 20  # messages that a server may put in every new mailbox

_NO_INBOX = Status(uidvalidity=0)

logger = logging.getLogger("mailsorter")


def match_store_to_mailbox(account: Account, session: Session, path: Path) -> None:
    """Call this before taking the account's turn."""
    if not account.listed:
        return
    with reading(path) as store:
        if _is_continued(_inbox_of(store), session.open(INBOX)):
            return
    with locks.turn(path):
        # Some servers give the true UIDNEXT only in a STATUS.
        present = session.statuses([INBOX]).get(INBOX) or session.open(INBOX)
        with reading(path) as store:
            if _is_continued(known := _inbox_of(store), present):  # A command has got here first.
                return
            aside, its_own = (files.former(path, one.uidvalidity) for one in (known, present))
            is_back = its_own != aside and its_own.exists()
            if not is_back and (known == _NO_INBOX or _is_same_mail(account, session, store)):
                return  # It is a first run, or the same mail has been given new numbers.
        files.move(path, aside)
        if is_back:
            files.move(its_own, path)
            news = "its former mailbox is back, and so is its store"
        else:
            news = f"this is another mailbox, so it starts afresh. See {aside}"
    logger.warning("%s: %s", account.name, news)


def _inbox_of(store: Store) -> Status:
    return next((inbox.status for inbox in store.folders.present(Role.INBOX)), _NO_INBOX)


def _is_continued(known: Status, present: Status) -> bool:
    """Some servers give every inbox the same UIDVALIDITY, but in one inbox UIDs only rise."""
    return present.uidvalidity == known.uidvalidity and present.uidnext >= known.uidnext


def _is_same_mail(account: Account, session: Session, store: Store) -> bool:
    """A few known messages may only be what every new user is given, so they need more proof."""
    sample = {one.headers().fingerprint: one for one in _sample(account, session)}
    known = store.messages.with_keys(sample)
    if len(known) > MOST_WELCOMES:
        return True
    expected = store.folders.keys_held()
    # A server stamps each delivery. Without one, the store must have nothing else to give away.
    if not any(_is_delivery(sample[one.key], one.arrived) for one in known):
        expected.update(store.lessons.headings())
        expected.update(entry.key for entry in store.log.newest_first() if entry.key)
    return bool(known) and expected <= sample.keys()


def _is_delivery(fetched: Fetched, arrived: float) -> bool:
    return fetched.arrived == arrived and bool(fetched.headers().text("received"))


def _sample(account: Account, session: Session) -> Iterator[Fetched]:
    for folder in survey(session, account).folders:
        if folder.role is not Role.IGNORED:
            with suppress(FolderError):
                count = session.open(folder.name).messages
                uids = session.uids_at(range(1, count + 1, count // SAMPLE + 1)) if count else []
                yield from session.headers(uids, SUMMARY_FIELDS, HEADER_LIMIT)
