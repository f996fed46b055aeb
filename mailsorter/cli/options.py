"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mailsorter import config
from mailsorter.actions.roster import Users, users_of
from mailsorter.cli.output import say
from mailsorter.config import Account, Config
from mailsorter.errors import MailsorterError, UsageError
from mailsorter.text import some_of

config_option = click.option(
    "--config",
    "config_path",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="The config file. Default: $MAILSORTER_CONFIG, then ~/.config/mailsorter/config.yaml, "
    "then /etc/mailsorter/config.yaml.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def complete_account(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    try:
        users = users_of(config.load(config.find(context.params.get("config_path"))))
    except MailsorterError:
        return []
    return [name for name in users.accounts if name.startswith(typed)]


def account_options[Command: Callable[..., Any]](command: Command) -> Command:
    account_option = click.option(
        "--account",
        "account_name",
        metavar="NAME",
        shell_complete=complete_account,
        help="One account, if the config has several.",
    )
    return config_option(account_option(command))


def chosen_users(config_path: Path | None, account_name: str | None) -> tuple[Config, Users]:
    """The named account, or all of them. Trouble with `accounts_command` is said at once."""
    loaded = config.load(config.find(config_path))
    users = users_of(loaded).only(account_name, loaded)
    if not users.accounts:
        raise MailsorterError(users.failure or "\n".join(users.complaints))
    if users.failure:
        say(f"Warning: {users.failure} These are the accounts last known.", to_stderr=True)
    for complaint in users.complaints if account_name is None else ():
        say(f"Warning: {complaint}", to_stderr=True)
    return loaded, users


def chosen_accounts(config_path: Path | None, account_name: str | None) -> list[Account]:
    return list(chosen_users(config_path, account_name)[1].accounts.values())


def chosen_account(config_path: Path | None, account_name: str | None) -> Account:
    """The named account, or the only one."""
    accounts = chosen_accounts(config_path, account_name)
    if len(accounts) > 1:
        names = some_of([account.name for account in accounts])
        raise UsageError(f"the config has several accounts. Choose with --account: {names}.")
    return accounts[0]
