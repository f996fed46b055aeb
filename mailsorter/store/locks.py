"""Who may work on an account. The system frees these locks when their process dies."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mailsorter.config import private
from mailsorter.errors import AccountError, StoreError

# The date of the turn's file after a turn that failed. A date can be set even on a full disk.
FAILED = 0


@contextmanager
def turn(store: Path) -> Iterator[int]:
    """Wait until nothing else changes the account. A pass takes a turn, and so does a command."""
    while True:
        with _lock_file(store.with_suffix(".turn")) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            if os.fstat(descriptor).st_nlink:  # Otherwise `reset` has removed it meanwhile.
                yield descriptor
                return


def last_turn_failed(store: Path) -> bool:
    """Whether the store broke down in its last turn. It cannot keep a record of that itself."""
    try:
        return store.with_suffix(".turn").stat().st_mtime_ns == FAILED
    except FileNotFoundError:
        return False


@contextmanager
def sole_daemon(store: Path) -> Iterator[None]:
    for pause in 0, 0.1:  # `status` and `reset` hold it for an instant.
        time.sleep(pause)
        with _lock_file(store.with_suffix(".lock")) as descriptor:
            if _try(descriptor, fcntl.LOCK_EX) and os.fstat(descriptor).st_nlink:
                os.utime(descriptor)
                yield
                return
    raise AccountError(
        f"Another mailsorter is already running on {store}. After an upgrade, restart the service."
    )


def last_claimed(store: Path) -> float:
    """When a daemon or a single run last took this store, or 0."""
    try:
        return store.with_suffix(".lock").stat().st_mtime
    except FileNotFoundError:
        return 0


def daemon_started(store: Path) -> float | None:
    """When the daemon that has this store took it, if one is running."""
    if not os.access(store.with_suffix(".lock"), os.F_OK):
        return None
    with _lock_file(store.with_suffix(".lock")) as descriptor:
        return None if _try(descriptor, fcntl.LOCK_SH) else os.fstat(descriptor).st_mtime


def _try(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def _lock_file(path: Path) -> Iterator[int]:
    try:
        descriptor = private.open_file(path)
    except OSError as error:
        raise StoreError(f"Cannot use {error.filename}: {error.strerror}.") from error
    try:
        yield descriptor
    finally:
        os.close(descriptor)
