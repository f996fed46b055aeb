"""Apply the plan to each message that has changed: learn from drags, and finish own moves."""

import sys
from collections.abc import Sequence

from mailsorter.mail.mailbox import INBOX
from mailsorter.sorting.acts import note_act
from mailsorter.sorting.confirm import expunge, recheck
from mailsorter.sorting.work import Work
from mailsorter.store.records import Action, Event
from mailsorter.tracking.effects import Step
from mailsorter.tracking.events import Context
from mailsorter.tracking.machine import plan
from mailsorter.tracking.records import Message

BATCH = 2000
LESSONS_AT_ONCE = 2000  # Of a bigger drag only the newest are learned; the model holds few more.


def follow_changes(work: Work) -> bool:
    """Returns whether it changed anything on the server, which must then be observed again."""
    below, room, expunged = sys.maxsize, LESSONS_AT_ONCE, False
    while messages := work.store.messages.changed(BATCH, below):
        if recheck(work, messages):
            messages = work.store.messages.with_keys(message.key for message in messages)
        below = messages[0].id if len(messages) == BATCH else 0
        context = _context(work)
        steps = [plan(message, context) for message in messages]
        for step in steps:
            if room <= 0 and not step.message.label:
                step.lesson = None
        room -= sum(1 for step in steps if step.lesson)
        if not work.session.read_only:  # First, since learning gives the owner time to purge.
            expunged |= expunge(work, [step.leftover for step in steps if step.leftover])
        _apply(work, [step for step in steps if not step.look_again])
    return expunged


def _context(work: Work) -> Context:
    folders = work.store.folders
    unidentified = {
        folder.id: max(folders.unidentified(folder, history=False, most=1), default=0)
        for folder in folders.by_id().values()
    }
    return Context(work.now, work.unreadable, unidentified)


def _apply(work: Work, steps: Sequence[Step]) -> None:
    store = work.store
    labels = {step.message.id: step.lesson for step in steps if step.lesson}
    rescued = {step.message.id for step in steps if step.drag and step.drag.is_rescue}
    readings = work.read([step.message for step in steps if step.lesson], "Learning")
    # A message that could not be read stays marked as changed, and is planned for again.
    unread = labels.keys() - {reading.message.id for reading in readings}
    steps = [step for step in steps if step.message.id not in unread]
    with store.transaction():
        acts = store.facts.acts
        store.facts.acts = acts + sum(step.acted for step in steps)
        store.messages.save([_with_acts(step, acts, work.now) for step in steps], work.now)
        events = [_concluded(work, step) for step in steps]
        events += [
            note_act(work, r, labels[r.message.id], r.message.id in rescued) for r in readings
        ]
        work.learner.teach([r.taught_as(labels[r.message.id], work.now) for r in readings])
    for event in filter(None, events):
        work.announce(event)


def _with_acts(step: Step, acts: int, now: float) -> Message:
    """The act that starts a message's rest does not also count as one since."""
    message = step.message
    return message._replace(acts=acts + step.acted) if message.resting_since == now else message


def _concluded(work: Work, step: Step) -> Event | None:
    """Say in the log how the move that this step ends came out."""
    if not step.ended:
        return None
    if step.landed:
        action = Action.UNDONE if step.ended.path == INBOX else Action.MOVED
        return work.store.events.conclude(step.ended.event, action, step.landed.path)
    place = step.message.place
    return work.store.events.conclude(step.ended.event, Action.KEPT, place.path if place else INBOX)
