from collections.abc import Iterable
from pathlib import Path

import click

from mailsorter.actions.forget import forget_lessons
from mailsorter.cli.options import account_options, chosen_account
from mailsorter.cli.output import say, say_table
from mailsorter.cli.search import Search, search_options
from mailsorter.errors import UsageError
from mailsorter.mail.files import read_messages
from mailsorter.mail.headers import HEADER_LIMIT, Headers
from mailsorter.store import Store, writing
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
