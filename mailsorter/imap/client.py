"""imapclient, with our own code in the few places where the library is at fault.

Every private name of imapclient and imaplib that mailsorter uses is in this module.
`tests/providers/test_library.py` shows each fault, and fails once the library has mended it.
"""

import imaplib
import re
import select
import socket
import ssl
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from imapclient import IMAPClient

REPLY_LIMIT = 64 << 20  # for one line or literal; nothing that is asked for comes near it

Untagged = dict[str, list[Any]]  # the replies that a command brought, by kind

_NEWS = re.compile(rb"\* (?:\d+ (EXISTS|EXPUNGE|FETCH)|(VANISHED))", re.IGNORECASE)


class _Transport(imaplib.IMAP4):
    """imaplib with a buffer that can be looked into, so that IDLE misses nothing in it."""

    def __init__(self, host: str, port: int, tls: ssl.SSLContext | None, timeout: float) -> None:
        self._tls = tls
        self._buffer = bytearray()
        super().__init__(host, port, timeout)
        self._encoding = "latin-1"  # A folder's name goes back byte for byte, even if not ASCII.

    def _create_socket(self, timeout: float | None) -> socket.socket:
        plain = socket.create_connection((self.host, self.port), timeout)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._tls.wrap_socket(plain, server_hostname=self.host) if self._tls else plain

    def readline(self) -> bytes:
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            self._receive()
        return self.read(end + 1)

    def read(self, size: int) -> bytes:
        while len(self._buffer) < size:
            self._receive()
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

    def await_reply(self, interrupt: socket.socket, seconds: float) -> bool:
        """Whether the server spoke before the time ran out or `interrupt` became readable."""
        if self._buffer or (isinstance(self.sock, ssl.SSLSocket) and self.sock.pending()):
            return True
        poll = select.poll()  # `select` itself cannot count past 1,024 descriptors.
        poll.register(self.sock, select.POLLIN)
        poll.register(interrupt, select.POLLIN)
        return [ready for ready, _ in poll.poll(max(seconds, 0) * 1000)] == [self.sock.fileno()]

    def _get_capabilities(self) -> None:
        # This follows STARTTLS. Whatever came early in plain text must not pass as encrypted.
        if isinstance(self.sock, ssl.SSLSocket) and not self._tls:
            self._buffer.clear()
        self._close_imaplib_file()  # Its buffer of 128 kB is never used.
        super()._get_capabilities()  # type: ignore[misc]

    def _receive(self) -> None:
        if len(self._buffer) > REPLY_LIMIT:
            raise self.abort(f"a reply was longer than {REPLY_LIMIT >> 20} MB")
        if not (data := self.sock.recv(1 << 16)):
            raise self.abort("the server hung up")
        self._buffer += data


class Client(IMAPClient):  # type: ignore[misc]
    def __init__(self, host: str, port: int, tls: ssl.SSLContext | None, timeout: float) -> None:
        super().__init__(host, port, ssl=bool(tls), ssl_context=tls, timeout=timeout)
        self.folder_encode = False  # Decoding and encoding again would change a malformed name.
        self._imap.debug = 0  # imapclient turns it on, and it logs message bodies.

    def _create_IMAP4(self) -> _Transport:
        return _Transport(self.host, self.port, self.ssl_context, self._timeout.connect)

    def hang_up(self) -> None:
        with suppress(OSError):
            self.shutdown()

    def take_untagged(self) -> Untagged:
        """What has come since it was last taken. imapclient drops COPYUID, for one."""
        untagged: Untagged = self._imap.untagged_responses
        self._imap.untagged_responses = {}
        return untagged

    def unparsed(self, command: str, *arguments: str) -> Untagged:
        """For the replies that imapclient misreads, such as LIST, NAMESPACE, SEARCH and FETCH."""
        name, *more = command.split()
        result, reply = self._imap.xatom(name, *more, *arguments)
        if result != "OK":
            raise self.Error(reply[-1] or b"")
        return self.take_untagged()

    def pipelined(self, commands: Sequence[Sequence[str]]) -> tuple[list[bool], Untagged]:
        """Send them all in one round trip, as imapclient cannot. Returns which were answered OK."""
        tags = [self._imap._command(*command) for command in commands]
        results = [self._imap._get_tagged_response(tag)[0] == "OK" for tag in tags]
        return results, self.take_untagged()

    def wait_for_news(self, interrupt: socket.socket, seconds: float, timeout: float) -> set[bytes]:
        """IDLE, and return the kinds of news that came. `timeout` is for the server's answers.

        imapclient's own wait cannot be interrupted, as it must be for a signal or a reload.
        """
        transport, deadline = self._imap, time.monotonic() + seconds
        news: set[bytes] = set()
        waiting = began = False
        transport.sock.settimeout(timeout)
        transport.send(b"idle IDLE\r\n")
        while not (line := transport.readline()).startswith(b"idle "):
            if line.upper().startswith(b"* BYE"):
                raise self.AbortError(line[6:].strip())
            if found := _NEWS.match(line):
                news.add((found[1] or found[2]).upper())
            if line.startswith(b"+"):
                waiting = began = True
            left = deadline - time.monotonic()
            if waiting and (news or not transport.await_reply(interrupt, left)):
                transport.send(b"DONE\r\n")
                waiting = False
        transport.sock.settimeout(self._timeout.read)
        if waiting:
            raise self.AbortError("the server ended IDLE")
        if not (began and line[5:7].upper() == b"OK"):
            raise self.Error(line[5:].strip())
        return news
