"""An account's files in the state folder. They are named exactly, since `pat.*` fits `pat.lee`."""

import glob
import re
from contextlib import suppress
from pathlib import Path

from mailsorter.errors import AccountError
from mailsorter.store import locks

_PARTS = ("-wal", "-shm", "")  # The main file is last: a log without it would spoil the next store.


def parts_of(store: Path) -> list[Path]:
    return [part for ending in _PARTS if (part := Path(f"{store}{ending}")).exists()]


def move(store: Path, to: Path) -> None:
    for part in parts_of(store):
        part.rename(f"{to}{part.name.removeprefix(store.name)}")


def delete(store: Path) -> None:
    for part in parts_of(store):
        part.unlink()


def former(store: Path, uidvalidity: int) -> Path:
    """Where a store waits once its account's name has passed to another mailbox."""
    return store.with_name(f"{store.name}.former-{uidvalidity}")


def formers_in(folder: Path) -> list[Path]:
    return _numbered(folder, "*.sqlite3.former-")


def stored_for(store: Path) -> list[Path]:
    """The store, its damaged and former ones, and the OAuth2 tokens: as many as exist."""
    starts = (f"{glob.escape(store.name)}.{why}-" for why in ("damaged", "former"))
    set_aside = [path for start in starts for path in _numbered(store.parent, start)]
    return list(filter(parts_of, [store, *set_aside, store.with_suffix(".tokens")]))


def delete_stored(store: Path) -> None:
    """It waits for a pass to end. A daemon that has the account goes on with a first run."""
    with locks.turn(store):
        for path in stored_for(store):
            delete(path)
        store.with_suffix(".turn").unlink()
    with suppress(AccountError), locks.sole_daemon(store):
        store.with_suffix(".tokens.lock").unlink(missing_ok=True)
        store.with_suffix(".lock").unlink()


def _numbered(folder: Path, start: str) -> list[Path]:
    return [path for path in folder.glob(f"{start}*") if re.search(r"-\d+$", path.name)]
