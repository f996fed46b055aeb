"""What the owner's drags and flags mean beyond the models."""

from mailsorter.learning.lesson import Source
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
        if (label.spam or rescued) and not headers.may_be_forged:
            store.contacts.set_trust(headers.sender, not label.spam, work.now)
        if verdict := store.events.verdict_on(message.key):
            store.events.mark_corrected(verdict.id, _overrules(label, verdict))
    event = reading.event(work.now, Action.LEARNED, label.category, reason)
    store.events.add(event)
    return event


def _overrules(label: Label, verdict: Event) -> bool:
    if label.spam:
        return verdict.outcome is not Outcome.SPAM
    return verdict.outcome is not Outcome.GOOD or label.folder not in (None, verdict.folder)
