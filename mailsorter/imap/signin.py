"""Connecting and logging in, with a password or an OAuth2 token."""

import re
from contextlib import ExitStack

from mailsorter.config import Account, read_password
from mailsorter.config.places import command_line
from mailsorter.errors import ConnectionLost, FolderError, LoginRefused
from mailsorter.imap.client import Client
from mailsorter.imap.connection import classified, is_passing, open_connection
from mailsorter.imap.replies import quoted
lazy from mailsorter.imap import oauth  # Slow to load, and most accounts have a password.

# A refusal for one of these reasons says nothing against the password.
_BUSY = re.compile(r"\[LIMIT\]|(too many|maximum).*connections|temporary", re.IGNORECASE)
_NOT_LOADED = "no such user"  # All that Proton Mail Bridge says until it has loaded its users.
_WRONG = re.compile(r"AUTHENTICATIONFAILED|invalid (login|credentials|password)|locked", re.I)


def sign_in(account: Account) -> Client:
    if not account.oauth2:
        advice = "Check `username` and the password. Many providers need an app password."
        return _sign_in(account, read_password(account), advice)

    advice = (
        f"Check `username`, then run: {command_line(account.config_path, 'login', account.name)}"
    )
    token = oauth.access_token(account)
    try:
        return _sign_in(account, token, advice)
    except LoginRefused:  # A token can end before its time.
        return _sign_in(account, oauth.access_token(account, renew=True), advice)


def _sign_in(account: Account, secret: str, advice: str) -> Client:
    with ExitStack() as on_error:
        try:
            with classified(account.host, "connect to"):
                client = open_connection(account)
                on_error.callback(client.hang_up)
        except FolderError as error:
            raise ConnectionLost(f"{account.host} cannot take a login now: {error}") from None
        try:
            with classified(account.host, "log in to"):
                _authenticate(client, account, secret)
        except (FolderError, ConnectionLost) as error:
            raise _refusal(error, account, secret, advice) from None
        on_error.pop_all()
    return client


def _refusal(error: Exception, account: Account, secret: str, advice: str) -> Exception:
    # Some servers echo the command, in which the password follows the quoted name.
    unescaped = re.sub(r'\\([\\"])', r"\1", str(error).replace(secret, "***"))
    reply = unescaped.partition(f'"{account.username}"')[0].replace(secret, "***").rstrip(". ")
    wrong = _WRONG.search(reply) and "connections" not in reply
    if isinstance(error, ConnectionLost) and not wrong:
        return type(error)(f"{reply}.", error.retry_after)
    if reply == _NOT_LOADED:
        return ConnectionLost(
            f"{account.host} does not know {account.username} yet: {reply}. If it lasts: {advice}"
        )
    if (_BUSY.search(reply) or is_passing(reply)) and not wrong:
        return ConnectionLost(f"{account.host} cannot take a login now: {reply}.")
    return LoginRefused(
        f"{account.host} refused the login of {account.username}: {reply}. {advice}"
    )


def _authenticate(client: Client, account: Account, secret: str) -> None:
    user = account.username
    if account.oauth2:
        # After a refusal the server sends its reason as a second challenge, to be answered empty.
        # imapclient's `oauth2_login` would send the token again.
        answers = iter([f"user={user}\1auth=Bearer {secret}\1\1"])
        client.sasl_login("XOAUTH2", lambda _: next(answers, ""))
    elif (user + secret).isascii() and (user + secret).isprintable():
        client.login(quoted(user), secret)  # It quotes only the password by itself.
    else:
        client.plain_login(user, secret)
