"""The daemon's watchers: one for each account, with the claim on its store."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from apscheduler.schedulers.base import BaseScheduler

from mailsorter.config import Account
from mailsorter.daemon.gate import LOGIN_GAP
from mailsorter.daemon.runner import Runner, claim
from mailsorter.daemon.watcher import Watcher
from mailsorter.errors import AccountError
from mailsorter.sorting.backlog import Backlog
from mailsorter.sorting.report import log

STOP_WAIT = 5  # seconds. A pass that is cut short after that recovers as from any crash.
RESTART_PAUSE = 10


class _Claim(NamedTuple):
    store: Path  # a copy, in a dry run
    release: ExitStack


class Watchers:
    """Any thread may iterate over them, because the dictionaries are replaced and never resized."""

    def __init__(self, scheduler: BaseScheduler, *, dry_run: bool, backlog: bool) -> None:
        self._scheduler, self._dry_run, self.backlog = scheduler, dry_run, backlog
        self._running: dict[str, Watcher] = {}
        self._claims: dict[Path, _Claim] = {}
        self._unstarted: dict[str, str] = {}  # listed accounts that could not start, and why

    def __iter__(self) -> Iterator[Watcher]:
        return iter(self._running.values())

    def __len__(self) -> int:
        return len(self._running)

    def failing(self) -> list[str]:
        return [*(watcher.name for watcher in self if watcher.runner.failure), *self._unstarted]

    @contextmanager
    def changing_to(self, accounts: Mapping[str, Account]) -> Iterator[None]:
        """For a new config. If a claim or the body raises, nothing changes."""
        with ExitStack() as undo:
            claims = {}
            for account in accounts.values():
                if not account.listed and account.store_path not in self._claims:
                    claims[account.store_path] = taken = self._claim(account)
                    undo.push(taken.release)
            yield
            undo.pop_all()
        self._claims |= claims
        before = set(self)
        self._change_to(accounts)
        if self._unstarted and not (before or self._running):
            raise AccountError("No account could be started.")
        failing = (watcher for watcher in self if watcher in before and watcher.runner.failure)
        for place, watcher in enumerate(failing):
            watcher.retry_soon(place * LOGIN_GAP)  # Its secret may have been mended.

    def follow(self, accounts: Mapping[str, Account]) -> None:
        """For a new list from `accounts_command`."""
        before = self._running
        self._change_to(accounts)
        for name in self._running.keys() - before.keys():
            log(accounts[name], "added, since accounts_command names it")
        for name in before.keys() - accounts.keys():
            log(before[name].runner.account, "dropped, since accounts_command no longer names it")

    def restart_the_stuck(self) -> None:
        for watcher in self:
            if watcher.is_alive():
                watcher.interrupt_if_stuck()
            else:
                account = watcher.runner.account
                log(account, "its thread ended, so this account is being restarted", logging.ERROR)
                watcher.stop()
                self._running[account.name] = self._start(account, RESTART_PAUSE)

    def stop(self) -> None:
        for watcher in self:
            watcher.stop()
        deadline = time.monotonic() + STOP_WAIT
        for watcher in self:
            watcher.join(max(deadline - time.monotonic(), 0))
        for taken in self._claims.values():
            taken.release.close()

    def _change_to(self, accounts: Mapping[str, Account]) -> None:
        running, old, unstarted, started = {}, dict(self._running), {}, 0
        for name, account in accounts.items():
            if name in old and old[name].runner.account == account:
                running[name] = old.pop(name)
                continue
            try:
                running[name] = self._start(account, started * LOGIN_GAP)
                started += 1
            except (AccountError, OSError, RuntimeError) as error:  # The last is a lack of threads.
                unstarted[name] = why = f"cannot start: {error}"
                if why != self._unstarted.get(name):
                    log(account, why, logging.ERROR)
        self._running, self._unstarted = running, unstarted
        for watcher in old.values():
            watcher.stop()
        for path in self._claims.keys() - {watcher.runner.account.store_path for watcher in self}:
            self._claims.pop(path).release.close()

    def _start(self, account: Account, delay: float) -> Watcher:
        path = account.store_path
        if path not in self._claims:
            self._claims[path] = self._claim(account)
        runner = Runner(
            account, self._claims[path].store, backlog=Backlog() if self.backlog else None
        )
        watcher = Watcher(runner, self._scheduler, delay)
        with ExitStack() as on_error:
            on_error.callback(watcher.stop)
            watcher.start()
            on_error.pop_all()
        return watcher

    def _claim(self, account: Account) -> _Claim:
        release = ExitStack()
        return _Claim(release.enter_context(claim(account, dry_run=self._dry_run)), release)
