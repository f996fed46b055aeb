import time
from collections.abc import Iterable
from pathlib import Path

import click

from mailsorter.cli.options import Search, account_options, chosen_account, search_options
from mailsorter.cli.output import say, say_table
from mailsorter.config import Account
from mailsorter.errors import MailsorterError, UsageError
from mailsorter.mail.files import read_messages
from mailsorter.mail.headers import HEADER_LIMIT, Headers
from mailsorter.sorting.learner import Learner
from mailsorter.store import Store, writing
from mailsorter.store.log import Action, LogEntry
from mailsorter.text import plural

SHOWN = 20


@click.command()
@account_options
@search_options
@click.option("--all", "every", is_flag=True, help="Forget every lesson that a search finds.")
@click.argument("what", default="")
def forget(
    config_path: Path | None,
    account_name: str | None,
    sender: str,
    subject: str,
    every: bool,
    what: str,
) -> None:
    """Take a lesson back exactly, and unsettle its sender. The message stays where it is.

    WHAT is a number from `mailsorter log`, a file, or part of a sender or subject. Only a drag or
    `train` teaches the message again.

    \b
    Examples:
      mailsorter forget 1042
      mailsorter forget --sender newsletter@example.org --all
    """
    account = chosen_account(config_path, account_name)
    search = Search(what, sender, subject).require_something()
    with writing(account.store_path) as store, store.transaction():
        entries, unsettled = forget_lessons(account, store, _keys(store, search, every))
        missing = store.facts.spam_waits_for
    say_table(("was", "sender", "subject"), ((e.folder, e.sender, e.subject) for e in entries))
    say(f"Forgot {plural(len(entries), 'lesson')}.")
    if unsettled:
        say(f"No longer settled: {', '.join(unsettled)}.")
    if missing:
        say(f"Spam sorting waits for {missing}.")


def _keys(store: Store, search: Search, every: bool) -> Iterable[bytes]:
    if search.file:
        messages = read_messages(search.file, HEADER_LIMIT)
        return dict.fromkeys(Headers(one.raw, one.size).fingerprint for one in messages)
    if entry := search.numbered(store):
        return [entry.key]
    found = {key: one for key, one in store.lessons.headings().items() if search.finds(*one)}
    if len(found) > 1 and not every:
        say_table(("sender", "subject"), list(found.values())[-SHOWN:])
        raise UsageError(f"{len(found):,} lessons match. Narrow the search, or add --all.")
    return found


def forget_lessons(
    account: Account, store: Store, keys: Iterable[bytes]
) -> tuple[list[LogEntry], list[str]]:
    """Returns an entry of the log for each lesson, and the senders who are no longer settled."""
    keys, now, entries = list(keys), time.time(), []
    lessons = list(filter(None, map(store.lessons.get, keys)))
    # An earlier drag would otherwise come back into force.
    unsettled = store.settled.remove(store.settled.keys_beside(keys))
    if not (lessons or unsettled):
        raise MailsorterError("no lesson matches, so there is nothing to forget.")
    for lesson in lessons:
        heading = store.lessons.heading(lesson.key)
        entries.append(
            LogEntry(now, Action.FORGOT, lesson.key, *heading, lesson.category, "you asked")
        )
        store.log.add(entries[-1])
    Learner(account, store).forget([lesson.key for lesson in lessons])
    store.messages.mark_forgotten(lesson.key for lesson in lessons)
    return entries, unsettled
