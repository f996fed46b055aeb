"""Connecting and logging in, with a password or an OAuth2 token."""

import re

from mailsorter.config import Account, read_password
from mailsorter.config.places import command_line
from mailsorter.errors import ConnectionLost, FolderError, LoginRefused
from mailsorter.imap.connection import Client, classified
from mailsorter.imap.replies import quoted

# A refusal for one of these reasons says nothing against the password.
_BUSY = re.compile(r"\[(UNAVAILABLE|INUSE|LIMIT|SERVERBUG)\]|too many|temporar|maximum", re.I)


def sign_in(account: Account) -> Client:
    if not account.oauth2:
        advice = "Check `username` and the password. Many providers need an app password."
        return _sign_in(account, read_password(account), advice)

    from mailsorter.imap import oauth  # Slow to load, and most accounts have a password.

    advice = (
        f"Check `username`, then run: {command_line(account.config_path, 'login', account.name)}"
    )
    token = oauth.access_token(account)
    try:
        return _sign_in(account, token, advice)
    except LoginRefused:  # A token can end before its time.
        return _sign_in(account, oauth.access_token(account, renew=True), advice)


def _sign_in(account: Account, secret: str, advice: str) -> Client:
    client = None
    try:
        with classified(account.host, "connect to"):
            client = Client(account)
            if account.security == "starttls":
                client.encrypt(account.ca_file)
            _authenticate(client, account, secret)
    except BaseException as error:
        if client:
            client.hang_up()
        if not isinstance(error, FolderError):
            raise
        reply = str(error).replace(secret, "***").rstrip(".")  # Some servers echo the command.
        if client is None or _BUSY.search(reply):
            raise ConnectionLost(f"{account.host} cannot take a login now: {reply}.") from None
        refusal = f"{account.host} refused the login of {account.username}: {reply}."
        raise LoginRefused(f"{refusal} {advice}") from None
    return client


def _authenticate(client: Client, account: Account, secret: str) -> None:
    # imapclient's own logins would report a lost connection as a refused password.
    transport, user = client.transport, account.username
    if account.oauth2:
        # After a refusal the server sends its reason as a second challenge, to be answered empty.
        answers = iter([f"user={user}\1auth=Bearer {secret}\1\1".encode()])
        transport.authenticate("XOAUTH2", lambda _: next(answers, b""))
    elif (user + secret).isascii() and (user + secret).isprintable():
        status, reply = transport.xatom("LOGIN", quoted(user).decode(), quoted(secret).decode())
        if status != "OK":
            raise transport.error(reply[-1].decode(errors="replace"))
        transport.state = "AUTH"
    else:
        transport.authenticate("PLAIN", lambda _: f"\0{user}\0{secret}".encode())
