import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from mailsorter.cli.log import show_entries
from mailsorter.cli.options import EXAMPLES, Moment, account_options, chosen_account, logged
from mailsorter.cli.output import say
from mailsorter.errors import MailsorterError, UsageError
from mailsorter.mail.folders import INBOX, matches
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.passes import Pass, borrowing
from mailsorter.store import Store
from mailsorter.store.log import Action, LogEntry
from mailsorter.text import plural
from mailsorter.tracking.records import Context, Finding, Happened, Message, Move, Phase, Placer
from mailsorter.tracking.table import PENDING, advance

LISTED = 50  # More are only counted, unless a dry run asks to see them.


@click.command()
@account_options
@click.option("--since", type=Moment(), help=f"Every move since, say, {EXAMPLES}.")
@click.option("--folder", metavar="NAME", help="Only the moves to this folder; * is any text.")
@click.option("--backlog", metavar="N", type=click.IntRange(1), help="All that this backlog moved.")
@click.option("--dry-run", is_flag=True, help="Only show what would be put back.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.argument("numbers", metavar="[NUMBER]...", nargs=-1, type=click.IntRange(1))
def undo(
    config_path: Path | None,
    account_name: str | None,
    since: float | None,
    folder: str | None,
    backlog: int | None,
    dry_run: bool,
    yes: bool,
    numbers: tuple[int, ...],
) -> None:
    """Put moved mail back in the inbox, where it then stays. It teaches nothing.

    NUMBER is from `mailsorter log`. Mail that you have since moved yourself is left alone.

    \b
    Examples:
      mailsorter undo 1042
      mailsorter undo --since 2h --dry-run
      mailsorter undo --folder Later
      mailsorter undo --backlog 1      `run --once --backlog` ends by giving the number
    """
    if [bool(numbers), since is not None or folder is not None, bool(backlog)].count(True) != 1:
        raise UsageError(
            "give either numbers from `mailsorter log`, or --since or --folder, or --backlog."
        )
    account = chosen_account(config_path, account_name)
    # The preview works on a copy, so the daemon is not held up while the question waits.
    with borrowing(account, dry_run=True) as steps:
        steps.catch_up()
        if backlog:
            asked = steps.store.log.moves_of(backlog)
        else:
            asked = _moves(steps.store, numbers, since or 0, folder or "*")
        moves = [entry for entry, _ in _undoable(steps.store, asked)]
    if len(moves) < len(asked):
        left = plural(len(asked) - len(moves), "message")
        say(f"Leaving {left} alone, since moved, deleted or put back.")
    if not moves:
        say("There is nothing to put back.")
        return
    if len(moves) <= LISTED or dry_run:
        show_entries(moves)
    else:
        for path, count in Counter(move.folder for move in moves).most_common():
            say(f"{count:7,}  from {path}")
    what = f"{plural(len(moves), 'message')} back in the inbox"
    if dry_run:
        say(f"It would put {what}.")
        return
    if not (numbers or yes or _agrees(f"Put {what}?")):
        say("Nothing was moved.")
        sys.exit(1)
    with borrowing(account) as steps:
        _put_back(steps, moves)
    say(f"Put {plural(steps.report.done[Action.UNDONE], 'message')} back in the inbox.")
    if steps.report.failure:
        raise MailsorterError(f"{steps.report.failure}\nThe next pass will try again.")


def _agrees(question: str) -> bool:
    try:
        return click.confirm(question)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        say()
        raise UsageError("nobody answered, so nothing was moved. In a script, add --yes.") from None


def _moves(store: Store, numbers: tuple[int, ...], since: float, folder: str) -> list[LogEntry]:
    if not numbers:
        return _moves_since(store, since, folder)
    entries = [logged(store, number) for number in dict.fromkeys(numbers)]
    for entry in entries:
        if entry.action is not Action.MOVED:
            raise UsageError(f"number {entry.id} is not a move: {entry.deed}.")
    return entries


def _moves_since(store: Store, since: float, folder: str) -> list[LogEntry]:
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


def _undoable(store: Store, moves: Sequence[LogEntry]) -> list[tuple[LogEntry, Message]]:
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


def _put_back(steps: Pass, moves: Sequence[LogEntry]) -> None:
    """With the same care as it took in moving them."""
    store, now = steps.store, steps.report.now
    layout = steps.catch_up()
    with store.transaction():
        for entry, message in _undoable(store, moves):
            if message.phase is Phase.UNDOING or not message.copy:
                continue  # An earlier undo has already asked for it.
            mail = entry.key, entry.sender, entry.subject
            reason = f"undo of number {entry.id}" if entry.id else "undo"
            undoing = LogEntry(now, Action.MOVING, *mail, INBOX, reason)
            move = Move(message.copy.uid, Outcome.GOOD, INBOX, store.log.add(undoing))
            step = advance(message, Finding(Happened.UNDO_ASKED, move=move), Context(now))
            store.messages.save([step.message], now)
    steps.move(layout)
