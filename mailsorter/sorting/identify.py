"""Read headers to learn which message each UID is, who sent it, and whom the owner writes to."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import batched

from mailsorter.config import Account
from mailsorter.imap.replies import Fetched
from mailsorter.mail.addresses import canonical
from mailsorter.mail.folders import Role
from mailsorter.mail.headers import Headers
from mailsorter.mail.kinds import Mail
from mailsorter.mail.sender import as_sent
from mailsorter.policy.settling import names_of, narrowed
from mailsorter.sorting.learn import SEEDED_LATE
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.memory import StoredMemory
from mailsorter.sorting.reader import Downloaded, Reader, Summary
from mailsorter.sorting.report import Report
from mailsorter.store import Store
from mailsorter.store.messages import Sighting
from mailsorter.tracking.records import Folder, Message

DAY = 86400
EVERYTHING = -1
NEWEST = 2000  # what a first run needs of each folder before it can learn
SLICE = 2000  # of older mail in each pass, so that new mail never waits long

# Mail that arrived this long before the last pass, and was not seen then, is late. The margin
# allows for a slow delivery.
WELL_BEFORE = 30 * 60

_MOST_USEFUL_FIRST = (Role.SPAM, Role.UNKNOWN, *(role for role in Role if role.is_kept))


@dataclass
class Identifier:
    account: Account
    reader: Reader
    store: Store
    report: Report

    def identify_arrivals(self, folder: Folder) -> None:
        """New copies, sent mail, and history that is yet to be learned."""
        unidentified = self.store.folders.unidentified
        uids = unidentified(folder, history=False, most=EVERYTHING)
        if self._identify(folder, uids) < len(uids):
            self.reader.warn_if_stuck(folder, unidentified(folder, history=False, most=EVERYTHING))
        if folder.role is Role.SENT:
            self._identify(folder, unidentified(folder, history=True, most=EVERYTHING))
        elif not self.store.facts.seeded or (folder.role in SEEDED_LATE and not folder.seeded):
            newest = set(self.store.folders.newest_uids(folder, NEWEST))
            self._identify(
                folder, newest.intersection(unidentified(folder, history=True, most=NEWEST))
            )

    def identify_history(self) -> bool:
        """Work back through the mail from before the first run. Returns whether more is left."""
        for role in _MOST_USEFUL_FIRST:
            for folder in self.store.folders.present(role):
                uids = self.store.folders.unidentified(folder, history=True, most=SLICE)
                with self.report.tolerating_errors_in(folder.path):
                    if self._identify(folder, uids):
                        return True
        return False

    def _identify(self, folder: Folder, uids: Collection[int]) -> int:
        """Returns how many could be read."""
        if not uids:
            return 0
        store, count = self.store, 0
        for batch in batched(self.reader.summaries(folder, uids), 1000):
            late_before = store.facts.last_pass - WELL_BEFORE
            sightings = [_sighting(*one, self.report.now, late_before) for one in batch]
            with store.transaction():
                store.messages.identify(folder, sightings)
                self._note_senders(folder, batch)
            count += len(batch)
            self.report.progress(f"Reading {folder.path}", count, len(uids))
        return count

    def _note_senders(self, folder: Folder, mail: Sequence[Summary]) -> None:
        """Call it in the transaction that identifies these copies."""
        if folder.role is Role.SENT:
            self._note_sent(self._written_by_owner(mail))
            return
        self.store.senders.note(folder, ((fetched.uid, Mail(headers)) for fetched, headers in mail))
        if folder.role.is_kept and folder.role is not Role.ALL_MAIL:  # All Mail shows drafts too.
            could_be_own = StoredMemory(self.account, self.store).could_be_own
            self._note_sent([one for one in mail if _is_sent_copy(one[1], could_be_own)])

    def _written_by_owner(self, mail: Sequence[Summary]) -> list[Summary]:
        """People also drag mail that they have received into Sent."""
        known = self.store.messages.with_keys(headers.fingerprint for _, headers in mail)
        received = {
            m.key for m in known if m.place and m.place.role not in (Role.ALL_MAIL, Role.SENT)
        }
        is_own = StoredMemory(self.account, self.store).is_own
        return [
            (fetched, headers)
            for fetched, headers in mail
            if not (headers.was_delivered or headers.fingerprint in received)
            or is_own(headers.sender)
            or ("resent-from" in headers and is_own(as_sent(headers).sent_from))
        ]

    def _note_sent(self, mail: Sequence[Summary]) -> None:
        store = self.store
        for fetched, headers in mail:
            sent = as_sent(headers)
            if sent.sent_from and store.contacts.add_own(sent.sent_from):
                store.rereading.ask(sent.sent_from)
            # An old reply that is only now seen, or seen again, restores no trust.
            is_new = store.contacts.add_sent(sent.message_id)
            is_new &= (fetched.arrived or self.report.now) > store.facts.last_pass - DAY
            written = (
                self.report.now if is_new else min(fetched.arrived or 0, store.facts.last_pass)
            )
            trusted = sent.recipients if sent.is_personal else []
            store.contacts.drop_inherited(set(map(canonical, sent.recipients)).difference(trusted))
            store.contacts.note_writing(trusted, written, is_new=is_new)
            if is_new and trusted and store.facts.seeded:
                store.facts.acts += 1
        if mail:
            store.contacts.trim()

    def reread(self) -> None:
        """Read a batch of old mail again, after an upgrade or when the owner has a new alias."""
        store = self.store
        if not (wanted := store.rereading.due(SLICE)):
            return
        by_folder: dict[Folder, dict[int, int]] = defaultdict(dict)
        for message, copies in wanted.items():
            for folder, uid in copies:
                by_folder[folder][uid] = message
        for folder in sorted(by_folder, key=lambda folder: folder.role is not Role.SENT):
            self._reread_headers(folder, by_folder[folder])
        messages = store.messages.with_ids(wanted)
        telling = [one for one in messages if one.label or store.settled.by_drag_of(one.key)]
        readings = self.reader.read(
            list(map(Message.wherever_it_is, telling)), "Reading old mail again"
        )
        missed = {
            id
            for one, ids in by_folder.items()
            if one.path in self.report.unreadable
            for id in ids.values()
        }
        with store.transaction():
            self._renew_lessons(readings)
            self._narrow_drags(readings)
            store.rereading.mark_done(wanted.keys() - missed)

    def _reread_headers(self, folder: Folder, uids: Collection[int]) -> None:
        with self.report.tolerating_errors_in(folder.path):
            for summaries in batched(self.reader.summaries(folder, uids), 1000):
                with self.store.transaction():
                    if folder.role is not Role.SENT:
                        self.store.senders.forget(folder, (one.uid for one, _ in summaries))
                    self._note_senders(folder, summaries)
                    self.store.messages.note_gists(headers for _, headers in summaries)
                self.report.progress("", 0, 0)

    def _renew_lessons(self, readings: Sequence[Downloaded]) -> None:
        """The features may have changed since. Mail that has been deleted keeps its old ones."""
        renewed = [
            (replace(old, features=one.features), one.heading)
            for one in readings
            if (old := self.store.lessons.get(one.message.key))
            if old.features.tobytes() != one.features.tobytes()
        ]
        if renewed:
            Learner(self.account, self.store).weigh_all(renewed)

    def _narrow_drags(self, readings: Sequence[Downloaded]) -> None:
        """An earlier release settled a whole address. A drag that settled a list stands."""
        settled = self.store.settled
        for message, mail, _ in readings:
            drag = settled.by_drag_of(message.key)
            if not drag or drag.sender or drag.label == mail.sender.list_id:
                continue
            if mail.headers.is_bounce:
                settled.remove([message.key])
            else:
                settled.put(message.key, names_of(mail), narrowed(drag, mail))


def _sighting(fetched: Fetched, headers: Headers, now: float, late_before: float) -> Sighting:
    arrived = min(now if fetched.arrived is None else fetched.arrived, now)
    names = headers.fingerprint, headers.gist, headers.message_id
    return Sighting(fetched.uid, fetched.flags, *names, arrived, arrived < late_before)


def _is_sent_copy(headers: Headers, could_be_own: Callable[[str], bool]) -> bool:
    """A forgery of the owner's address has come through a server, and their own copy has not."""
    came_in = headers.was_delivered or "received" in headers
    return not came_in and could_be_own(as_sent(headers).sent_from)
