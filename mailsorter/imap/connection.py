"""A verified connection, and the translation of its failures into errors that say their cost."""

import re
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from mailsorter.config import Account
from mailsorter.errors import AccountError, ConnectionLost, FolderError
from mailsorter.imap.client import Client

TIMEOUT = 60.0

_PAUSE = re.compile(r"Suggested Backoff Time: (\d{1,9}) milliseconds")
_SESSION_OVER = re.compile(r"throttled|AccessTokenExpired", re.IGNORECASE)
_PASSING = re.compile(r"\[(UNAVAILABLE|SERVERBUG|INUSE)\]|Server Unavailable", re.IGNORECASE)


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
