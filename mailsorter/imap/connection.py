"""A verified connection, and the translation of its failures into errors that say their cost."""

import imaplib
import re
import select
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from imapclient import IMAPClient

from mailsorter.config import Account
from mailsorter.errors import AccountError, ConnectionLost, FolderError

TIMEOUT = 60.0
REPLY_LIMIT = 64 << 20  # for one line or literal; nothing that is asked for comes near it

_PAUSE = re.compile(r"Suggested Backoff Time: (\d{1,9}) milliseconds")
_PASSING = re.compile(r"throttled|AccessTokenExpired|authenticated but not connected", re.I)


class Transport(imaplib.IMAP4):
    """imaplib with a buffer that can be looked into, so that IDLE misses nothing in it."""

    def __init__(self, host: str, port: int, tls: ssl.SSLContext | None) -> None:
        self._tls = tls
        self.unread = bytearray()
        super().__init__(host, port, TIMEOUT)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        plain = socket.create_connection((self.host, self.port), timeout)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._tls.wrap_socket(plain, server_hostname=self.host) if self._tls else plain

    def readline(self) -> bytes:
        searched = 0
        while (end := self.unread.find(b"\n", searched)) < 0:
            searched = len(self.unread)
            self._receive()
        return self.read(end + 1)

    def read(self, size: int) -> bytes:
        while len(self.unread) < size:
            self._receive()
        data = bytes(self.unread[:size])
        del self.unread[:size]
        return data

    def await_reply(self, interrupt: socket.socket, seconds: float) -> bool:
        """Whether the server spoke before the time ran out or `interrupt` became readable."""
        if self.unread or (isinstance(self.sock, ssl.SSLSocket) and self.sock.pending()):
            return True
        poll = select.poll()  # `select` itself cannot count past 1,024 descriptors.
        poll.register(self.sock, select.POLLIN)
        poll.register(interrupt, select.POLLIN)
        return [ready for ready, _ in poll.poll(max(seconds, 0) * 1000)] == [self.sock.fileno()]

    def _get_capabilities(self) -> None:
        # This follows STARTTLS. Whatever came early in plain text must not pass as encrypted.
        if isinstance(self.sock, ssl.SSLSocket) and not self._tls:
            self.unread.clear()
        super()._get_capabilities()  # type: ignore[misc]

    def _receive(self) -> None:
        if len(self.unread) > REPLY_LIMIT:
            raise self.abort(f"a reply was longer than {REPLY_LIMIT >> 20} MB")
        if not (data := self.sock.recv(1 << 16)):
            raise self.abort("the server hung up")
        self.unread += data


class Client(IMAPClient):  # type: ignore[misc]
    def __init__(self, account: Account) -> None:
        tls = account.security == "tls"
        context = _tls_context(account.ca_file) if tls else None
        super().__init__(account.host, account.port, ssl=tls, ssl_context=context, timeout=TIMEOUT)
        self.transport.debug = 0  # imapclient turns it on, and it logs message bodies.

    def _create_IMAP4(self) -> Transport:
        self.transport = Transport(self.host, self.port, self.ssl_context)
        return self.transport

    def encrypt(self, ca_file: Path | None) -> None:
        try:
            self.starttls(_tls_context(ca_file))
        except imaplib.IMAP4.abort:
            raise
        except imaplib.IMAP4.error as error:
            raise AccountError(
                f"{self.host} refused STARTTLS, so nothing was sent. Try `security: tls`."
            ) from error

    def hang_up(self) -> None:
        with suppress(OSError):
            self.transport.shutdown()


@cache
def _tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """Shared by all accounts, since the system's certificates take a megabyte."""
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise AccountError(f"Cannot use ca_file {ca_file}: {error.strerror or error}.") from error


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
    except imaplib.IMAP4.error as error:
        # imaplib quotes a reply that it cannot parse, and that could be part of a message.
        text = re.sub(r"(unexpected .*response):.*", r"\1", str(error), flags=re.S)[:300]
        pause = _PAUSE.search(text)
        broken = isinstance(error, imaplib.IMAP4.abort)
        if pause or _PASSING.search(text) or (broken and "not writable" not in text):
            retry_after = int(pause[1]) / 1000 if pause else 0
            raise ConnectionLost(f"Cannot {doing} {host}: {text}.", retry_after) from None
        raise FolderError(text) from None
