import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import click

from mailsorter.cli.files import paths_argument, read_shares
from mailsorter.cli.options import account_options, chosen_account, chosen_accounts
from mailsorter.cli.output import progress_bar, say
from mailsorter.config import Account, matches
from mailsorter.config.kinds import suggestion
from mailsorter.errors import StoreError, UsageError
from mailsorter.learning.examining import Examined, examine_stored
from mailsorter.learning.lesson import LESSON_LIMIT, Lesson, Source, surplus
from mailsorter.mail.files import StoredMessage
from mailsorter.mail.folders import INBOX
from mailsorter.sorting.learner import Learner, Taught
from mailsorter.store import writing
from mailsorter.store.lessons import Heading
from mailsorter.store.log import Action, LogEntry
from mailsorter.text import plural
from mailsorter.tracking.records import Label


@click.command()
@account_options
@click.option("--spam", is_flag=True, help="The messages are spam.")
@click.option("--good", is_flag=True, help="They are good mail that stays in the inbox.")
@click.option("--folder", metavar="NAME", help="They are good mail for this file_into folder.")
@click.option("--all", "everyone", is_flag=True, help="Teach every account in the config.")
@paths_argument
def train(
    config_path: Path | None,
    account_name: str | None,
    spam: bool,
    good: bool,
    folder: str | None,
    everyone: bool,
    paths: tuple[Path, ...],
) -> None:
    """Learn from .eml files, mbox files and Maildirs, with no server. `-` is standard input.

    Teaching a message again replaces its earlier lesson. It is safe while the daemon runs.

    \b
    Examples:
      mailsorter train --spam junk.mbox
      mailsorter train --good ~/Maildir
      mailsorter train --folder Receipts receipts/*.eml
      mailsorter train --all --spam starter/spam.mbox
    """
    if spam + good + (folder is not None) != 1:
        raise UsageError("say what the mail is, with one of --spam, --good and --folder NAME.")
    if everyone and account_name:
        raise UsageError("--all and --account both say whom to teach. Give one of the two.")
    if everyone:
        accounts = chosen_accounts(config_path, None)
    else:
        accounts = [chosen_account(config_path, account_name)]
    # All is checked and read before anything is learned, so that a mistake changes nothing.
    labels = [_label_for(account, spam=spam, folder=folder) for account in accounts]
    count, taught = _lessons_from(_read(paths), labels[0])
    if not count:
        raise UsageError("there are no messages in " + ", ".join(map(str, paths)) + ".")

    failed = False
    for account, label in zip(accounts, labels, strict=True):
        who = f"{account.name}: " if everyone else ""
        try:
            missing = _teach(account, label, count, taught)
        except StoreError as error:
            say(f"Error: {who}{error}", to_stderr=True)
            failed = True
            continue
        say(f"{who}Learned {plural(count, 'message')} as {label.category}.")
        if missing:
            say(f"{who}Spam sorting waits for {missing}.")
    if count > LESSON_LIMIT:
        say(f"A model holds at most {LESSON_LIMIT:,} lessons, so it has kept the newest.")
    sys.exit(int(failed))


def _read(paths: tuple[Path, ...]) -> Iterator[tuple[StoredMessage, Examined]]:
    count = 0
    with progress_bar() as progress:
        for batch in map(examine_stored, read_shares(paths)):
            yield from batch
            count += len(batch)
            progress(f"Read {count:,} messages", count, 0)


def _label_for(account: Account, *, spam: bool, folder: str | None) -> Label:
    return Label(spam, None if spam else _folder(account, folder or INBOX), Source.TRAIN)


def _lessons_from(
    mail: Iterable[tuple[StoredMessage, Examined]], label: Label
) -> tuple[int, dict[bytes, Taught]]:
    """How many messages there were, and the lessons of as many as a model could keep."""
    count, now, taught = 0, time.time(), {}
    for stored, (one, features) in mail:
        headers = one.headers
        lesson = Lesson(headers.fingerprint, *label, min(stored.date, now), features)
        taught[lesson.key] = lesson, Heading(headers.sender, headers.subject)
        if len(taught) > 2 * LESSON_LIMIT:
            for key in surplus([lesson for lesson, _ in taught.values()]):
                del taught[key]
        count += 1
    return count, taught


def _teach(
    account: Account, label: Label, count: int, taught: Mapping[bytes, Taught]
) -> str | None:
    """Returns what spam sorting still waits for."""
    with writing(account.store_path) as store, store.transaction():
        # A drag that says the same says it more strongly.
        dragged = {old.key for old in store.lessons.drags() if (old.spam, old.folder) == label[:2]}
        wanted = [
            (replace(lesson, folder=label.folder), heading)  # Accounts may spell it differently.
            for key, (lesson, heading) in taught.items()
            if key not in dragged
        ]
        learner = Learner(account, store)
        if len(wanted) > 1:
            learner.weigh_all(wanted)
        else:
            learner.teach(wanted)
        reason = f"{plural(count, 'message')} from files"
        store.log.add(LogEntry.without_message(time.time(), Action.LEARNED, label.category, reason))
        return learner.spam.waiting_for()


def _folder(account: Account, name: str) -> str:
    if name.upper() == INBOX:
        return INBOX
    for pattern in account.file_into:
        if matches(pattern, name):
            return name if "*" in pattern else pattern
    advice = suggestion(name, account.file_into) or " Add it there first."
    raise UsageError(f"{name} is not in the file_into of account {account.name}.{advice}")
