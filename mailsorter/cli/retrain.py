from dataclasses import replace
from pathlib import Path

import click

from mailsorter.cli.options import account_options, chosen_account
from mailsorter.cli.output import progress_bar, say
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.passes import Pass, borrowing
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
        _relearn(steps)
        count, missing = len(steps.store.lessons), steps.store.facts.spam_waits_for
    say(f"The model now holds {plural(count, 'lesson')}.")
    for line in dict.fromkeys(steps.report.warnings):
        say(line)
    if missing:
        say(f"Spam sorting waits for {missing}.")


def _relearn(steps: Pass) -> None:
    """Learn the mailbox afresh, but keep what the owner has said in so many words."""
    store = steps.store
    steps.catch_up()
    lessons = {lesson.key: lesson for lesson in store.lessons.without_features()}
    inferred = {k for k, one in lessons.items() if one.source.is_inferred}
    # The features may have changed since. Mail that has been deleted keeps its old ones.
    spoken_of = store.messages.with_keys(lessons.keys() - inferred)
    readings = steps.reader.read(spoken_of, "Reading your drags")
    with store.transaction():
        store.lessons.remove(inferred)
        store.lessons.put(
            (replace(lessons[r.message.key], features=r.features), r.heading) for r in readings
        )
        store.folders.mark_seeded(store.folders.present(), False)
        store.facts.seeded = False  # If this is cut short, the next pass finishes it.
        store.facts.filing_mix = store.facts.unread_done = None
        Learner(steps.report.account, store).rebuild()
    steps.catch_up()
    steps.teacher.learn_history()
