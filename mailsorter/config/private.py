"""Files that only their user can read, even when an administrator's command makes them."""

import os
from pathlib import Path
lazy import tempfile


def make_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def open_file(path: Path) -> int:
    """Open `path`, creating it if need be, and return the descriptor."""
    make_folder(path.parent)
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        # The service's user owns the folder, and root must not follow a link that it left there.
        return os.open(path, os.O_RDWR | os.O_NOFOLLOW)
    _hand_to_owner(descriptor, path.parent)
    return descriptor


def replace_file(path: Path, text: str) -> None:
    """Write `path` so that a crash leaves all of the old text or all of the new."""
    make_folder(path.parent)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
            _hand_to_owner(descriptor, path.parent)
            stream.write(text)
            stream.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _hand_to_owner(descriptor: int, folder: Path) -> None:
    if os.geteuid() == 0:
        owner = folder.stat()
        os.fchown(descriptor, owner.st_uid, owner.st_gid)
