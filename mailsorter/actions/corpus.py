"""The owner's real mailbox as a corpus, for `evaluate --account`. It changes nothing."""

from mailsorter.config import Account
from mailsorter.evaluate.account import BULK, JUNK
from mailsorter.mail.folders import INBOX, Flag, Role
from mailsorter.mail.headers import Headers
from mailsorter.sorting.learn import SEEDED_LATE, history
from mailsorter.sorting.memory import StoredMemory
from mailsorter.sorting.passes import borrowing
from mailsorter.tracking.records import Label, Message


def read_mailbox(account: Account) -> list[tuple[str, bytes]]:
    """The mail that a first run would learn from, oldest first, each with its category."""
    with borrowing(account, dry_run=True) as steps:
        steps.catch_up()
        store, is_own = steps.store, StoredMemory(account, steps.store).is_own
        chosen = history(store, store.folders.present(*SEEDED_LATE), everything=True)
        # Imported mail can all bear one date, and must not be replayed folder by folder.
        chosen.sort(key=lambda pair: (pair[0].arrived, pair[0].key))
        raw = {one.id: raw for one, raw, _ in steps.reader.download(m for m, _ in chosen)}
        return [
            _sample(message, label, raw[message.id])
            for message, label in chosen
            if message.id in raw and (label.spam or not is_own(Headers(raw[message.id]).sender))
        ]


def _sample(message: Message, label: Label, raw: bytes) -> tuple[str, bytes]:
    """Whatever lies in the bulk folder counts as unread, as it does for the daemon."""
    is_bulk = message.place is not None and message.place.role is Role.BULK
    status = b"Status: RO\r\n" if message.flags & Flag.HANDLED and not is_bulk else b"Status: O\r\n"
    return JUNK if label.spam else BULK if is_bulk else label.folder or INBOX, status + raw
