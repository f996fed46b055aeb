"""Put mailsorter's own moves back, with the same care as it took in making them."""

import sys
from collections.abc import Sequence

from mailsorter.mail.folders import INBOX, matches
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.passes import Pass
from mailsorter.store import Store
from mailsorter.store.entries import Action, LogEntry
from mailsorter.tracking.records import Context, Finding, Happened, Message, Move, Phase, Placer
from mailsorter.tracking.table import PENDING, advance


def moves_since(store: Store, since: float, folder: str) -> list[LogEntry]:
    """To the folders that fit a pattern, oldest first."""
    moves = (entry for entry in store.log.newest_first(since) if entry.action is Action.MOVED)
    logged = [entry for entry in moves if matches(folder, entry.folder)][::-1]
    return logged if since else _unlogged(store, folder, {entry.key for entry in logged}) + logged


def _unlogged(store: Store, folder: str, logged: set[bytes]) -> list[LogEntry]:
    """The log keeps only so much. These moves have no number, sender or subject."""
    places = [one for one in store.folders.present() if matches(folder, one.path)]
    return [
        LogEntry(one.arrived, Action.MOVED, one.key, "", "", one.place.path, "no longer in the log")
        for one in store.messages.newest_in(places, sys.maxsize)
        if one.placed_by is Placer.SORTER and one.key not in logged
        if one.place and one.place.path != INBOX
    ]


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


def put_back(steps: Pass, moves: Sequence[LogEntry]) -> None:
    store, now = steps.store, steps.report.now
    layout = steps.catch_up()
    with store.transaction():
        for entry, message in undoable(store, moves):
            if message.phase is Phase.UNDOING or not message.copy:
                continue  # An earlier undo has already asked for it.
            mail = entry.key, entry.sender, entry.subject
            reason = f"undo of number {entry.id}" if entry.id else "undo"
            undoing = LogEntry(now, Action.MOVING, *mail, INBOX, reason)
            move = Move(message.copy.uid, Outcome.GOOD, INBOX, store.log.add(undoing))
            step = advance(message, Finding(Happened.UNDO_ASKED, move=move), Context(now))
            store.messages.save([step.message], now)
    steps.move(layout)
