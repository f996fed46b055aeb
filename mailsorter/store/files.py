"""An account's files in the state folder. They are named exactly, since `pat.*` fits `pat.lee`."""

import glob
import re
from pathlib import Path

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


def set_aside_from(store: Path) -> list[Path]:
    """The account's damaged and former stores."""
    starts = (f"{glob.escape(store.name)}.{why}-" for why in ("damaged", "former"))
    return [path for start in starts for path in _numbered(store.parent, start)]


def _numbered(folder: Path, start: str) -> list[Path]:
    return [path for path in folder.glob(f"{start}*") if re.search(r"-\d+$", path.name)]
