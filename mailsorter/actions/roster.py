"""The users that `accounts_command` has named, and how long each has been gone.

It is kept in a file, so that a command that fails removes nobody, even after a restart.
"""

import hashlib
import json
import logging
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from mailsorter.config import Account, Config, private
from mailsorter.config.kinds import suggestion
from mailsorter.config.listing import ListingFailed, accounts_with, is_name, list_names
from mailsorter.errors import StoreError, UsageError
from mailsorter.store import files, locks
from mailsorter.text import some_of

KEPT_FOR = 30 * 86400
LONGEST_GAP = 60 * 86400  # between two runs. A longer one is taken for a wrong clock.

logger = logging.getLogger("mailsorter")


class Users(NamedTuple):
    accounts: dict[str, Account]
    names: list[str] | None = None  # what the command printed, if it ran and worked
    failure: str | None = None
    complaints: tuple[str, ...] = ()  # of lines that were left out

    def only(self, name: str | None, config: Config) -> Users:
        """With no name, all of them."""
        if name is None:
            return self
        if name in self.accounts:
            return self._replace(accounts={name: self.accounts[name]})
        if self.failure:
            raise ListingFailed(self.failure)
        advice = suggestion(name, self.accounts) or f" It has {some_of(list(self.accounts))}."
        raise UsageError(f"{config.path} has no account named {name}.{advice}")


@dataclass
class _Saved:
    names: list[str] = field(default_factory=list)  # from the last run that worked
    failure: str | None = None  # of the last run
    counted_at: float = 0  # when `gone` and `formers` were last brought up to date
    # By name: for how many seconds, and when a daemon had last claimed the store.
    gone: dict[str, tuple[float, float]] = field(default_factory=dict)
    formers: dict[str, float] = field(default_factory=dict)  # by file: for how many seconds


def users_of(config: Config) -> Users:
    """Runs the command, if there is one, and stores nothing."""
    if not config.accounts_command:
        return Users(config.accounts)
    try:
        names, odd = list_names(config.accounts_command, config.path.parent)
    except ListingFailed as error:
        return Users(accounts_with(config, _read(config).names)[0], failure=str(error))
    accounts, clashes = accounts_with(config, names)
    return Users(accounts, names, complaints=(*odd, *clashes))


def last_failure(config: Config) -> str | None:
    """Why the command failed when `run` last tried it. In a sandbox it may fail for `run` alone."""
    return _read(config).failure if config.accounts_command else None


class Roster:
    """For `run`. This is the only place where a store is deleted without a person asking."""

    def __init__(self) -> None:
        self._counted_at: float | None = None  # by the clock that cannot be set

    def update(self, config: Config, users: Users) -> bool:
        """Returns whether the command has just begun to fail."""
        if not config.accounts_command:
            return False
        with locks.turn(_path(config)):
            old = _read(config)
            if users.names is None:
                new = replace(old, failure=users.failure)
            else:
                new = self._count(config, old, users.names)
            if new != old:
                private.replace_file(_path(config), json.dumps(vars(new)))
        return bool(new.failure and not old.failure)

    def _count(self, config: Config, old: _Saved, names: list[str]) -> _Saved:
        """Time counts only between two runs that both worked, and both left the user out."""
        assert config.template
        folder, elapsed = config.template.state_dir, self._time_since(old.counted_at)
        new, present = _Saved(names), {name.casefold() for name in (*names, *config.accounts)}
        for name in {*old.names, *old.gone} - set(names):
            store = config.template.named(name).store_path
            seconds, claimed = old.gone.get(name, (0, None))
            # It may live on under `accounts`, in another case, or in another config's daemon.
            in_use = name.casefold() in present or locks.daemon_started(store) is not None
            seconds = 0 if in_use or claimed != locks.last_claimed(store) else seconds + elapsed
            if seconds < KEPT_FOR:
                new.gone[name] = seconds, locks.last_claimed(store)
            else:
                files.delete_stored(store)
                logger.info("%s: gone for 30 days, so all that was stored is deleted", name)
        for former in files.formers_in(folder):
            seconds = old.formers[former.name] + elapsed if former.name in old.formers else 0
            if seconds < KEPT_FOR:
                new.formers[former.name] = seconds
            else:
                files.delete(former)
                logger.info("deleted %s, 30 days after it was set aside", former)
        if new.gone or new.formers:  # Otherwise nothing changes, and nothing need be written.
            new.counted_at = time.time()
        return new

    def _time_since(self, moment: float) -> float:
        """A jump of the clock adds nothing, as far as one can be told from time that has passed."""
        before, self._counted_at = self._counted_at, time.monotonic()
        elapsed = time.time() - moment
        if before is not None:
            elapsed = min(elapsed, self._counted_at - before)
        return elapsed if 0 <= elapsed <= LONGEST_GAP else 0


def _path(config: Config) -> Path:
    """Configs can share a state folder, and no account's name starts with a dot."""
    assert config.template
    digest = hashlib.sha256(bytes(config.path)).hexdigest()[:12]
    return config.template.state_dir / f".roster-{digest}.json"


def _read(config: Config) -> _Saved:
    """A roster that is missing or damaged names nobody, and so has nobody deleted."""
    try:
        saved = _Saved(**json.loads(_path(config).read_bytes()))
        if all(map(is_name, (*saved.names, *saved.gone))):
            return saved
    except FileNotFoundError, TypeError, ValueError:
        pass
    except OSError as error:
        raise StoreError(f"Cannot use {error.filename}: {error.strerror}.") from error
    return _Saved()
