"""What a pass has to say: its lines in the journal, its warnings, and how far it has got."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from mailsorter.config import Account
from mailsorter.errors import FolderError
from mailsorter.store.entries import Action, LogEntry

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
