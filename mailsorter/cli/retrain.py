from pathlib import Path

import click

from mailsorter.actions.retrain import relearn
from mailsorter.cli.options import account_options, chosen_account
from mailsorter.cli.output import progress_bar, say
from mailsorter.sorting.passes import borrowing
from mailsorter.store import set_aside_if_damaged
from mailsorter.text import plural


@click.command()
@account_options
def retrain(config_path: Path | None, account_name: str | None) -> None:
    """Rebuild the model from the mail that is in your folders now.

    Lessons from drags, flags and `train` are kept, even if the mail has been deleted. A damaged
    store is set aside, and it starts as a first run. It is safe while the daemon runs.

    \b
    Example:
      mailsorter retrain --account pat
    """
    account = chosen_account(config_path, account_name)
    if aside := set_aside_if_damaged(account.store_path):
        say(f"The store was damaged. It has been set aside as {aside}.")
    with borrowing(account) as steps, progress_bar() as steps.report.progress:
        relearn(steps)
        count, missing = len(steps.store.lessons), steps.store.facts.spam_waits_for
    say(f"The model now holds {plural(count, 'lesson')}.")
    for line in dict.fromkeys(steps.report.warnings):
        say(line)
    if missing:
        say(f"Spam sorting waits for {missing}.")
