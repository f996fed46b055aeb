from pathlib import Path

import click

from mailsorter import config
from mailsorter.actions.reset import delete_stored, store_of, stored_for
from mailsorter.cli.options import account_options, chosen_account, complete_account
from mailsorter.cli.output import say
from mailsorter.errors import UsageError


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
    store = store_of(config.load(config.find(config_path)), name)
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
