"""Put mailsorter's own moves back, with the same care as it took in making them."""

from collections.abc import Sequence

from mailsorter.mail.mailbox import INBOX
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.passes import Sorter
from mailsorter.sorting.work import Work
from mailsorter.store import Store
from mailsorter.store.records import Action, Event
from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.machine import advance
from mailsorter.tracking.records import Message, Move, Phase, Placer
from mailsorter.tracking.table import PENDING


def undoable(store: Store, moves: Sequence[Event]) -> list[tuple[Event, Message]]:
    """Those whose messages are still where mailsorter put them."""
    events = {event.key: event for event in moves}
    return [
        (events[message.key], message)
        for message in store.messages.with_keys(events)
        if message.placed_by is Placer.SORTER
        and message.copy
        and message.phase not in PENDING
        and not message.arrivals
    ]


def put_back(work: Work, moves: Sequence[Event]) -> None:
    sorter, store = Sorter(), work.store
    layout = sorter.catch_up(work)
    with store.transaction():
        for event, message in undoable(store, moves):
            if message.phase is Phase.UNDOING or not message.copy:
                continue  # An earlier undo has already asked for it.
            mail, reason = (event.key, event.sender, event.subject), f"undo of number {event.id}"
            entry = Event(work.now, Action.MOVING, *mail, INBOX, reason)
            move = Move(message.copy.uid, Outcome.GOOD, INBOX, store.events.add(entry))
            step = advance(message, Finding(Happened.UNDO_ASKED, move=move), Context(work.now))
            store.messages.save([step.message], work.now)
    sorter.move(work, layout)
