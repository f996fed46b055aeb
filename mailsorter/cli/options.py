"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from mailsorter import config
from mailsorter.config import Account
from mailsorter.config.kinds import suggestion
from mailsorter.errors import UsageError

Command = TypeVar("Command", bound=Callable[..., Any])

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
        accounts = chosen_accounts(context.params.get("config_path"), None)
    except UsageError:
        return []
    return [account.name for account in accounts if account.name.startswith(typed)]


def account_options(command: Command) -> Command:
    account_option = click.option(
        "--account",
        "account_name",
        metavar="NAME",
        shell_complete=complete_account,
        help="One account, if the config has several.",
    )
    return config_option(account_option(command))


def chosen_accounts(config_path: Path | None, account_name: str | None) -> list[Account]:
    """The named account, or all of them."""
    loaded = config.load(config.find(config_path))
    if account_name is None:
        return list(loaded.accounts.values())
    if account_name not in loaded.accounts:
        names = list(loaded.accounts)
        advice = suggestion(account_name, names) or f" It has {_some_of(names)}."
        raise UsageError(f"{loaded.path} has no account named {account_name}.{advice}")
    return [loaded.accounts[account_name]]


def chosen_account(config_path: Path | None, account_name: str | None) -> Account:
    """The named account, or the only one."""
    accounts = chosen_accounts(config_path, account_name)
    if len(accounts) > 1:
        names = _some_of([account.name for account in accounts])
        raise UsageError(f"the config has several accounts. Choose with --account: {names}.")
    return accounts[0]


def _some_of(names: list[str], shown: int = 10) -> str:
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + rest
