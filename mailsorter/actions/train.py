"""Teaching an account from mail that is in files."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace

from mailsorter.config import Account, matches
from mailsorter.config.kinds import suggestion
from mailsorter.errors import UsageError
from mailsorter.learning.bound import LESSON_LIMIT, surplus
from mailsorter.learning.examining import Examined
from mailsorter.learning.lesson import Lesson, Source
from mailsorter.mail.files import StoredMessage
from mailsorter.mail.mailbox import INBOX
from mailsorter.sorting.learner import Learner, Taught
from mailsorter.store import writing
from mailsorter.store.entries import Action, LogEntry
from mailsorter.store.lessons import Heading
from mailsorter.text import plural
from mailsorter.tracking.records import Label


def label_for(account: Account, *, spam: bool, folder: str | None) -> Label:
    return Label(spam, None if spam else _folder(account, folder or INBOX), Source.TRAIN)


def lessons_from(
    mail: Iterable[tuple[StoredMessage, Examined]], label: Label
) -> tuple[int, dict[bytes, Taught]]:
    """How many messages there were, and the lessons of as many as a model could keep."""
    count, now, taught = 0, time.time(), {}
    for stored, (headers, features, _) in mail:
        lesson = Lesson(headers.fingerprint, *label, min(stored.date, now), features)
        taught[lesson.key] = lesson, Heading(headers.sender, headers.subject)
        if len(taught) > 2 * LESSON_LIMIT:
            for key in surplus([lesson for lesson, _ in taught.values()]):
                del taught[key]
        count += 1
    return count, taught


def teach(account: Account, label: Label, count: int, taught: Mapping[bytes, Taught]) -> str | None:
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
