"""What sent mail says about the owner."""

from collections.abc import Sequence

from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import Role
from mailsorter.sorting.work import Work


def note_sent(work: Work, all_headers: Sequence[Headers]) -> None:
    known = work.store.messages.with_keys(headers.fingerprint for headers in all_headers)
    received = {m.key for m in known if m.place and m.place.role is not Role.ALL_MAIL}
    for headers in all_headers:
        dragged_here = headers.was_delivered or headers.fingerprint in received
        if dragged_here and not work.rules.is_own(headers.sender):
            continue
        by_hand = not headers.is_automatic
        message_id = headers.message_id or headers.fingerprint.hex()
        recipients = headers.recipients if by_hand else []
        is_news = work.store.contacts.note_sent(message_id, headers.sender, recipients, work.now)
        if is_news and by_hand and work.store.facts.seeded:
            work.store.facts.acts += 1
