"""What a pass has to say: its lines in the journal, its warnings, and how far it has got."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from mailsorter.config import Account
from mailsorter.errors import FolderError
from mailsorter.store.log import Action, LogEntry

Progress = Callable[[str, int, int], None]  # the task, if it is worth showing; done; in all


def log(account: Account, line: str, level: int = logging.INFO) -> None:
    logging.getLogger("mailsorter").log(level, "%s: %s", account.name, line)


@dataclass
class Report:
    account: Account
    now: float  # when the pass began. All that it records bears this time.
    dry_run: bool = False
    progress: Progress = lambda task, done, total: None

    warnings: list[str] = field(default_factory=list)
    failure: str | None = None  # why mail that should have moved has not
    unreadable: set[str] = field(default_factory=set)  # the paths of folders
    done: Counter[Action] = field(default_factory=Counter)

    def log(self, line: str, level: int = logging.INFO) -> None:
        log(self.account, line, level)

    def announce(self, entry: LogEntry) -> None:
        self.done[entry.action] += 1
        # A backlog has a summary in place of thousands of lines.
        is_routine = entry.action is Action.STAYED or entry.backlog
        line = entry.describe()
        if entry.action is Action.MOVING:
            line = line.replace("to be moved", "would move", 1)
        self.log(line, logging.DEBUG if is_routine else logging.INFO)

    def announce_verdict(self, entry: LogEntry) -> None:
        """A move is announced once it has been made, unless this is a dry run."""
        if self.dry_run or entry.action is Action.STAYED:
            self.announce(entry)

    @contextmanager
    def tolerating_errors_in(self, folder: str) -> Iterator[None]:
        """A folder that cannot be read costs only itself."""
        try:
            yield
        except FolderError as error:
            self.unreadable.add(folder)
            self.warnings.append(f"Cannot read the folder {folder}: {error}")
