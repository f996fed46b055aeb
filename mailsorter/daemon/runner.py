"""An account's passes, with a record of how they went."""

import logging
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from mailsorter.config import Account
from mailsorter.config.passwords import restart_advice
from mailsorter.daemon.alerts import alert
from mailsorter.daemon.gate import Gate
from mailsorter.errors import ConnectionLost, LoginRefused, MailsorterError, StoreError
from mailsorter.imap.connection import is_passing
from mailsorter.imap.session import Session, connect
from mailsorter.sorting.backlog import Backlog
from mailsorter.sorting.ownership import match_store_to_mailbox
from mailsorter.sorting.passes import BetweenPasses, Pass
from mailsorter.sorting.report import Progress, Report, log
from mailsorter.store import Store, Writer, database, locks, scratch_copy
from mailsorter.store.log import Action

OUTAGE = 3600  # seconds without a connection before a person is needed

# A first run learns a whole mailbox, so accounts that are at work do not queue behind those.
_FIRST_RUNS, _OTHER_PASSES = Gate(lease=30), Gate(lease=1)


def claim(account: Account, *, dry_run: bool) -> AbstractContextManager[Path]:
    """Gives the store to work on, which no other daemon can then have."""
    database.require_recent_sqlite()

    @contextmanager
    def locked() -> Iterator[Path]:
        with locks.sole_daemon(account.store_path):
            yield account.store_path

    return scratch_copy(account.store_path) if dry_run else locked()


class Runner:
    def __init__(
        self, account: Account, store: Path, *, backlog: Backlog | None = None, claimed: bool = True
    ) -> None:
        self.account, self._store = account, Writer(store, claimed=claimed)
        self.dry_run = store != account.store_path
        self._kept = BetweenPasses(backlog)
        self._gate = _OTHER_PASSES if account.store_path.exists() else _FIRST_RUNS
        self._connection = ExitStack()
        self._session: Session | None = None
        self.logged: str | None = None  # the failure that need not be logged again
        self.failure: str | None = None
        self.is_queueing = False  # at the gate or for its turn, which may take any time
        self.last_pass = 0.0
        self.done: Counter[Action] = Counter()
        self._warnings: list[str] = []
        self._failing_since: float | None = None
        self._alerted = False

    def connection(self) -> AbstractContextManager[object]:
        """The passes inside this share one login, which the first of them makes."""
        self._session = None
        return self._connection

    def run_pass(self, progress: Progress, on_admission: Callable[[], None]) -> Pass:
        """It logs in after the gate, so that the accounts which queue there hold no connections."""
        self.is_queueing = True
        with self._gate.passing():
            on_admission()
            self._stop_queueing(progress)
            if not self._session:
                login = connect(self.account, read_only=self.dry_run)
                self._session = self._connection.enter_context(login)
            made = self._run_pass(self._session, progress)
        report = made.report
        self._gate = _OTHER_PASSES
        if report.failure:
            # If the server says that its trouble will pass, it is given as long as an outage is.
            may_pass = any(map(is_passing, [report.failure, *report.warnings]))
            self.failed((ConnectionLost if may_pass else MailsorterError)(report.failure))
        return made

    def _run_pass(self, session: Session, progress: Progress) -> Pass:
        match_store_to_mailbox(self.account, session, self._store.path)
        self.is_queueing = True
        with self._store.turn(stay_open=True) as store:
            report = Report(self.account, time.time(), self.dry_run, progress)
            made = Pass(session, store, report, self._kept)
            self._stop_queueing(progress)
            if report.now < store.facts.last_pass:
                store.rewind(report.now)
            try:
                made.run()
            finally:
                self.done.update(report.done)
            warnings = list(dict.fromkeys(report.warnings))
            for warning in warnings:
                if warning not in self._warnings:
                    report.log(warning, logging.WARNING)
            store.facts.warnings = self._warnings = warnings
            self.last_pass = report.now
            if not report.failure:
                self._recovered(store)
        return made

    def _stop_queueing(self, progress: Progress) -> None:
        progress("", 0, 0)
        self.is_queueing = False

    def close(self) -> None:
        self._store.close()

    def failed(self, error: Exception, *, may_pass: bool = False) -> None:
        """A person is called at once, unless the trouble may pass by itself."""
        failure = describe(error)
        if isinstance(error, LoginRefused):
            failure += restart_advice(self.account)
        logged, self.logged, self.failure = self.logged, failure, failure
        if failure != logged:
            log(self.account, failure, logging.ERROR)
        now = time.time()
        with suppress(StoreError), self._store.turn(stay_open=True) as store:
            store.facts.failure = failure
            since = min(store.facts.failing_since or now, now)  # The clock may have been set back.
            self._failing_since = store.facts.failing_since = since
            self._alerted = store.facts.alerted
        self._failing_since = min(self._failing_since or now, now)
        passing = isinstance(error, ConnectionLost) and now - self._failing_since < OUTAGE
        if self.account.on_failure and not (may_pass or passing or self._alerted or self.dry_run):
            self._alerted = True
            with suppress(StoreError), self._store.turn(stay_open=True) as store:
                store.facts.alerted = True
            alert(self.account, failure)

    def _recovered(self, store: Store) -> None:
        if self.failure:
            log(self.account, "working again")
        self.failure = self.logged = store.facts.failure = None
        self._failing_since = store.facts.failing_since = None
        self._alerted = store.facts.alerted = False


def describe(error: Exception) -> str:
    if isinstance(error, MailsorterError):
        return str(error)
    # The text of an error that nobody foresaw could quote a message, so give only its place.
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    where = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"A fault in mailsorter: {type(error).__name__} at {where}. Please report it."
