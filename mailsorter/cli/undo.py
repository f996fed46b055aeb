import sys
from collections import Counter
from pathlib import Path

import click

from mailsorter.actions.undo import moves_since, put_back, undoable
from mailsorter.cli.log import show_entries
from mailsorter.cli.options import EXAMPLES, Moment, account_options, chosen_account, logged
from mailsorter.cli.output import say
from mailsorter.errors import MailsorterError, UsageError
from mailsorter.sorting.passes import borrowing
from mailsorter.store import Store
from mailsorter.store.entries import Action, LogEntry
from mailsorter.text import plural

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
        moves = [entry for entry, _ in undoable(steps.store, asked)]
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
        put_back(steps, moves)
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
        return moves_since(store, since, folder)
    entries = [logged(store, number) for number in dict.fromkeys(numbers)]
    for entry in entries:
        if entry.action is not Action.MOVED:
            raise UsageError(f"number {entry.id} is not a move: {entry.deed}.")
    return entries
