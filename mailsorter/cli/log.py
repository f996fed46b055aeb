import sys
from collections.abc import Iterable
from functools import cache, partial
from heapq import nlargest
from itertools import islice
from pathlib import Path

import click

from mailsorter.cli.options import account_options, chosen_accounts, json_option
from mailsorter.cli.output import say, say_json, say_table
from mailsorter.cli.search import Search, search_options
from mailsorter.cli.times import EXAMPLES, Moment, local_time
from mailsorter.config import matches
from mailsorter.store import reading
from mailsorter.store.events import Row
from mailsorter.store.records import LEFT_ALONE, Action, Event


@click.command()
@account_options
@search_options
@click.option("--since", type=Moment(), help=f"Such as {EXAMPLES}.")
@click.option("--folder", default="*", metavar="NAME", help="Only this folder; * is any text.")
@click.option(
    "--action",
    "actions",
    multiple=True,
    type=click.Choice(Action, case_sensitive=False),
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
    actions: tuple[Action, ...],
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
    entries: list[tuple[str, Event]] = []
    for account in accounts:
        with reading(account.store_path) as store:
            found = ((account.name, event) for event in store.events.search(since or 0, wanted))
            entries += islice(found, min(limit, sys.maxsize) or None)
    entries = nlargest(limit or len(entries), entries, key=lambda entry: entry[1].time)[::-1]
    if as_json:
        say_json([{"account": name, **as_record(event)} for name, event in entries])
    elif not entries:
        hint = "" if everything or actions else " Add --all to see mail that stayed put."
        say(f"Nothing in the log matches.{hint}")
    elif len(accounts) > 1:
        say_table(("account", *HEADINGS), ((name, *_row(event)) for name, event in entries))
    else:
        show_events(event for _, event in entries)


HEADINGS = ("number", "time", "action", "folder", "why", "sender", "subject")


def show_events(events: Iterable[Event]) -> None:
    say_table(HEADINGS, map(_row, events))


def as_record(event: Event) -> dict[str, object]:
    return {
        "id": event.id,
        "time": event.time,
        "action": event.action,
        "folder": event.folder,
        "sender": event.sender,
        "subject": event.subject,
        "reason": event.reason,
        "verdict": event.outcome,
        "spam_score": event.score,
        "rule": event.rule,
        "odds": event.odds,
        "corrected": event.corrected,
    }


def _is_routine(row: Row) -> bool:
    """Most mail is kept, and then learned from silence. It would bury the moves and the drags."""
    return row.action == Action.KEPT or row.reason == LEFT_ALONE


def _row(event: Event) -> tuple[object, ...]:
    mail = event.sender, event.subject if event.key else event.reason
    return event.id, local_time(event.time), event.action, event.folder, event.grounds, *mail
