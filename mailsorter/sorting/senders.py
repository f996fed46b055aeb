"""Note who sent each message, and what the owner's own mail says, wherever it is kept."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import batched

from mailsorter.imap.replies import Fetched
from mailsorter.mail.addresses import canonical
from mailsorter.mail.folders import Role
from mailsorter.mail.headers import HEADER_LIMIT, SUMMARY_FIELDS, Headers
from mailsorter.mail.kinds import Mail
from mailsorter.mail.sender import as_sent
from mailsorter.policy.settling import names_of, narrowed
from mailsorter.sorting.work import Downloaded, Work
from mailsorter.tracking.records import Folder, Message

REREAD_AT_ONCE = 2000
DAY = 86400

Summary = tuple[Fetched, Headers]


def note_senders(work: Work, folder: Folder, mail: Sequence[Summary]) -> None:
    """Call it in the transaction that identifies these copies."""
    if folder.role is Role.SENT:
        _note_sent(work, _written_by_owner(work, mail))
        return
    work.store.senders.note(folder, ((fetched.uid, Mail(headers)) for fetched, headers in mail))
    if folder.role.is_kept and folder.role is not Role.ALL_MAIL:  # All Mail shows drafts too.
        could_be_own = work.memory.could_be_own
        _note_sent(work, [one for one in mail if _is_sent_copy(one[1], could_be_own)])


def reread(work: Work) -> None:
    """Read a batch of old mail again, after an upgrade or when the owner has a new alias."""
    store = work.store
    if not (wanted := store.rereading.due(REREAD_AT_ONCE)):
        return
    by_folder: dict[Folder, dict[int, int]] = defaultdict(dict)
    for message, copies in wanted.items():
        for folder, uid in copies:
            by_folder[folder][uid] = message
    for folder in sorted(by_folder, key=lambda folder: folder.role is not Role.SENT):
        _reread_headers(work, folder, by_folder[folder])
    messages = store.messages.with_ids(wanted)
    telling = [one for one in messages if one.label or store.settled.by_drag_of(one.key)]
    readings = work.read(list(map(Message.wherever_it_is, telling)), "Reading old mail again")
    missed = {
        id for one, ids in by_folder.items() if one.path in work.unreadable for id in ids.values()
    }
    with store.transaction():
        _renew_lessons(work, readings)
        _narrow_drags(work, readings)
        store.rereading.mark_done(wanted.keys() - missed)


def _reread_headers(work: Work, folder: Folder, uids: Collection[int]) -> None:
    with work.tolerating_errors_in(folder.path):
        work.session.use(folder.name, folder.status.uidvalidity)
        for batch in batched(work.session.headers(uids, SUMMARY_FIELDS, HEADER_LIMIT), 1000):
            summaries = [(one, one.headers()) for one in batch]
            with work.store.transaction():
                note_senders(work, folder, summaries)
                work.store.messages.note_gists(headers for _, headers in summaries)
            work.progress("", 0, 0)


def _renew_lessons(work: Work, readings: Sequence[Downloaded]) -> None:
    """The features may have changed since. Mail that has been deleted keeps its old ones."""
    renewed = [
        (replace(old, features=one.features), one.heading)
        for one in readings
        if (old := work.store.lessons.get(one.message.key))
        if old.features.tobytes() != one.features.tobytes()
    ]
    if renewed:
        work.learner.weigh_all(renewed)


def _narrow_drags(work: Work, readings: Sequence[Downloaded]) -> None:
    """An earlier release settled a whole address. A drag that settled a list stands as it is."""
    settled = work.store.settled
    for message, mail, _ in readings:
        drag = settled.by_drag_of(message.key)
        if not drag or drag.sender or drag.label == mail.sender.list_id:
            continue
        if mail.headers.is_bounce:
            settled.remove([message.key])
        else:
            settled.put(message.key, names_of(mail), narrowed(drag, mail))


def _written_by_owner(work: Work, mail: Sequence[Summary]) -> list[Summary]:
    """People also drag mail that they have received into Sent."""
    known = work.store.messages.with_keys(headers.fingerprint for _, headers in mail)
    received = {m.key for m in known if m.place and m.place.role not in (Role.ALL_MAIL, Role.SENT)}
    is_own = work.memory.is_own
    return [
        (fetched, headers)
        for fetched, headers in mail
        if not (headers.was_delivered or headers.fingerprint in received)
        or is_own(headers.sender)
        or ("resent-from" in headers and is_own(as_sent(headers).sent_from))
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
        trusted = sent.recipients if sent.is_personal else []
        store.contacts.drop_inherited(set(map(canonical, sent.recipients)).difference(trusted))
        store.contacts.note_writing(trusted, written, is_new=is_new)
        if is_new and trusted and store.facts.seeded:
            store.facts.acts += 1
    if mail:
        store.contacts.trim()
