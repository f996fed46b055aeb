from pathlib import Path

import click

from mailsorter.cli.options import account_options, chosen_account, complete_account
from mailsorter.cli.output import say
from mailsorter.config import Account
from mailsorter.imap.oauth import consent, tokens
from mailsorter.imap.oauth.endpoint import settings_of
from mailsorter.imap.session import connect


@click.command()
@click.argument("name", metavar="[ACCOUNT]", required=False, shell_complete=complete_account)
@account_options
@click.option("--browser", is_flag=True, help="Use a redirect, even if a device code is offered.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    help="The redirect's port on this machine, for a server that wants it fixed.",
)
def login(
    name: str | None, config_path: Path | None, account_name: str | None, browser: bool, port: int
) -> None:
    """Sign in to an account that uses OAuth2.

    This is needed once, and again if the grant is revoked. The browser may be on another machine.

    \b
    Examples:
      mailsorter login work
      sudo mailsorter login work    for the system service
    """
    account = chosen_account(config_path, name or account_name)
    sign_in(account, browser=browser, port=port)
    with connect(account, read_only=True):
        say(f"Signed in: {account.host} accepts the token for {account.username}.")


def sign_in(account: Account, *, browser: bool = False, port: int = 0) -> None:
    if settings_of(account).device_url and not browser:
        reply = consent.by_device_code(account, say)
    else:
        reply = consent.by_redirect(account, say, port)
    tokens.keep(account, reply)
