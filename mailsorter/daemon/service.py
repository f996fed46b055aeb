"""The daemon: a watcher for each account, until a signal says otherwise."""

import logging
import resource
import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from mailsorter.config import Account, Config
from mailsorter.daemon import systemd
from mailsorter.daemon.runner import Runner, claim
from mailsorter.daemon.schedule import Timer, new_scheduler
from mailsorter.daemon.watcher import Watcher
from mailsorter.errors import MailsorterError
from mailsorter.text import plural

LOGIN_GAP = 0.05  # seconds between accounts, so that a big daemon does not storm its server
STOP_WAIT = 5  # seconds. A pass that is cut short after that recovers as from any crash.
STATUS_EVERY = 5
RESTART_PAUSE = 10
TICK = 1  # seconds between looks at the clock and at the accounts' threads

logger = logging.getLogger("mailsorter")


class Daemon:
    def __init__(self, load: Callable[[], Config], *, dry_run: bool, backlog: bool) -> None:
        self._load, self._dry_run, self._backlog = load, dry_run, backlog
        self._watchers: dict[str, Watcher] = {}
        self._claims: dict[Path, tuple[Path, ExitStack]] = {}
        self._metrics = ExitStack()
        self._metrics_address: tuple[str, int] | None = None
        self._scheduler = new_scheduler()
        self._timers: list[Timer] = []  # apart from the accounts' own

    def run(self) -> None:
        signals: SimpleQueue[int] = SimpleQueue()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda number, _: signals.put(number))
        with suppress(ValueError, OSError):  # Each account holds several files open.
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

        # Threads give way at every row and reply, and by default wait 5 ms to get back in.
        sys.setswitchinterval(0.0005)

        self._scheduler.start()
        try:
            self._apply(self._load())
            every = min((systemd.watchdog_period() or STATUS_EVERY * 3) / 3, STATUS_EVERY)
            if systemd.is_listening():
                self._every(every, self._report)
            logger.info("watching %s", plural(len(self._watchers), "account"))
            systemd.notify("READY=1", self._status())
            while self._next_signal(signals) == signal.SIGHUP:
                self._reload()
        finally:
            self._stop()

    def _every(self, seconds: float, task: Callable[[], None]) -> None:
        self._timers.append(Timer(self._scheduler, task, every=seconds, first_in=seconds))

    def _next_signal(self, signals: SimpleQueue[int]) -> int:
        while True:
            with suppress(Empty):
                return signals.get(timeout=TICK)
            for timer in *self._timers, *(watcher.poll for watcher in self._watchers.values()):
                timer.follow_clock()
            self._restart_the_stuck()

    def _restart_the_stuck(self) -> None:
        for name, watcher in self._watchers.items():
            if watcher.is_alive():
                watcher.interrupt_if_stuck()
            else:
                logger.error("%s: its thread has ended, so this account is being restarted", name)
                watcher.stop()
                self._watchers[name] = self._watch(watcher.runner.account, RESTART_PAUSE)

    def _watch(self, account: Account, delay: float) -> Watcher:
        runner = Runner(account, self._claims[account.store_path][0], backlog=self._backlog)
        watcher = Watcher(runner, self._scheduler, delay)
        watcher.start()
        return watcher

    def _apply(self, config: Config) -> None:
        """All of it or, if it raises, none of it."""
        paths = {account.store_path: account for account in config.accounts.values()}
        with ExitStack() as undo:
            claimed = {}
            for path in paths.keys() - self._claims.keys():
                release = undo.enter_context(ExitStack())
                store = release.enter_context(claim(paths[path], dry_run=self._dry_run))
                claimed[path] = store, release
            self._serve_metrics(config.metrics)
            undo.pop_all()
        self._claims |= claimed

        watchers, old = {}, dict(self._watchers)
        starting = 0
        for name, account in config.accounts.items():
            if name in old and old[name].runner.account == account:
                watchers[name] = old.pop(name)
                if not watchers[name].runner.failure:
                    continue
                watchers[name].retry_soon(starting * LOGIN_GAP)  # Its secret may have been mended.
            else:
                watchers[name] = self._watch(account, starting * LOGIN_GAP)
            starting += 1
        self._watchers, self._backlog = watchers, False
        for watcher in old.values():
            watcher.stop()
        for path in self._claims.keys() - paths.keys():
            self._claims.pop(path)[1].close()

    def _serve_metrics(self, address: tuple[str, int] | None) -> None:
        if address == self._metrics_address:
            return
        serving = ExitStack()
        if address:
            from mailsorter.daemon.metrics import serve  # Slow to load, and seldom wanted.

            serving.enter_context(
                serve(address, lambda: [w.runner for w in self._watchers.values()])
            )
        self._metrics.close()
        self._metrics, self._metrics_address = serving, address

    def _reload(self) -> None:
        systemd.notify("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")
        try:
            self._apply(self._load())
        except MailsorterError as error:
            for line in str(error).splitlines():
                logger.error("%s", line)
            logger.error("the config was not reloaded, and the old one is still running")
        else:
            logger.info("reloaded the config: watching %s", plural(len(self._watchers), "account"))
        systemd.notify("READY=1", self._status())

    def _report(self) -> None:
        stuck = [name for name, watcher in self._watchers.items() if watcher.is_beyond_reach]
        if stuck:
            logger.error("cannot restart %s without restarting mailsorter", ", ".join(stuck))
        alive = ["WATCHDOG=1"] if systemd.watchdog_period() and not stuck else []
        systemd.notify(*alive, self._status())

    def _status(self) -> str:
        failing = [name for name, watcher in self._watchers.items() if watcher.runner.failure]
        trouble = f"; {len(failing):,} failing: {', '.join(failing[:5])}" if failing else ""
        return f"STATUS=Watching {plural(len(self._watchers), 'account')}{trouble}"

    def _stop(self) -> None:
        systemd.notify("STOPPING=1")
        self._scheduler.pause()
        for watcher in self._watchers.values():
            watcher.stop()
        deadline = time.monotonic() + STOP_WAIT
        for watcher in self._watchers.values():
            watcher.join(max(deadline - time.monotonic(), 0))
        self._scheduler.shutdown()
        self._metrics.close()
        for _, release in self._claims.values():
            release.close()
        if self._watchers:
            logger.info("stopped")
