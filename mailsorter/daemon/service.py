"""The daemon: a watcher for each account, until a signal says otherwise."""

import logging
import resource
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from queue import Empty, SimpleQueue

from mailsorter.actions.roster import Users
from mailsorter.config import Config
from mailsorter.daemon import systemd
from mailsorter.daemon.census import Census
from mailsorter.daemon.logs import log_error
from mailsorter.daemon.schedule import Timer, new_scheduler
from mailsorter.daemon.watchers import Watchers
from mailsorter.errors import MailsorterError
from mailsorter.text import plural
lazy from mailsorter.daemon.metrics import serve  # Slow to load, and seldom wanted.

STATUS_EVERY = 5
TICK = 1  # seconds between looks at the clock and at the accounts' threads

logger = logging.getLogger("mailsorter")


class Daemon:
    """Only the main thread changes anything here. Signals and other threads queue tasks for it."""

    def __init__(
        self, load: Callable[[], Config], *, only: str | None, dry_run: bool, backlog: bool
    ) -> None:
        self._load, self._census = load, Census(only=only, dry_run=dry_run)
        self._scheduler = new_scheduler()
        self._watchers = Watchers(self._scheduler, dry_run=dry_run, backlog=backlog)
        self._tasks: SimpleQueue[Callable[[], None] | None] = SimpleQueue()  # None stops it
        self._timers: dict[str, Timer] = {}  # apart from the accounts' own
        self._config: Config | None = None
        self._census_taker: threading.Thread | None = None
        self._listing_fails = self._reload_refused = False
        self._metrics = ExitStack()
        self._metrics_address: tuple[str, int] | None = None

    def run(self) -> None:
        tasks = {signal.SIGTERM: None, signal.SIGINT: None, signal.SIGHUP: self._reload}
        for number, task in tasks.items():
            signal.signal(number, lambda *_, task=task: self._tasks.put(task))
        with suppress(ValueError, OSError):  # Each account holds several files open.
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

        # Threads give way at every row and reply, and by default wait 5 ms to get back in.
        sys.setswitchinterval(0.0005)

        self._scheduler.start()
        try:
            self._apply(self._load())
            self._watchers.backlog = False
            if systemd.is_listening():
                every = min((systemd.watchdog_period() or STATUS_EVERY * 3) / 3, STATUS_EVERY)
                self._repeat("report", self._report, every)
            logger.info("watching %s", plural(len(self._watchers), "account"))
            systemd.notify("READY=1", self._status())
            self._serve()
        finally:
            self._stop()

    def _serve(self) -> None:
        while True:
            with suppress(Empty):
                if (task := self._tasks.get(timeout=TICK)) is None:
                    return
                task()
            for timer in *self._timers.values(), *(watcher.poll for watcher in self._watchers):
                timer.follow_clock()
            self._watchers.restart_the_stuck()

    def _repeat(self, name: str, task: Callable[[], None], every: float | None) -> None:
        if old := self._timers.pop(name, None):
            old.cancel()
        if every:
            self._timers[name] = Timer(self._scheduler, task, every=every, first_in=every)

    def _apply(self, config: Config) -> None:
        """Take up a config whole. If this raises, the old one still stands."""
        users = self._census.take(config)
        with self._watchers.changing_to(users.accounts):
            self._serve_metrics(config.metrics)
        self._config, self._listing_fails = config, bool(users.failure)
        every = config.template.poll_interval if config.template else None
        self._repeat("census", partial(self._start_census, config), every)

    def _start_census(self, config: Config) -> None:
        """In a thread of its own, since the command may hang."""

        def take() -> None:
            with suppress(MailsorterError):  # The user whom --account names has gone.
                self._tasks.put(partial(self._follow_census, config, self._census.take(config)))

        if not (self._census_taker and self._census_taker.is_alive()):
            self._census_taker = threading.Thread(target=take, daemon=True)
            self._census_taker.start()

    def _follow_census(self, config: Config, users: Users) -> None:
        if config is self._config:  # Otherwise a reload has overtaken it.
            self._listing_fails = bool(users.failure)
            if not users.failure:
                self._watchers.follow(users.accounts)

    def _serve_metrics(self, address: tuple[str, int] | None) -> None:
        if address == self._metrics_address:
            return
        serving = ExitStack()
        if address:
            serving.enter_context(serve(address, lambda: [w.runner for w in self._watchers]))
        self._metrics.close()
        self._metrics, self._metrics_address = serving, address

    def _reload(self) -> None:
        systemd.notify("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")
        try:
            self._apply(self._load())
        except MailsorterError as error:
            self._reload_refused = True
            log_error(error)
            logger.error("the config was not reloaded, and the old one is still running")
        else:
            self._reload_refused = False
            logger.info("reloaded the config: watching %s", plural(len(self._watchers), "account"))
        systemd.notify("READY=1", self._status())

    def _report(self) -> None:
        stuck = [watcher.name for watcher in self._watchers if watcher.is_beyond_reach]
        if stuck:
            logger.error("cannot restart %s without restarting mailsorter", ", ".join(stuck))
        alive = ["WATCHDOG=1"] if systemd.watchdog_period() and not stuck else []
        systemd.notify(*alive, self._status())

    def _status(self) -> str:
        parts = [f"Watching {plural(len(self._watchers), 'account')}"]
        if failing := self._watchers.failing():
            parts.append(f"{len(failing):,} failing: {', '.join(failing[:5])}")
        if self._listing_fails:
            parts.append("accounts_command is failing")
        if self._reload_refused:
            parts.append("the last reload was refused, and the old config is running")
        return "STATUS=" + "; ".join(parts)

    def _stop(self) -> None:
        systemd.notify("STOPPING=1")
        self._scheduler.pause()
        self._watchers.stop()
        self._scheduler.shutdown()
        self._metrics.close()
        if self._config:
            logger.info("stopped")
