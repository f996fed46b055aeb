import sys
from collections.abc import Iterator
from pathlib import Path

import click

from mailsorter.actions.train import label_for, lessons_from, teach
from mailsorter.cli.files import paths_argument, read_batches
from mailsorter.cli.options import account_options, chosen_account, chosen_accounts
from mailsorter.cli.output import progress_bar, say
from mailsorter.errors import StoreError, UsageError
from mailsorter.learning.bound import LESSON_LIMIT
from mailsorter.learning.examining import Examined
from mailsorter.mail.files import StoredMessage
from mailsorter.text import plural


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
    labels = [label_for(account, spam=spam, folder=folder) for account in accounts]
    count, taught = lessons_from(_read(paths), labels[0])
    if not count:
        raise UsageError("there are no messages in " + ", ".join(map(str, paths)) + ".")

    failed = False
    for account, label in zip(accounts, labels, strict=True):
        who = f"{account.name}: " if everyone else ""
        try:
            missing = teach(account, label, count, taught)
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
        for batch in read_batches(paths):
            yield from batch
            count += len(batch)
            progress(f"Read {count:,} messages", count, 0)
