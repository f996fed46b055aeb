import os
import ssl
from functools import partial
from pathlib import Path
from typing import Any

import click

from mailsorter.actions.bulk_preview import preview
from mailsorter.cli.check import show_folders
from mailsorter.cli.interview import Interview
from mailsorter.cli.login import sign_in
from mailsorter.cli.output import progress_bar, say
from mailsorter.config import Account, places
from mailsorter.config.draft import Draft
from mailsorter.config.settings import OAUTH2_PROVIDERS
from mailsorter.errors import AccountError, ConnectionLost, MailsorterError, UsageError
from mailsorter.imap.session import connect
from mailsorter.mail.folders import Role
from mailsorter.sorting.layout import Layout, survey
from mailsorter.text import plural

EXISTING_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True)


@click.command()
@click.argument("address", required=False)
@click.option(
    "--config",
    "config_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write it. Default: $MAILSORTER_CONFIG, then ~/.config/mailsorter/config.yaml.",
)
@click.option("--system", is_flag=True, help="Write /etc/mailsorter/config.yaml, for the service.")
@click.option("--account", metavar="NAME", help="The account's name in the config.")
@click.option("--host", help="The IMAP server. Default: the provider's, or the one in DNS.")
@click.option("--port", metavar="NUMBER", help="Default: 993 for tls, otherwise 143.")
@click.option("--security", metavar="[tls|starttls|none]", help="Default: follows the port.")
@click.option("--ca-file", type=EXISTING_FILE, help="A private certificate to trust.")
@click.option("--username", help="Default: the address.")
@click.option("--password-file", type=EXISTING_FILE, help="A file with the password.")
@click.option("--password-env", metavar="NAME", help="A variable with the password.")
@click.option("--password-command", metavar="COMMAND", help="A command that prints the password.")
@click.option(
    "--oauth2",
    type=click.Choice(list(OAUTH2_PROVIDERS), case_sensitive=False),
    help="Sign in by OAuth2.",
)
@click.option("--client-id", help="Your OAuth2 app's id.")
@click.option("--client-secret-file", type=EXISTING_FILE, help="A file with that app's secret.")
@click.option("--tenant", help="Microsoft's tenant, if the app is for one alone.")
@click.option("--file-into", multiple=True, metavar="FOLDER", help="A folder for good mail.")
@click.option("--bulk-folder", metavar="FOLDER", help="A folder for bulk mail, such as Later.")
@click.option("--digest", metavar="[daily|weekly]", help="Put a summary in the inbox.")
@click.option("--force", is_flag=True, help="Replace a config that is already there.")
def init(config_path: Path | None, system: bool, force: bool, **options: Any) -> None:
    """Write a working config by asking a few questions.

    It tests the login first, and changes nothing on the server. Given the address and one of the
    password options or --client-id, it asks nothing.

    \b
    Examples:
      mailsorter init
      sudo mailsorter init --system
      mailsorter init pat@example.org --host imap.example.org --password-file pat.secret
    """
    if system and config_path:
        raise UsageError("--system and --config both say where to write. Give one of the two.")
    path = places.SYSTEM_CONFIG if system else places.named_config(config_path)
    path = path or places.user_config()
    _check_writable(path)
    interview = Interview(options)
    if not force:
        _ask_to_replace(path, interview)

    draft = Draft(path, interview.account_name())
    layout = _find_working_login(draft, interview)
    show_folders(layout)
    own = [folder.path for folder in layout.folders if folder.role is Role.KEPT]
    if chosen := interview.folders_to_file_into(sorted(own)):
        draft.settings["file_into"] = chosen
        if mistakes := _survey(draft.account()).mistakes.get("file_into"):
            raise UsageError("\n".join(mistakes))

    try:
        for file in draft.files():
            if file != path and not force:
                _ask_to_replace(file, interview)
        _offer_bulk_folder(draft, interview)
        if schedule := interview.digest(draft.account().bulk_folder):
            draft.settings["digest"] = schedule
        draft.save()
    except OSError as error:
        raise MailsorterError(f"cannot write {path}: {error.strerror}.") from None
    _say_what_is_next(draft)


def _check_writable(path: Path) -> None:
    """Before the questions, so that nobody answers them in vain."""
    folder = next(folder for folder in path.parents if os.access(folder, os.F_OK))
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        advice = " Run this with sudo." if places.system_unit(path) else ""
        raise UsageError(f"cannot write {path}: {folder} is not a folder of yours.{advice}")


def _ask_to_replace(path: Path, interview: Interview) -> None:
    if os.path.lexists(path) and not (
        interview.in_person and click.confirm(f"{path} already exists. Replace it?")
    ):
        raise UsageError(
            f"{path} already exists, and was left as it is. To add an account, edit the config. "
            "To start again, use --force."
        )


def _find_working_login(draft: Draft, interview: Interview) -> Layout:
    draft.settings = interview.login_settings()
    while True:
        try:
            account = draft.account()
            if account.oauth2:
                sign_in(account)
            say(f"Logging in to {account.host} as {account.username}...")
            return _survey(account)
        except (AccountError, ConnectionLost, UsageError) as error:
            if not interview.in_person:
                raise
            say(str(error))
            untrusted = isinstance(error.__cause__, ssl.SSLCertVerificationError)
            if untrusted and (ca_file := interview.certificate()):
                draft.settings["ca_file"] = ca_file
            elif click.confirm("Change the answers and try again?", default=True):
                draft.settings = interview.login_settings()
            else:
                raise MailsorterError("the login did not work, so no config was written.") from None


def _offer_bulk_folder(draft: Draft, interview: Interview) -> None:
    if folder := interview.bulk_folder(partial(_say_what_is_bulk, draft.account())):
        draft.settings["bulk_folder"] = folder
        if mistakes := _survey(draft.account()).mistakes.get("bulk_folder"):
            raise UsageError("\n".join(mistakes))


def _say_what_is_bulk(account: Account, folder: str) -> None:
    with progress_bar() as progress:
        found = preview(account, folder, progress)
    say()
    say(f"It can move more of what you leave unread to a folder called {folder}.")
    say("The first of anything stays in the inbox.")
    if found.messages:
        mail = "last month's" if found.is_whole else "last month's newest"
        messages = plural(found.messages, "message")
        say(f"Of {mail} {messages}, {found.unread:,} would have gone there.")
        every = "`bulk_takes: mailings` in the config, which takes every newsletter"
        say(f"With {every}, {found.mailings:,} would.")


def _survey(account: Account) -> Layout:
    with connect(account, read_only=True) as session:
        return survey(session, account)


def _say_what_is_next(draft: Draft) -> None:
    say()
    for file in draft.files():
        say(f"Wrote {file}")
    if (store := draft.account().store_path).exists():
        say(f"It will go on with what it has learned, in {store}")
    say()
    say("To see what it would do, changing nothing:")
    say(f"  {places.command_line(draft.path, 'run', '--once', '--backlog', '--dry-run')}")
    say("To clear the inbox (add --with-read for read mail too):")
    say(f"  {places.command_line(draft.path, 'run', '--once', '--backlog')}")
    if unit := places.system_unit(draft.path):
        say("To start sorting:")
        say("  sudo mailsorter service --system")
        say(f"  sudo systemctl enable --now {unit}")
    else:
        say("To start sorting (with no systemd, use `mailsorter run`):")
        say(f"  {places.command_line(draft.path, 'service', '--start')}")
