"""Note who sent each message, and what the owner's own mail says, wherever it is kept."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import batched

from mailsorter.imap.replies import Fetched
from mailsorter.mail.headers import HEADER_LIMIT, SENDER_FIELDS, SUMMARY_FIELDS, Headers
from mailsorter.mail.mailbox import Role
from mailsorter.mail.origin import Origin, is_mailing, origin_of
from mailsorter.mail.sent import as_sent
from mailsorter.policy.senders import Correspondent
from mailsorter.sorting.work import Work
from mailsorter.store.senders import Sample
from mailsorter.tracking.records import Folder

REREAD_AT_ONCE = 2000
SAMPLE_FIELD = 1000  # bytes
DAY = 86400

Summary = tuple[Fetched, Headers]


def note_senders(work: Work, folder: Folder, mail: Sequence[Summary]) -> None:
    """Call it in the transaction that identifies these copies."""
    if folder.role is Role.SENT:
        _note_sent(work, _written_by_owner(work, mail))
        return
    origins = [origin_of(headers) for _, headers in mail]
    rows = (
        (fetched.uid, name, origin.verifier)
        for (fetched, _), origin in zip(mail, origins, strict=True)
        for name in origin.names
    )
    work.store.senders.note(folder, rows)
    newest = {
        origin.main_name: (origin, *summary)
        for summary, origin in zip(mail, origins, strict=True)
        if origin.names
    }
    work.store.senders.keep_samples(_sample(*one, work.now) for one in newest.values())
    if folder.role.is_kept and folder.role is not Role.ALL_MAIL:  # All Mail shows drafts too.
        rules = work.rules
        _note_sent(work, [one for one in mail if _is_sent_copy(one[1], rules.memory.could_be_own)])


def reread_senders(work: Work) -> None:
    """Read a batch of old headers again, after an upgrade or when the owner has a new alias."""
    wanted = work.store.rereading.due(REREAD_AT_ONCE)
    by_folder: dict[Folder, dict[int, int]] = defaultdict(dict)
    for message, copies in wanted.items():
        for folder, uid in copies:
            by_folder[folder][uid] = message
    for folder in sorted(by_folder, key=lambda folder: folder.role is not Role.SENT):
        with work.tolerating_errors_in(folder.path):
            work.session.use(folder.name, folder.status.uidvalidity)
            fetched = work.session.headers(by_folder[folder], SUMMARY_FIELDS, HEADER_LIMIT)
            for batch in batched(fetched, 1000):
                summaries = [(one, one.headers()) for one in batch]
                with work.store.transaction():
                    note_senders(work, folder, summaries)
                    work.store.messages.note_gists(headers for _, headers in summaries)
                work.progress("", 0, 0)
    missed = {
        id for one, ids in by_folder.items() if one.path in work.unreadable for id in ids.values()
    }
    if wanted:
        with work.store.transaction():
            work.store.rereading.mark_done(wanted.keys() - missed)


def _sample(origin: Origin, fetched: Fetched, headers: Headers, now: float) -> Sample:
    is_newsletter = is_mailing(headers) and not origin.discussion
    excerpt = headers.excerpt(SENDER_FIELDS, SAMPLE_FIELD)
    arrived = min(fetched.arrived or now, now)
    return Sample(origin.main_name, origin.label, is_newsletter, arrived, excerpt)


def _written_by_owner(work: Work, mail: Sequence[Summary]) -> list[Summary]:
    """People also drag mail that they have received into Sent."""
    known = work.store.messages.with_keys(headers.fingerprint for _, headers in mail)
    received = {m.key for m in known if m.place and m.place.role not in (Role.ALL_MAIL, Role.SENT)}
    rules = work.rules
    return [
        (fetched, headers)
        for fetched, headers in mail
        if not (headers.was_delivered or headers.fingerprint in received)
        or rules.is_own(headers.sender)
        or ("resent-from" in headers and rules.is_own(as_sent(headers).sent_from))
    ]


def _is_sent_copy(headers: Headers, could_be_own: Callable[[str], bool]) -> bool:
    """A forgery of the owner's address has come through a server, and their own copy has not."""
    came_in = headers.was_delivered or "received" in headers
    return not came_in and could_be_own(as_sent(headers).sent_from)


def _note_sent(work: Work, mail: Sequence[Summary]) -> None:
    store = work.store
    for fetched, headers in mail:
        sent = as_sent(headers)
        if sent.sent_from and store.contacts.add_own(sent.sent_from):
            store.rereading.ask(sent.sent_from)
        # An old reply that is only now seen, or seen again, restores no trust.
        is_new = store.contacts.add_sent(sent.message_id)
        is_new &= (fetched.arrived or work.now) > store.facts.last_pass - DAY
        written = work.now if is_new else min(fetched.arrived or 0, store.facts.last_pass)
        store.contacts.put(sent.recipients, Correspondent(written), replace=is_new)
        if is_new and sent.recipients and store.facts.seeded:
            store.facts.acts += 1
    if mail:
        store.contacts.trim()
