import time
from pathlib import Path

import click

from mailsorter.cli.files import paths_argument, read_batches
from mailsorter.cli.options import account_options, chosen_account
from mailsorter.cli.output import progress_bar, say
from mailsorter.config import Account, matches
from mailsorter.config.kinds import suggestion
from mailsorter.errors import UsageError
from mailsorter.learning.bound import LESSON_LIMIT, surplus
from mailsorter.learning.lesson import Lesson, Source
from mailsorter.mail.mailbox import INBOX
from mailsorter.sorting.learner import Learner, Taught
from mailsorter.store import writing
from mailsorter.store.lessons import Heading
from mailsorter.store.records import Action, Event, Label
from mailsorter.text import plural


@click.command()
@account_options
@click.option("--spam", is_flag=True, help="The messages are spam.")
@click.option("--good", is_flag=True, help="They are good mail that stays in the inbox.")
@click.option("--folder", metavar="NAME", help="They are good mail for this file_into folder.")
@paths_argument
def train(
    config_path: Path | None,
    account_name: str | None,
    spam: bool,
    good: bool,
    folder: str | None,
    paths: tuple[Path, ...],
) -> None:
    """Learn from .eml files, mbox files and Maildirs, with no server. `-` is standard input.

    Teaching a message again replaces its earlier lesson. It is safe while the daemon runs.

    \b
    Examples:
      mailsorter train --spam junk.mbox
      mailsorter train --good ~/Maildir
      mailsorter train --folder Receipts receipts/*.eml
    """
    if spam + good + (folder is not None) != 1:
        raise UsageError("say what the mail is, with one of --spam, --good and --folder NAME.")
    account = chosen_account(config_path, account_name)
    label = Label(spam, None if spam else _folder(account, folder or INBOX), Source.TRAIN)
    count, taught = _read(paths, label)
    if not count:
        raise UsageError("there are no messages in " + ", ".join(map(str, paths)) + ".")

    with writing(account.store_path) as store, store.transaction():
        learner = Learner(account, store)
        for old in store.lessons.drags():
            if (old.spam, old.folder) == label[:2]:
                taught.pop(old.key, None)  # The drag says the same, and says it more strongly.
        if len(taught) > 1:
            learner.weigh_all(list(taught.values()))
        else:
            learner.teach(list(taught.values()))
        reason = f"{plural(count, 'message')} from files"
        store.events.add(Event(time.time(), Action.LEARNED, b"", "", "", label.category, reason))
        say(f"Learned {plural(count, 'message')} as {label.category}.")
        if count > LESSON_LIMIT:
            say(f"The model holds at most {LESSON_LIMIT:,} lessons, so it has kept the newest.")
        if missing := learner.spam.waiting_for():
            say(f"Spam sorting waits for {missing}.")


def _read(paths: tuple[Path, ...], label: Label) -> tuple[int, dict[bytes, Taught]]:
    """All is read before anything is learned, so that a bad file changes nothing."""
    count, now, taught = 0, time.time(), {}
    with progress_bar() as progress:
        for batch in read_batches(paths):
            for message, (headers, features, _) in batch:
                lesson = Lesson(headers.fingerprint, *label, min(message.date, now), features)
                taught[lesson.key] = lesson, Heading(headers.sender, headers.subject)
            if len(taught) > 2 * LESSON_LIMIT:
                for key in surplus([lesson for lesson, _ in taught.values()]):
                    del taught[key]
            count += len(batch)
            progress(f"Read {count:,} messages", count, 0)
    return count, taught


def _folder(account: Account, name: str) -> str:
    if name.upper() == INBOX:
        return INBOX
    for pattern in account.file_into:
        if matches(pattern, name):
            return name if "*" in pattern else pattern
    advice = suggestion(name, account.file_into) or " Add it there first."
    raise UsageError(f"{name} is not in the file_into of account {account.name}.{advice}")
