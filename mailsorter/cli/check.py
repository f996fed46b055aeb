import sys
from contextlib import suppress
from pathlib import Path

import click

from mailsorter.cli.options import account_options, chosen_users, json_option
from mailsorter.cli.output import say, say_json, say_table
from mailsorter.config import Account
from mailsorter.errors import MailsorterError, StoreError, UsageError
from mailsorter.imap.session import connect
from mailsorter.mail.folders import Role
from mailsorter.policy.owner_rules import shadowed
from mailsorter.sorting.folders import as_renamed
from mailsorter.sorting.layout import CANNOT_MOVE, LENIENT, NEW_SPAM_FOLDER, Layout, survey
from mailsorter.store import reading

MEANINGS = {
    Role.INBOX: "new mail here is judged",
    Role.FILED: "good mail is filed here",
    Role.BULK: "bulk mail goes here",
    Role.KEPT: "teaches good mail",
    Role.ALL_MAIL: "teaches good mail",
    Role.SPAM: "teaches spam",
    Role.UNKNOWN: "mail goes here when it is unsure",
    Role.SENT: "shows whom you trust",
    Role.TRASH: "teaches nothing",
    Role.IGNORED: "never read",
}


@click.command()
@account_options
@json_option
def check(config_path: Path | None, account_name: str | None, as_json: bool) -> None:
    """Check the config, log in, and show each folder's role. It creates nothing.

    \b
    Example:
      mailsorter check --config config.yaml
    """
    _, users = chosen_users(config_path, account_name)
    code, results = int(bool(users.failure)), {}
    for account in users.accounts.values():
        layout, problems = check_account(account)
        code = max([code, *(one.exit_code for one in problems)])
        results[account.name] = {
            "folders": {one.path: one.role for one in layout.folders} if layout else {},
            "spam_folder": layout and layout.spam and layout.spam.path,
            "bulk_folder": account.bulk_folder,
            "filing": bool(account.file_into),
            "problems": list(map(str, problems)),
        }
        if not as_json:
            if layout:
                if len(results) > 1:
                    say()
                _show(account, layout)
            for problem in problems:
                say(f"Error: {account.name}: {problem}", to_stderr=True)
    if as_json:
        say_json(results)
    sys.exit(code)


def show_folders(layout: Layout) -> None:
    order = list(Role)
    folders = sorted(layout.folders, key=lambda folder: (order.index(folder.role), folder.path))
    say_table(
        ("folder", "role", "meaning"),
        (
            (one.path, one.role, "spam goes here" if one is layout.spam else MEANINGS[one.role])
            for one in folders
        ),
    )


def _show(account: Account, layout: Layout) -> None:
    say(f"{account.name}: logged in to {account.host} as {account.username}.")
    show_folders(layout)
    for text in [*layout.warnings, *layout.renamed.values()]:
        say(f"Warning: {text}")
    if not (layout.spam or account.spam_folder or "unknown_folder" in layout.mistakes):
        say(f"There is no spam folder yet. The first run creates {NEW_SPAM_FOLDER}.")
    if not layout.unknown:
        say(f"The first run creates {account.unknown_folder}, for mail that it is unsure of.")
    if not account.bulk_folder:
        say("Bulk mail stays in the inbox. Set bulk_folder to move it.")
    elif not layout.created[account.bulk_folder]:
        say(f"The first run creates {account.bulk_folder}, for bulk mail.")
    if not account.file_into:
        say("Filing is off: good mail stays in the inbox. Set file_into to turn it on.")


def check_account(account: Account) -> tuple[Layout | None, list[MailsorterError]]:
    """Returns the folders, if it could log in, and all that is wrong."""
    # The store may be another user's, and is needed only to know of renames.
    with suppress(StoreError), reading(account.store_path) as store:
        account = as_renamed(account, store)
    try:
        with connect(account, read_only=True) as session:
            layout = survey(session, account)
            problems = [] if session.can_move else [MailsorterError(CANNOT_MOVE)]
    except MailsorterError as error:
        return None, [error]
    mistakes = [text for key, its in layout.mistakes.items() if key not in LENIENT for text in its]
    for late, first in shadowed(account.rules).items():
        takes = f"rule {first + 1} comes first, and matches all that it does"
        mistakes.append(f"{account.where(f'rules.{late + 1}')}: can never match: {takes}.")
    return layout, problems + [UsageError(text) for text in mistakes]
