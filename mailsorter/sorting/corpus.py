"""The owner's real mailbox as a corpus, for `evaluate --account`. It changes nothing."""

from mailsorter.config import Account
from mailsorter.evaluate.replay import JUNK
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import INBOX
from mailsorter.sorting.passes import Sorter
from mailsorter.sorting.seed import SEEDED_LATE, history
from mailsorter.sorting.work import working


def read_mailbox(account: Account) -> list[tuple[str, bytes]]:
    """The mail that a first run would learn from, oldest first, each with its category."""
    with working(account, dry_run=True) as work:
        Sorter().catch_up(work)
        chosen = history(work, work.store.folders.present(*SEEDED_LATE), everything=True)
        # Imported mail can all bear one date, and must not be replayed folder by folder.
        chosen.sort(key=lambda pair: (pair[0].arrived, pair[0].key))
        raw = {message.id: content for message, content in work.download(m for m, _ in chosen)}
        rules = work.rules
        return [
            (JUNK if label.spam else label.folder or INBOX, raw[message.id])
            for message, label in chosen
            if message.id in raw
            and (label.spam or not rules.is_own(Headers(raw[message.id]).sender))
        ]
