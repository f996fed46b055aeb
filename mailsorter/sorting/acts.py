"""What the owner's drags and flags mean beyond the models."""

from mailsorter.learning.lesson import Source
from mailsorter.mail.headers import Headers
from mailsorter.mail.origin import origin_of
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.work import Reading, Work
from mailsorter.store.records import Action, Event, Label


def note_act(work: Work, reading: Reading, label: Label, rescued: bool) -> Event:
    """What a lesson means beyond the model: for trust, for the verdict's record and the log."""
    store, (message, headers, _) = work.store, reading
    if not label.spam:
        store.facts.last_good_lesson = work.now
    reason = "answered or flagged"
    if label.source is Source.DRAG and message.place:
        reason = f"dragged to {message.place.path}"
        if label.spam or rescued:
            _note_for_correspondent(work, headers, junked=label.spam)
        if verdict := store.events.verdict_on(message.key):
            store.events.mark_corrected(verdict.id, _overrules(label, verdict))
    event = reading.event(work.now, Action.LEARNED, label.category, reason)
    store.events.add(event)
    return event


def _note_for_correspondent(work: Work, headers: Headers, *, junked: bool) -> None:
    contacts, origin = work.store.contacts, origin_of(headers)
    known = contacts.correspondent(origin.sender)
    # A reply that is found in the same pass may have come after the drag, so it stands.
    if known and known.written < work.now and work.rules.is_genuine(headers):
        thread = headers.message_id or headers.fingerprint.hex(), *headers.cites
        changed = known.after_junking(thread) if junked else known.after_rescue()
        contacts.put([origin.sender], changed, replace=True)


def _overrules(label: Label, verdict: Event) -> bool:
    if label.spam:
        return verdict.outcome is not Outcome.SPAM
    return verdict.outcome is not Outcome.GOOD or label.folder not in (None, verdict.folder)
