"""Take lessons back, with all that the drags behind them did to their senders."""

import time
from collections.abc import Iterable

from mailsorter.config import Account
from mailsorter.errors import MailsorterError
from mailsorter.sorting.learner import Learner
from mailsorter.store import Store
from mailsorter.store.entries import Action, LogEntry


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
