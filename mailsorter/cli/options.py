"""What several commands are told alike: which accounts, which messages, and since when."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

import click

from mailsorter import config
from mailsorter.actions.roster import Users, users_of
from mailsorter.cli.output import say
from mailsorter.config import Account, Config
from mailsorter.config.kinds import SECONDS, duration
from mailsorter.errors import MailsorterError, UsageError
from mailsorter.store import Store
from mailsorter.store.log import LogEntry
from mailsorter.text import plural, some_of

config_option = click.option(
    "--config",
    "config_path",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="The config file. Default: $MAILSORTER_CONFIG, then ~/.config/mailsorter/config.yaml, "
    "then /etc/mailsorter/config.yaml.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

EXAMPLES = "30m, 2h, 3d, today, 09:30 or 2025-01-31"

_DAYS_BACK = {"today": 0, "yesterday": 1}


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


def search_options[Command: Callable[..., Any]](command: Command) -> Command:
    sender = click.option("--sender", default="", metavar="TEXT", help="Part of the address.")
    subject = click.option("--subject", default="", metavar="TEXT", help="Part of the subject.")
    return sender(subject(command))


@dataclass(frozen=True)
class Search:
    """`what` is a number from the log, a file, or part of a sender or subject."""

    what: str = ""
    sender: str = ""
    subject: str = ""

    def require_something(self) -> Search:
        if not (self.what or self.sender or self.subject):
            raise UsageError("name a message: its number in the log, a file, or words to look for.")
        if (self.sender or self.subject) and (self.what.isdecimal() or self.file):
            raise UsageError("--sender and --subject do not go with a number or a file.")
        return self

    @property
    def file(self) -> Path | None:
        if self.what == "-" or (
            self.what and not self.what.isdecimal() and os.access(self.what, os.F_OK)
        ):
            return Path(self.what)
        if self.what.lower().endswith((".eml", ".mbox")):
            raise UsageError(f"there is no file {self.what}.")
        return None

    def numbered(self, store: Store) -> LogEntry | None:
        return logged(store, int(self.what)) if self.what.isdecimal() else None

    def finds(self, sender: str, subject: str) -> bool:
        sender, subject, what = sender.casefold(), subject.casefold(), self.what.casefold()
        return (
            self.sender.casefold() in sender
            and self.subject.casefold() in subject
            and (what in sender or what in subject)
        )


def logged(store: Store, number: int) -> LogEntry:
    entry = store.log.get(number) if number < 1 << 63 else None
    if entry is None:
        raise UsageError(f"the log has no number {number}. See `mailsorter log --all`.")
    if not entry.key:
        raise UsageError(f"number {number} is not about one message: {entry.deed}.")
    return entry


class Moment(click.ParamType[float]):
    name = "when"

    def convert(
        self, value: str | float, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        text = str(value).strip().lower()
        if text[-1:].isalpha():  # Digits alone are a date.
            with suppress(ValueError):
                return max(time.time() - duration(text.removesuffix(" ago")), 0)
        if text in _DAYS_BACK:
            text = f"{date.today() - timedelta(_DAYS_BACK[text])}"
        elif re.fullmatch(r"\d\d?(:\d\d)+", text):
            text = f"{date.today()} {text.zfill(5)}"
        try:
            moment = datetime.fromisoformat(text.upper()).timestamp()
        except ValueError:
            self.fail(f"cannot read {value!r}. Try {EXAMPLES}.")
        if moment > time.time():
            self.fail(f"{text} is in the future.")
        return moment


def ago(moment: float) -> str:
    seconds = time.time() - moment
    unit = next((unit for unit in reversed(SECONDS) if seconds >= 2 * SECONDS[unit]), None)
    return f"{plural(int(seconds / SECONDS[unit]), unit)} ago" if unit else "just now"
