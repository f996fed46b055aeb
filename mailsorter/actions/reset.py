"""Deleting what is stored for an account. No mail is touched."""

from contextlib import suppress
from pathlib import Path

from mailsorter.config import Config
from mailsorter.config.kinds import account_name
from mailsorter.errors import AccountError
from mailsorter.store import files, locks


def store_of(config: Config, name: str) -> Path | None:
    """The store's path, if anything is stored under this name. The account may have left."""
    with suppress(ValueError):
        account_name(name)  # No other name may become a path.
        if name in config.accounts:
            homes = [config.accounts[name]]
        else:
            homes = [config.template] if config.template else list(config.accounts.values())
        stores = dict.fromkeys(home.named(name).store_path for home in homes)
        return next(filter(stored_for, stores), None)
    return None


def stored_for(store: Path) -> list[Path]:
    """The store, those set aside from it, and the OAuth2 tokens: as many as exist."""
    paths = [store, *files.set_aside_from(store), store.with_suffix(".tokens")]
    return [path for path in paths if files.parts_of(path)]


def delete_stored(store: Path) -> None:
    """It waits for a pass to end. A daemon that has the account goes on with a first run."""
    with locks.turn(store):
        for path in stored_for(store):
            files.delete(path)
        store.with_suffix(".turn").unlink()
    with suppress(AccountError), locks.sole_daemon(store):
        store.with_suffix(".tokens.lock").unlink(missing_ok=True)
        store.with_suffix(".lock").unlink()
