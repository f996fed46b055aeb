import sys
from collections.abc import Iterable
from functools import cache, partial
from heapq import nlargest
from itertools import islice
from pathlib import Path

import click

from mailsorter.cli.options import (
    EXAMPLES,
    Moment,
    Search,
    account_options,
    chosen_accounts,
    json_option,
    search_options,
)
from mailsorter.cli.output import say, say_json, say_table
from mailsorter.config import matches
from mailsorter.store import reading
from mailsorter.store.log import LEFT_ALONE, Action, LogEntry, Row
from mailsorter.text import local_time


@click.command()
@account_options
@search_options
@click.option("--since", type=Moment(), help=f"Such as {EXAMPLES}.")
@click.option("--folder", default="*", metavar="NAME", help="Only this folder; * is any text.")
@click.option(
    "--action",
    "actions",
    multiple=True,
    type=click.Choice([action.value for action in Action], case_sensitive=False),
    help="Only this kind of entry. It can be given more than once.",
)
@click.option("--all", "everything", is_flag=True, help="Also mail that was left where it was.")
@click.option(
    "--limit",
    "-n",
    default=50,
    metavar="N",
    type=click.IntRange(0),
    help="Only the newest N, or all with 0. Default: 50.",
)
@json_option
def log(
    config_path: Path | None,
    account_name: str | None,
    sender: str,
    subject: str,
    since: float | None,
    folder: str,
    actions: tuple[str, ...],
    everything: bool,
    limit: int,
    as_json: bool,
) -> None:
    """Show what was moved and learned, oldest first.

    `explain`, `undo` and `forget` take the number at the start of a line. "Why" gives the
    odds or the rule that decided.

    \b
    Examples:
      mailsorter log --since 1d --folder Junk
      mailsorter log --all --sender example.org
    """
    search, in_folder = Search("", sender, subject), cache(partial(matches, folder))

    def wanted(row: Row) -> bool:
        return (
            (row.action in actions if actions else everything or not _is_routine(row))
            and in_folder(row.folder)
            and search.finds(row.sender, row.subject)
        )

    accounts = chosen_accounts(config_path, account_name)
    newest: list[tuple[str, LogEntry]] = []
    for account in accounts:
        with reading(account.store_path) as store:
            found = ((account.name, entry) for entry in store.log.search(since or 0, wanted))
            newest += islice(found, min(limit, sys.maxsize) or None)
    newest = nlargest(limit or len(newest), newest, key=lambda pair: pair[1].time)[::-1]
    if as_json:
        say_json([{"account": name, **as_record(entry)} for name, entry in newest])
    elif not newest:
        hint = "" if everything or actions else " Add --all to see mail that stayed put."
        say(f"Nothing in the log matches.{hint}")
    elif len(accounts) > 1:
        say_table(("account", *HEADINGS), ((name, *_row(entry)) for name, entry in newest))
    else:
        show_entries(entry for _, entry in newest)


HEADINGS = ("number", "time", "action", "folder", "why", "sender", "subject")


def show_entries(entries: Iterable[LogEntry]) -> None:
    say_table(HEADINGS, map(_row, entries))


def as_record(entry: LogEntry) -> dict[str, object]:
    return {
        "id": entry.id,
        "time": entry.time,
        "action": entry.action,
        "folder": entry.folder,
        "sender": entry.sender,
        "subject": entry.subject,
        "reason": entry.reason,
        "verdict": entry.outcome,
        "spam_score": entry.score,
        "rule": entry.rule,
        "odds": entry.odds,
        "settled": entry.settled,
        "corrected": entry.corrected,
    }


def _is_routine(row: Row) -> bool:
    """Most mail is kept, and then learned from silence. It would bury the moves and the drags."""
    return row.action == Action.STAYED or row.reason == LEFT_ALONE


def _row(entry: LogEntry) -> tuple[object, ...]:
    mail = entry.sender, entry.subject if entry.key else entry.reason
    return entry.id, local_time(entry.time), entry.action, entry.folder, entry.grounds, *mail
