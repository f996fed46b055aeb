"""A thread for one account. It waits in IDLE, and runs a pass when there is news or it is woken."""

import logging
import socket
import threading
import time
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.base import BaseScheduler

from mailsorter.daemon.gate import Gate
from mailsorter.daemon.runner import Runner, describe
from mailsorter.errors import ConnectionLost, FolderError, LoginRefused
from mailsorter.imap.session import Session
from mailsorter.mail.mailbox import INBOX
from mailsorter.sorting.work import Work, log

IDLE_RENEWAL = 240  # seconds. Yahoo has dropped IDLE after 300.
STUCK = 300  # seconds of a pass with no progress. A silent server times out long before.
FALSE_ALARMS = 3  # in a row, before a server that always has "news" is made to wait

# The first and the longest pause after an error. Repeated bad logins lock an account.
BACK_OFF = {ConnectionLost: (1, 300), LoginRefused: (900, 6 * 3600), Exception: (10, 900)}

# A first run learns a whole mailbox, so accounts that are at work do not queue behind those.
_FIRST_RUNS, _OTHER_PASSES = Gate(lease=30), Gate(lease=1)


class _Stopping(BaseException):
    pass


class Watcher(threading.Thread):
    def __init__(self, runner: Runner, scheduler: BaseScheduler, delay: float) -> None:
        super().__init__(name=runner.account.name, daemon=True)
        self.runner, self._account = runner, runner.account
        # Bytes in a socket wait to be read, so a wake-up that comes during a pass is not lost.
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)
        self._stopping = False
        self._gate = _OTHER_PASSES if self._account.store_path.exists() else _FIRST_RUNS
        self._errors = self._false_alarms = 0
        self._passes = 0  # on this connection
        self._last_progress: float | None = None
        self._poll = scheduler.add_job(
            self.wake, "interval", seconds=self._account.poll_interval, next_run_time=_in(delay)
        )

    @property
    def is_stuck(self) -> bool:
        since = self._last_progress
        return not self.is_alive() or (since is not None and time.monotonic() - since > STUCK)

    def wake(self) -> None:
        with suppress(OSError):
            self._ringer.send(b"!")

    def retry_soon(self, delay: float) -> None:
        self._errors = 0
        self._poll.modify(next_run_time=_in(delay))

    def stop(self) -> None:
        self._stopping = True
        self._poll.remove()
        self.wake()

    def run(self) -> None:
        with self._bell, self._ringer, closing(self.runner), suppress(_Stopping):
            while True:
                self._sleep(None)
                try:
                    self._connect_and_watch()
                except Exception as error:
                    self._back_off(error)

    def _connect_and_watch(self) -> None:
        self._passes = 0
        with self.runner.connect() as session, suppress(_Stopping):
            can_idle = session.has("IDLE")
            while True:
                work = self._run_pass(session)
                if work.unfinished:
                    continue
                if not self._account.idle:
                    self._errors = 0
                    return
                if can_idle:
                    can_idle = self._idle(session, work)
                if not can_idle:
                    self._sleep(None)
                self._errors = 0  # Only now: a server that drops every IDLE is backed off from too.

    def _run_pass(self, session: Session) -> Work:
        try:
            with self._gate.passing():
                self._sleep(0)
                work = self.runner.run_pass(session, self._note_progress)
        finally:
            self._last_progress = None
        self._passes, self._gate = self._passes + 1, _OTHER_PASSES
        return work

    def _idle(self, session: Session, work: Work) -> bool:
        """Returns whether the server allows it."""
        if self._false_alarms > FALSE_ALARMS and not work.saw_change:
            self._sleep(min(self._false_alarms - FALSE_ALARMS, 60), keep_wake_up=True)
        try:
            # Mail that came during the pass will not be announced again.
            news = session.open(INBOX) != work.inbox or session.idle(self._bell, IDLE_RENEWAL)
        except FolderError as error:
            log(self._account, f"IDLE was refused, so it will only poll: {error}", logging.WARNING)
            return False
        self._false_alarms = self._false_alarms + 1 if news and not work.saw_change else 0
        return True

    def _sleep(self, seconds: float | None, *, keep_wake_up: bool = False) -> None:
        """Until woken, or for this long at most."""
        self._bell.settimeout(seconds)
        with suppress(TimeoutError, BlockingIOError):
            if not self._stopping:
                self._bell.recv(1 << 16, socket.MSG_PEEK if keep_wake_up else 0)
        if self._stopping:
            raise _Stopping

    def _note_progress(self, task: str, done: int, total: int) -> None:
        self._last_progress = time.monotonic()
        if self._stopping:
            raise _Stopping

    def _back_off(self, error: Exception) -> None:
        first, longest = next(pause for kind, pause in BACK_OFF.items() if isinstance(error, kind))
        pause = max(min(first << self._errors, longest), getattr(error, "retry_after", 0))
        if isinstance(error, ConnectionLost) and self._passes and not self._errors:
            log(self._account, f"reconnecting: {describe(error)}")  # Servers hang up now and then.
        else:
            self.runner.failed(error)
        self._errors = min(self._errors + 1, 20)
        log(self._account, f"trying again in {pause:g} s", logging.DEBUG)
        with suppress(KeyError):  # The job has gone if it is stopping.
            self._poll.modify(next_run_time=_in(pause))
        self._sleep(0)


def _in(seconds: float) -> datetime:
    return datetime.now(UTC) + timedelta(seconds=seconds)
