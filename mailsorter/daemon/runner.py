"""An account's passes, with a record of how they went."""

import logging
import os
import subprocess
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from mailsorter.config import Account
from mailsorter.errors import ConnectionLost, MailsorterError, StoreError
from mailsorter.imap.session import Session, connect
from mailsorter.sorting.passes import Sorter
from mailsorter.sorting.work import Progress, Work, log
from mailsorter.store import Store, Writer, locks, scratch_copy
from mailsorter.store.records import Action
from mailsorter.text import printable

OUTAGE = 3600  # seconds without a connection before a person is needed
ON_FAILURE_TIMEOUT = 60


def claim(account: Account, *, dry_run: bool) -> AbstractContextManager[Path]:
    """Gives the store to work on, which no other daemon can then have."""

    @contextmanager
    def locked() -> Iterator[Path]:
        with locks.sole_daemon(account.store_path):
            yield account.store_path

    return scratch_copy(account.store_path) if dry_run else locked()


class Runner:
    def __init__(self, account: Account, store: Path, *, backlog: bool = False) -> None:
        self.account, self._store = account, Writer(store)
        self._dry_run = store != account.store_path
        self._sorter = Sorter(backlog)
        self.failure: str | None = None
        self.last_pass = 0.0
        self.done: Counter[Action] = Counter()
        self._warnings: list[str] = []
        self._failing_since: float | None = None
        self._alerted = False

    def connect(self) -> AbstractContextManager[Session]:
        return connect(self.account, read_only=self._dry_run)

    def run_pass(self, session: Session, progress: Progress) -> Work:
        with self._store.turn(stay_open=True) as store:
            work = Work(self.account, session, store, time.time(), progress)
            progress("", 0, 0)  # Only now: waiting for a command to end is not being stuck.
            if work.now < store.facts.last_pass:
                store.rewind(work.now)
            try:
                self._sorter.run_pass(work)
            finally:
                self.done.update(work.done)
            warnings = list(dict.fromkeys(work.warnings))
            for warning in warnings:
                if warning not in self._warnings:
                    work.log(warning, logging.WARNING)
            store.facts.warnings = self._warnings = warnings
            self.last_pass = work.now
            if not work.failure:
                self._recovered(store)
        if work.failure:
            self.failed(MailsorterError(work.failure))
        return work

    def close(self) -> None:
        self._store.close()

    def failed(self, error: Exception) -> None:
        failure = describe(error)
        if failure != self.failure:
            log(self.account, failure, logging.ERROR)
        self.failure = failure
        now = time.time()
        with suppress(StoreError), self._store.turn(stay_open=True) as store:
            store.facts.failure = failure
            since = min(store.facts.failing_since or now, now)  # The clock may have been set back.
            self._failing_since = store.facts.failing_since = since
            self._alerted = store.facts.alerted
        self._failing_since = min(self._failing_since or now, now)
        passing = isinstance(error, ConnectionLost) and now - self._failing_since < OUTAGE
        if self.account.on_failure and not (passing or self._alerted or self._dry_run):
            self._alerted = True
            with suppress(StoreError), self._store.turn(stay_open=True) as store:
                store.facts.alerted = True
            _alert(self.account, self.account.on_failure, failure)

    def _recovered(self, store: Store) -> None:
        if self.failure:
            log(self.account, "working again")
        self.failure = store.facts.failure = None
        self._failing_since = store.facts.failing_since = None
        self._alerted = store.facts.alerted = False


def describe(error: Exception) -> str:
    if isinstance(error, MailsorterError):
        return str(error)
    # The text of an error that nobody foresaw could quote a message, so give only its place.
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    where = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"A fault in mailsorter: {type(error).__name__} at {where}. Please report it."


def _alert(account: Account, command: str, failure: str) -> None:
    details = {"MAILSORTER_ACCOUNT": account.name, "MAILSORTER_ERROR": printable(failure)}
    try:
        code = subprocess.run(
            command,
            shell=True,
            cwd=account.config_path.parent,
            env=os.environ | details,
            stdin=subprocess.DEVNULL,
            timeout=ON_FAILURE_TIMEOUT,
        ).returncode
    except (OSError, subprocess.TimeoutExpired) as error:
        log(account, f"on_failure did not finish: {type(error).__name__}", logging.ERROR)
    else:
        if code:
            log(account, f"on_failure exited with {code}", logging.ERROR)
