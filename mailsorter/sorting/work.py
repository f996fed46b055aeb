"""What the steps of one pass share."""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import batched
from typing import NamedTuple

from mailsorter.config import Account
from mailsorter.errors import FolderError
from mailsorter.imap.session import Session, connect
from mailsorter.learning.examining import examine
from mailsorter.learning.features import Features
from mailsorter.learning.lesson import Lesson
from mailsorter.mail.folders import Status
from mailsorter.mail.kinds import Mail
from mailsorter.sorting.bodies import fetch_bodies
from mailsorter.sorting.learner import Learner, Taught
from mailsorter.sorting.memory import StoredMemory
from mailsorter.sorting.succession import match_store_to_mailbox
from mailsorter.store import Store, scratch_copy, writing
from mailsorter.store.entries import Action, LogEntry
from mailsorter.store.lessons import Heading
from mailsorter.text import plural
from mailsorter.tracking.records import Folder, Label, Message

Progress = Callable[[str, int, int], None]  # the task, if it is worth showing; done; in all


def log(account: Account, line: str, level: int = logging.INFO) -> None:
    logging.getLogger("mailsorter").log(level, "%s: %s", account.name, line)


class Downloaded(NamedTuple):
    """A message that has been downloaded."""

    message: Message
    mail: Mail
    features: Features

    @property
    def heading(self) -> Heading:
        return Heading.of(self.mail)

    def taught_as(self, label: Label, date: float) -> Taught:
        return Lesson(self.message.key, *label, date, self.features), self.heading

    def entry(self, now: float, action: Action, folder: str, reason: str) -> LogEntry:
        return LogEntry(now, action, self.message.key, *self.heading, folder, reason)


@dataclass
class Work:
    account: Account
    session: Session
    store: Store
    now: float
    progress: Progress = lambda task, done, total: None

    warnings: list[str] = field(default_factory=list)
    failure: str | None = None  # why mail that should have moved has not
    unreadable: set[str] = field(default_factory=set)  # the paths of folders that it could not read
    refusals: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # of moves
    passed_over: set[int] = field(default_factory=set)  # messages that could not be read
    inbox: Status | None = None  # as last observed
    saw_change: bool = False
    unfinished: bool = False  # whether another pass should follow at once
    done: Counter[Action] = field(default_factory=Counter)

    @property
    def learner(self) -> Learner:
        return Learner(self.account, self.store)

    @property
    def memory(self) -> StoredMemory:
        return StoredMemory(self.account, self.store)

    def log(self, line: str, level: int = logging.INFO) -> None:
        log(self.account, line, level)

    def announce(self, entry: LogEntry) -> None:
        self.done[entry.action] += 1
        level = logging.DEBUG if entry.action is Action.STAYED else logging.INFO
        self.log(entry.describe(), level)

    def preview(self, entry: LogEntry, level: int = logging.INFO) -> None:
        """Announce a move that a dry run will not make."""
        self.done[entry.action] += 1
        self.log(entry.describe().replace("to be moved", "would move", 1), level)

    @contextmanager
    def tolerating_errors_in(self, folder: str) -> Iterator[None]:
        """A folder that cannot be read costs only itself."""
        try:
            yield
        except FolderError as error:
            self.unreadable.add(folder)
            self.warnings.append(f"Cannot read the folder {folder}: {error}")

    def download(self, messages: Iterable[Message]) -> Iterator[tuple[Message, bytes]]:
        """Those that have gone, or cannot be read, are left out."""
        by_folder: dict[Folder, dict[int, Message]] = defaultdict(dict)
        for message in messages:
            if copy := message.copy:
                by_folder[copy.folder][copy.uid] = message
        for folder, wanted in by_folder.items():
            with self.tolerating_errors_in(folder.path):
                self.session.use(folder.name, folder.status.uidvalidity)
                for fetched in fetch_bodies(self.session, wanted):
                    if fetched.uid in wanted:
                        yield wanted.pop(fetched.uid), fetched.content or b""
                self.note_stuck(folder, wanted)

    def note_stuck(self, folder: Folder, unread: Collection[int]) -> None:
        """Warn of those that could not be read although they are still there."""
        if unread and (stuck := self.session.flags(unread)):
            what = f"{plural(len(stuck), 'message')} in {folder.path} (UID {min(stuck)})"
            self.warnings.append(f"The server cannot read {what}, so it is left where it is.")

    def read(self, messages: Sequence[Message], task: str = "") -> list[Downloaded]:
        readings: list[Downloaded] = []
        for batch in batched(self.download(messages), 128):
            examined = examine([raw for _, raw in batch])
            for (message, _), (mail, features) in zip(batch, examined, strict=True):
                mail.key = message.key
                readings.append(Downloaded(message, mail, features))
            self.progress(task, len(readings), len(messages))
        if readings and self.account.bulk_folder:
            with self.store.transaction():
                self.store.senders.note_forms((one.message.id, one.mail.form) for one in readings)
        return sorted(readings, key=lambda reading: reading.message.id)


@contextmanager
def working(account: Account, *, dry_run: bool = False) -> Iterator[Work]:
    """For a command that needs the server. A daemon's passes wait until it is done."""
    with (
        scratch_copy(account.store_path) if dry_run else nullcontext(account.store_path) as path,
        connect(account, read_only=dry_run) as session,
    ):
        match_store_to_mailbox(account, session, path)
        with writing(path) as store:
            yield Work(account, session, store, time.time())
