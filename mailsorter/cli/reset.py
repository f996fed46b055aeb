from contextlib import suppress
from pathlib import Path

import click

from mailsorter import config
from mailsorter.cli.options import account_options, chosen_account, complete_account
from mailsorter.cli.output import say
from mailsorter.config import Config, kinds
from mailsorter.errors import UsageError
from mailsorter.store.files import delete_stored, stored_for


@click.command()
@click.argument("name", metavar="ACCOUNT", required=False, shell_complete=complete_account)
@account_options
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def reset(name: str | None, config_path: Path | None, account_name: str | None, yes: bool) -> None:
    """Delete what is stored for an account: its lessons, its log and its OAuth2 tokens.

    It touches no mail, and asks first. The account may be one that has left. If it has not, its
    next pass is a first run. It is safe while the daemon runs.

    \b
    Example:
      mailsorter reset pat
    """
    if not (name := name or account_name):
        raise UsageError("name the account, as in `mailsorter reset pat`.")
    store = _store_of(config.load(config.find(config_path)), name)
    if not store:
        chosen_account(config_path, name)  # It refuses a name that is no account's.
        say(f"Nothing is stored for {name}.")
        return
    if not yes:
        for path in stored_for(store):
            say(f"  {path}")
        click.confirm(f"Delete all that was learned and logged for {name}?", abort=True)
    delete_stored(store)
    say(f"Deleted what was stored for {name}. No mail was touched.")


def _store_of(loaded: Config, name: str) -> Path | None:
    """The store's path, if anything is stored under this name. The account may have left."""
    with suppress(ValueError):
        kinds.account_name(name)  # No other name may become a path.
        if name in loaded.accounts:
            homes = [loaded.accounts[name]]
        else:
            homes = [loaded.template] if loaded.template else list(loaded.accounts.values())
        stores = dict.fromkeys(home.named(name).store_path for home in homes)
        return next(filter(stored_for, stores), None)
    return None
