"""What the owner's drags and flags mean beyond the models: for senders, verdicts and the log."""

from dataclasses import replace

from mailsorter.learning.lesson import Source
from mailsorter.learning.odds import Odds
from mailsorter.mail.mailbox import Role
from mailsorter.mail.origin import Origin, origin_of
from mailsorter.policy.settling import Destination, settlement_of
from mailsorter.policy.verdict import Outcome, Rule
from mailsorter.sorting.work import Downloaded, Work
from mailsorter.store.entries import Action, LogEntry
from mailsorter.tracking.effects import Drag
from mailsorter.tracking.records import Folder, Label, Message, Placer

OLD = 30 * 86400  # Filing a message this old says little about where new ones belong.


def note_act(work: Work, reading: Downloaded, label: Label, drag: Drag | None) -> LogEntry:
    """Returns what it has put in the log."""
    store, place = work.store, reading.message.place
    if not label.spam:
        store.facts.last_good_lesson = work.now
    reason = "answered or flagged"
    if label.source is Source.DRAG and place:
        reason = f"dragged to {place.path}"
        if verdict := store.log.verdict_on(reading.message.key):
            store.log.mark_corrected(verdict.id, _overrules(place, verdict))
    entry = reading.entry(work.now, Action.LEARNED, label.category, reason)
    if drag and _settles(work, reading, drag):
        entry = replace(entry, rule=Rule.SETTLED)
    store.log.add(entry)
    return entry


def note_tidying(work: Work, message: Message) -> None:
    """It settles nobody. But a sender whose junked mail is all fetched back is junked no more."""
    before, place = message.before, message.place
    if before and place and Drag(before.place, place).is_rescue:
        keys = work.store.settled.keys_that_junk(message.id)
        # Otherwise it may only have been in the spam folder by accident.
        if before.placed_by is Placer.SORTER or message.key in keys:
            work.store.settled.remove(keys)


def _settles(work: Work, reading: Downloaded, drag: Drag) -> bool:
    """Note what the drag says of its sender, and return whether it has settled them."""
    origin, rules = origin_of(reading.headers), work.rules
    is_filing = drag.reached.role is Role.FILED and not drag.is_rescue
    if rules.memory.is_own(origin.sender) or (
        is_filing and reading.message.arrived < work.now - OLD
    ):
        return False
    genuine = rules.case(reading.headers, Odds(0)).background.genuine
    if genuine and _is_forgiven(work, reading, origin, drag):
        work.store.settled.remove([reading.message.key])
        return False
    reached = Destination.at(drag.reached.role, drag.reached.path)
    if not (found := settlement_of(drag.left.role, reached, origin, reading.traits)):
        return False
    names, settlement = found
    label = origin.label if names == [origin.discussion] else origin.sender
    work.store.settled.add(reading.message.key, label, names, settlement)
    return True


def _is_forgiven(work: Work, reading: Downloaded, origin: Origin, drag: Drag) -> bool:
    """Note a drag of a correspondent's mail. Returns whether it is their second chance."""
    headers, contacts, junked = reading.headers, work.store.contacts, drag.reached.role is Role.SPAM
    if not (known := contacts.correspondent(origin.sender)) or not (junked or drag.is_rescue):
        return False
    # A reply that is found in the same pass may have come after the drag, so it stands.
    if known.written < work.now:
        thread = headers.message_id or headers.fingerprint.hex(), *headers.cites
        known = known.after_junking(thread) if junked else known.after_rescue()
        contacts.put([origin.sender], known, replace=True)
    return junked and known.trusted


def _overrules(place: Folder, verdict: LogEntry) -> bool:
    """To archive a message says that it is good, and nothing about which folder."""
    if place.role is Role.SPAM:
        return verdict.outcome is not Outcome.SPAM
    if verdict.outcome and not verdict.outcome.is_wanted:
        return True
    return place.role in (Role.INBOX, Role.FILED, Role.BULK) and place.path != verdict.folder
