"""What the owner's drags and flags mean beyond the models: for senders, verdicts and the log."""

from dataclasses import dataclass

from mailsorter.config import Account
from mailsorter.learning.lesson import Source
from mailsorter.mail.folders import Role
from mailsorter.policy.settling import Destination, Settlement, settlement_of
from mailsorter.policy.verdict import Outcome, Rule
from mailsorter.sorting.memory import StoredMemory
from mailsorter.sorting.reader import Downloaded
from mailsorter.store import Store
from mailsorter.store.log import Action, LogEntry
from mailsorter.tracking.effects import Drag
from mailsorter.tracking.records import Folder, Label, Message, Placer

OLD = 30 * 86400  # Filing a message this old says little about where new ones belong.


@dataclass
class Settler:
    account: Account
    store: Store
    now: float

    def note_act(self, reading: Downloaded, label: Label, drag: Drag | None) -> LogEntry:
        """Returns what it has put in the log."""
        store, place = self.store, reading.message.place
        if not label.spam:
            store.facts.last_good_lesson = self.now
        reason = "answered or flagged"
        if label.source is Source.DRAG and place:
            reason = f"dragged to {place.path}"
            if verdict := store.log.verdict_on(reading.message.key):
                store.log.mark_corrected(verdict.id, _overrules(place, verdict))
        entry = reading.entry(self.now, Action.LEARNED, label.category, reason)
        memory, sender = StoredMemory(self.account, store), reading.mail.sender
        is_own = memory.is_own(sender.author or sender.address)
        if not is_own and (settlement := self._settle(reading, label, drag)):
            record = memory.case(reading.mail).record
            if record.settled or record.list_settled:
                entry = entry._replace(rule=Rule.SETTLED, settled=settlement.label)
            elif settlement.is_junking and not reading.mail.has_code:
                entry = entry._replace(reason=f"{reason}; a sender whom you know is forgiven once")
        store.log.add(entry)
        return entry

    def note_tidying(self, message: Message) -> None:
        """It settles nobody. But one whose junked mail is all fetched back is junked no more."""
        before, place = message.before, message.place
        if before and place and Drag(before.place, place).is_rescue:
            keys = self.store.settled.keys_that_junk(message.id)
            # Otherwise it may only have been in the spam folder by accident.
            if before.placed_by is Placer.SORTER or message.key in keys:
                self.store.settled.remove(keys)

    def _settle(self, reading: Downloaded, label: Label, drag: Drag | None) -> Settlement | None:
        """Remember what the act says of the message's sender."""
        message = reading.message
        if drag:
            left, reached = drag.left.role, Destination.at(drag.reached.role, drag.reached.path)
            if (
                reached.role is Role.FILED
                and not drag.is_rescue
                and message.arrived < self.now - OLD
            ):
                return None
        elif label.source is Source.FLAG and message.place and message.place.role is Role.BULK:
            left, reached = Role.BULK, Destination(Role.INBOX)
        else:
            return None
        if not (found := settlement_of(reading.mail, left, reached, self.now)):
            return None
        self.store.settled.put(message.key, *found)
        return found[1]


def _overrules(place: Folder, verdict: LogEntry) -> bool:
    """To archive a message says that it is good, and nothing about which folder."""
    if place.role is Role.SPAM:
        return verdict.outcome is not Outcome.SPAM
    if verdict.outcome and not verdict.outcome.is_wanted:
        return True
    return place.role in (Role.INBOX, Role.FILED, Role.BULK) and place.path != verdict.folder
