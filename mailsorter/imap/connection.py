"""A verified, signed-in connection, and its failures as errors that say what they cost."""

import re
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from mailsorter.config import Account, read_password
from mailsorter.config.places import command_line
from mailsorter.errors import AccountError, ConnectionLost, FolderError, LoginRefused
from mailsorter.imap.client import Client
from mailsorter.imap.replies import quoted
lazy from mailsorter.imap import oauth  # Slow to load, and most accounts have a password.

TIMEOUT = 60.0

_PAUSE = re.compile(r"Suggested Backoff Time: (\d{1,9}) milliseconds")
_SESSION_OVER = re.compile(r"throttled|AccessTokenExpired", re.IGNORECASE)
_PASSING = re.compile(r"\[(UNAVAILABLE|SERVERBUG|INUSE)\]|Server Unavailable", re.IGNORECASE)

# A refusal for one of these reasons says nothing against the password.
_BUSY = re.compile(r"\[LIMIT\]|(too many|maximum).*connections|temporary", re.IGNORECASE)
_NOT_LOADED = "no such user"  # All that Proton Mail Bridge says until it has loaded its users.
_WRONG = re.compile(r"AUTHENTICATIONFAILED|invalid (login|credentials|password)|locked", re.I)


class NoMailbox(ConnectionLost):
    """Microsoft has taken the login, but gives no mailbox. It can pass, or it can last."""


def open_connection(account: Account) -> Client:
    tls = _tls_context(account.ca_file) if account.security == "tls" else None
    client = Client(account.host, account.port, tls, TIMEOUT)
    if account.security == "starttls":
        with ExitStack() as on_error:
            on_error.callback(client.hang_up)
            _start_tls(client, account)
            on_error.pop_all()
    return client


def _start_tls(client: Client, account: Account) -> None:
    try:
        client.starttls(_tls_context(account.ca_file))
    except IMAPClientAbortError:
        raise
    except IMAPClientError as error:
        raise AccountError(
            f"{account.host} refused STARTTLS, so nothing was sent. Try `security: tls`."
        ) from error


def trust_also(context: ssl.SSLContext, ca_file: Path) -> None:
    context.load_verify_locations(ca_file)
    # This check refuses a CA that plain `openssl req -x509` has made, for the extensions that it
    # lacks. The owner has vouched for this one by naming it.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT


@cache
def _tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """Shared by all accounts, since the system's certificates take a megabyte."""
    try:
        context = ssl.create_default_context(cafile=ca_file)
        if ca_file:
            trust_also(context, ca_file)
    except OSError as error:
        raise AccountError(f"Cannot use ca_file {ca_file}: {error.strerror or error}.") from error
    return context


def is_passing(trouble: str) -> bool:
    """Whether the server's words in this text say that it is worth trying again (RFC 5530)."""
    return bool(_PASSING.search(trouble))


@contextmanager
def classified(host: str, doing: str) -> Iterator[None]:
    """Raise what goes wrong inside as the error that says how much it costs."""
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise AccountError(
            f"The certificate of {host} cannot be trusted: {error.verify_message.rstrip('.')}. "
            "For a private certificate, set `ca_file`."
        ) from error
    except OSError as error:
        hint = " Check `security` and `port`." if "WRONG_VERSION" in str(error) else ""
        raise ConnectionLost(f"Cannot {doing} {host}: {error.strerror or error}.{hint}") from error
    except IMAPClientError as error:
        # imapclient reports even a lost connection as a LoginError, so look at what it caught.
        cause = error.__context__ if isinstance(error, LoginError) else error
        text = _words_of(cause or error)
        whole, pause = f"Cannot {doing} {host}: {text.rstrip('.')}.", _PAUSE.search(text)
        broken = isinstance(cause, IMAPClientAbortError) and "not writable" not in text
        if "authenticated but not connected" in text:
            raise NoMailbox(whole) from None
        if pause or broken or _SESSION_OVER.search(text):
            raise ConnectionLost(whole, int(pause[1]) / 1000 if pause else 0) from None
        raise FolderError(text) from None


@contextmanager
def essential(host: str) -> Iterator[None]:
    """For what the whole account needs. If that is refused for now, it is as if the link broke."""
    try:
        yield
    except FolderError as error:
        if is_passing(str(error)):
            raise ConnectionLost(f"{host} is in trouble for now: {error}") from None
        raise


def _words_of(error: BaseException) -> str:
    words = error.args[0] if error.args else ""
    text = words.decode(errors="replace") if isinstance(words, bytes) else str(words)
    # imaplib quotes a reply that it cannot parse, and that could be part of a message.
    text = re.sub(r"(unexpected .*response):.*", r"\1", text, flags=re.DOTALL)
    return re.sub(r"^[a-z]+ failed: ", "", text)[:300]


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
