"""A thread for one account. It waits in IDLE, and runs a pass when there is news or it is woken."""

import ctypes
import logging
import socket
import threading
import time
from contextlib import closing, suppress

from apscheduler.schedulers.base import BaseScheduler

from mailsorter.daemon.runner import Runner, describe
from mailsorter.daemon.schedule import Timer
from mailsorter.errors import ConnectionLost, FolderError, LoginRefused
from mailsorter.mail.folders import INBOX
from mailsorter.sorting.passes import Pass
from mailsorter.sorting.report import log

IDLE_RENEWAL = 240  # seconds. Yahoo has dropped IDLE after 300.
STUCK = 300  # seconds of work with no progress. A silent server times out long before.
INTERRUPT_WAIT = 120  # seconds for an interrupt to be felt. Any wait for a server ends sooner.
FALSE_ALARMS = 3  # in a row, before a server that always has "news" is made to wait

# The first and the longest pause after an error. Repeated bad logins lock an account.
BACK_OFF = {ConnectionLost: (1, 300), LoginRefused: (900, 6 * 3600), Exception: (10, 900)}


class _Stopping(BaseException):
    pass


class _Stuck(BaseException):
    """Not an Exception, so that no step of a pass can take it for a passing error and go on."""


class Watcher(threading.Thread):
    def __init__(self, runner: Runner, scheduler: BaseScheduler, delay: float) -> None:
        super().__init__(name=runner.account.name, daemon=True)
        self.runner, self._account = runner, runner.account
        # Bytes in a socket wait to be read, so a wake-up that comes during a pass is not lost.
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)
        self._stopping = False
        self._errors = self._false_alarms = 0
        self._passes = 0  # on this connection
        self._deadline: float | None = None  # for the next sign of progress; None while it waits
        self._interrupted: float | None = None  # when, until the thread has felt it
        self.poll = Timer(scheduler, self.wake, every=self._account.poll_interval, first_in=delay)

    def interrupt_if_stuck(self) -> None:
        """Break off its work as Ctrl-C would. The next pass carries on, as after a crash."""
        if self.runner.is_queueing or self._interrupted is not None:
            return
        deadline, now = self._deadline, time.monotonic()
        if deadline is not None and now > deadline:
            self._interrupted = now
            log(self._account, "no progress, so this account is being restarted", logging.WARNING)
            # Closing the socket would end a wait for the server, but not a loop of our own.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self.ident or 0), ctypes.py_object(_Stuck)
            )

    @property
    def is_beyond_reach(self) -> bool:
        """Whether it hangs outside Python, as on a dead disk. Only a new process can mend that."""
        since = self._interrupted
        return since is not None and time.monotonic() - since > INTERRUPT_WAIT

    def wake(self) -> None:
        with suppress(OSError):
            self._ringer.send(b"!")

    def retry_soon(self, delay: float) -> None:
        self._errors, self.runner.logged = 0, None
        self.poll.run_next_in(delay)

    def stop(self) -> None:
        self._stopping = True
        self.poll.cancel()
        self.wake()

    def run(self) -> None:
        with self._bell, self._ringer, closing(self.runner), suppress(_Stopping):
            while True:
                self._sleep(None)
                try:
                    self._connect_and_watch()
                except Exception as error:
                    self._back_off(error)
                except _Stuck:
                    self._interrupted = None
                    self._back_off(ConnectionLost(f"It made no progress for {STUCK:g} seconds."))

    def _connect_and_watch(self) -> None:
        self._passes = 0
        with self.runner.connection(), suppress(_Stopping):
            can_idle = True
            while True:
                last = self._run_pass()
                if last.unfinished:
                    continue
                if not self._account.idle:
                    self._errors = 0
                    return
                can_idle = can_idle and last.session.has("IDLE") and self._idle(last)
                if not can_idle:
                    self._sleep(None)
                # Not earlier, or a server that drops every IDLE would get no pause.
                self._errors = 0

    def _run_pass(self) -> Pass:
        # The pass serves any wake-up that came while it was queueing.
        last = self.runner.run_pass(self._note_progress, on_admission=lambda: self._sleep(0))
        self._expect_progress()
        self._passes += 1
        return last

    def _idle(self, last: Pass) -> bool:
        """Returns whether the server allows it."""
        if self._false_alarms > FALSE_ALARMS and not last.observer.saw_change:
            self._sleep(min(self._false_alarms - FALSE_ALARMS, 60), keep_wake_up=True)
        self._expect_progress(after=IDLE_RENEWAL)
        session = last.session
        try:
            # Mail that came during the pass will not be announced again.
            news = session.open(INBOX) != last.observer.inbox or session.idle(
                self._bell, IDLE_RENEWAL
            )
        except FolderError as error:
            log(self._account, f"IDLE was refused, so it will only poll: {error}", logging.WARNING)
            return False
        self._false_alarms = self._false_alarms + 1 if news and not last.observer.saw_change else 0
        return True

    def _sleep(self, seconds: float | None, *, keep_wake_up: bool = False) -> None:
        """Until woken, or for this long at most."""
        self._deadline = None
        self._bell.settimeout(seconds)
        with suppress(TimeoutError, BlockingIOError):
            if not self._stopping:
                self._bell.recv(1 << 16, socket.MSG_PEEK if keep_wake_up else 0)
        if self._stopping:
            raise _Stopping

    def _expect_progress(self, after: float = 0) -> None:
        self._deadline = time.monotonic() + after + STUCK

    def _note_progress(self, task: str, done: int, total: int) -> None:
        self._expect_progress()
        if self._stopping:
            raise _Stopping

    def _back_off(self, error: Exception) -> None:
        self._deadline = None
        first, longest = next(pause for kind, pause in BACK_OFF.items() if isinstance(error, kind))
        pause = max(min(first << self._errors, longest), getattr(error, "retry_after", 0))
        is_first = not self._errors
        # The pause comes first, so that a reload which sees the failure can cut it short.
        self._errors = min(self._errors + 1, 20)
        self.poll.run_next_in(pause)
        self._sleep(0)
        if isinstance(error, ConnectionLost) and self._passes and is_first:
            log(self._account, f"reconnecting: {describe(error)}")  # Servers hang up now and then.
        else:
            # A user who has just been removed is refused before the list shows it.
            may_have_left = self._account.listed and isinstance(error, LoginRefused)
            self.runner.failed(error, may_pass=may_have_left and not self.runner.failure)
        log(self._account, f"trying again in {pause:g} s", logging.DEBUG)
