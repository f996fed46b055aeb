"""Apply the plan to each message that has changed: learn from drags, and finish own moves."""

import sys
from collections import defaultdict
from collections.abc import Sequence

from mailsorter.errors import FolderError
from mailsorter.learning.lesson import INBOX, Source
from mailsorter.learning.verdict import Outcome
from mailsorter.mailbox import Flag
from mailsorter.sorting.plan import Leftover, Step, plan
from mailsorter.sorting.work import Reading, Work
from mailsorter.store.records import Action, Event, Folder, Label, Message

BATCH = 2000
LESSONS_AT_ONCE = 2000  # Of a bigger drag only the newest are learned; the model holds few more.


def follow_changes(work: Work) -> bool:
    """Returns whether it changed anything on the server, which must then be observed again."""
    below, room, expunged = sys.maxsize, LESSONS_AT_ONCE, False
    while messages := work.store.messages.changed(BATCH, below):
        if _recheck(work, messages):
            messages = work.store.messages.with_keys(message.key for message in messages)
        below = messages[0].id if len(messages) == BATCH else 0
        steps = [plan(message, work.now) for message in messages]
        steps = [s for m, s in zip(messages, steps, strict=True) if _is_sure(work, m, s)]
        if room <= 0:
            steps = [s if s.message.label else s._replace(lesson=None) for s in steps]
        room -= sum(1 for step in steps if step.lesson)
        _apply(work, [step for step in steps if not step.leftover])
        if not work.session.read_only:
            expunged |= _expunge(work, [step.leftover for step in steps if step.leftover])
    return expunged


def _is_sure(work: Work, message: Message, step: Step) -> bool:
    """What came of a move is known only from a full view of where it was going."""
    if not (message.move and (attempt := message.move.attempt)):
        return True
    if step.leftover:
        return step.leftover.copy.folder.path not in work.unreadable
    unread = work.store.folders.unidentified(attempt.target, history=False, most=1)
    hidden = attempt.target.path in work.unreadable or max(unread, default=0) >= attempt.uidnext
    return bool(step.landed) or not hidden


def _recheck(work: Work, messages: Sequence[Message]) -> bool:
    """Ask after each message that seems to be in two places, and return whether any did.

    A folder's counters can hide that one has left it: an old flag, or a folder shown in part.
    """
    doubtful: dict[Folder, set[int]] = defaultdict(set)
    for message in messages:
        if not message.place:
            continue
        here = [
            c for c in message.copies if c.folder.name == message.place.name and not c.folder.gone
        ]
        arrivals = [copy for copy in message.copies if copy.is_arrival]
        if here and arrivals and len({*here, *arrivals}) > 1:
            # A copy must be there for certain before its source is expunged.
            for copy in [*arrivals, *here] if message.move else filter(None, [message.copy]):
                doubtful[copy.folder].add(copy.uid)
    for folder, uids in doubtful.items():
        with work.bearing_with(folder.path):
            work.session.use(folder.name, folder.status.uidvalidity)
            flags = work.session.flags(uids)
            with work.store.transaction():
                work.store.folders.set_flags(folder, flags)
                work.store.folders.remove_copies(folder, uids - flags.keys())
    return bool(doubtful)


def _apply(work: Work, steps: Sequence[Step]) -> None:
    store = work.store
    labels = {step.message.id: step.lesson for step in steps if step.lesson}
    rescued = {step.message.id for step in steps if step.rescued}
    readings = work.read([step.message for step in steps if step.lesson], "Learning")
    # A message that could not be read stays marked as changed, and is planned for again.
    unread = labels.keys() - {reading.message.id for reading in readings}
    steps = [step for step in steps if step.message.id not in unread]
    with store.transaction():
        acts = store.facts.acts
        store.facts.acts = acts + sum(step.acted for step in steps)
        store.messages.save([_with_acts(step, acts, work.now) for step in steps], work.now)
        events = [_concluded(work, step) for step in steps]
        events += [_noted(work, r, labels[r.message.id], r.message.id in rescued) for r in readings]
        work.learner.teach([r.taught_as(labels[r.message.id], work.now) for r in readings])
    for event in filter(None, events):
        work.announce(event)


def _with_acts(step: Step, acts: int, now: float) -> Message:
    """The act that starts a message's rest does not also count as one since."""
    message = step.message
    return message._replace(acts=acts + step.acted) if message.resting_since == now else message


def _concluded(work: Work, step: Step) -> Event | None:
    """Say in the log how the move that this step ends came out."""
    if not step.ends:
        return None
    if step.landed:
        action = Action.UNDONE if step.ends.is_undo else Action.MOVED
        return work.store.events.conclude(step.ends.event, action, step.landed.path)
    place = step.message.place
    return work.store.events.conclude(step.ends.event, Action.KEPT, place.path if place else INBOX)


def _noted(work: Work, reading: Reading, label: Label, rescued: bool) -> Event:
    """What a lesson means beyond the model: for trust, for the verdict's record and the log."""
    store, (message, envelope, _) = work.store, reading
    if not label.spam:
        store.facts.last_good_lesson = work.now
    reason = "answered or flagged"
    if label.source is Source.DRAG and message.place:
        reason = f"dragged to {message.place.path}"
        if (label.spam or rescued) and not envelope.may_be_forged:
            store.contacts.set_trust(envelope.sender, not label.spam, work.now)
        if verdict := store.events.verdict_on(message.key):
            store.events.mark_corrected(verdict.id, _overrules(label, verdict))
    event = reading.event(work.now, Action.LEARNED, label.category, reason)
    store.events.add(event)
    return event


def _overrules(label: Label, verdict: Event) -> bool:
    if label.spam:
        return verdict.outcome is not Outcome.SPAM
    return verdict.outcome is not Outcome.GOOD or label.folder not in (None, verdict.folder)


def _expunge(work: Work, leftovers: Sequence[Leftover]) -> bool:
    session, expunged = work.session, False
    for folder in {source.folder for source, _ in leftovers}:
        its_own = [leftover for leftover in leftovers if leftover.source.folder is folder]
        try:
            for source, copy in its_own:  # The owner may have read or flagged the source since.
                if gained := source.flags & Flag.HANDLED & ~copy.flags:
                    session.use(copy.folder.name, copy.folder.status.uidvalidity, writable=True)
                    session.add_flags(copy.uid, gained)
            session.use(folder.name, folder.status.uidvalidity, writable=True)
            session.expunge(source.uid for source, _ in its_own)
            expunged = True
        except FolderError as error:
            work.failure = f"Mail was copied, but cannot be taken out of {folder.path}: {error}"
    return expunged
