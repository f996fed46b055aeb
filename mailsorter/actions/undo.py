"""Put mailsorter's own moves back, with the same care as it took in making them."""

from collections.abc import Sequence

from mailsorter.mail.mailbox import INBOX, matches
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.passes import Sorter
from mailsorter.sorting.work import Work
from mailsorter.store import Store
from mailsorter.store.entries import Action, LogEntry
from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.machine import advance
from mailsorter.tracking.records import Message, Move, Phase, Placer
from mailsorter.tracking.table import PENDING


def moves_since(store: Store, since: float, folder: str) -> list[LogEntry]:
    """To the folders that fit a pattern, oldest first."""
    moves = (entry for entry in store.log.newest_first(since) if entry.action is Action.MOVED)
    return [entry for entry in moves if matches(folder, entry.folder)][::-1]


def undoable(store: Store, moves: Sequence[LogEntry]) -> list[tuple[LogEntry, Message]]:
    """Those whose messages are still where mailsorter put them."""
    entries = {entry.key: entry for entry in moves}
    return [
        (entries[message.key], message)
        for message in store.messages.with_keys(entries)
        if message.placed_by is Placer.SORTER
        and message.copy
        and message.phase not in PENDING
        and not message.arrivals
    ]


def put_back(work: Work, moves: Sequence[LogEntry]) -> None:
    sorter, store = Sorter(), work.store
    layout = sorter.catch_up(work)
    with store.transaction():
        for entry, message in undoable(store, moves):
            if message.phase is Phase.UNDOING or not message.copy:
                continue  # An earlier undo has already asked for it.
            mail, reason = (entry.key, entry.sender, entry.subject), f"undo of number {entry.id}"
            undoing = LogEntry(work.now, Action.MOVING, *mail, INBOX, reason)
            move = Move(message.copy.uid, Outcome.GOOD, INBOX, store.log.add(undoing))
            step = advance(message, Finding(Happened.UNDO_ASKED, move=move), Context(work.now))
            store.messages.save([step.message], work.now)
    sorter.move(work, layout)
