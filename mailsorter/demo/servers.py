"""Mail servers that run inside this process, on loopback: pymap for IMAP, aiosmtpd for SMTP."""

import asyncio
import imaplib
import logging
import smtplib
import socket
import threading
import time
import uuid
from argparse import Namespace
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from email.utils import formatdate
from typing import Any, Self

from aiosmtpd.smtp import SMTP, Envelope, Session
from proxyprotocol.sock import SocketInfoLocal
from pymap.backend.dict import Config, Login
from pymap.imap import IMAPServer
from pymap.user import UserMetadata
from pysasl.hashing import Cleartext

HOST = "127.0.0.1"


@dataclass(frozen=True)
class User:
    login: str
    password: str

    @property
    def address(self) -> str:
        return f"{self.login}@example.org"


class BackgroundLoop:
    """An event loop on a thread of its own, so that blocking code can talk to its servers."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._servers: list[asyncio.Server] = []
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def listen(self, start: Callable[[], Coroutine[Any, Any, asyncio.Server]]) -> int:
        """Start a server and return its port."""
        self._servers.append(server := self.run(start()))
        return int(server.sockets[0].getsockname()[1])

    def run[Result](self, work: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def close(self) -> None:
        self.run(self._hang_up())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _hang_up(self) -> None:
        # Some versions of asyncio log each cancelled connection as an error.
        self._loop.set_exception_handler(lambda loop, context: None)
        for server in self._servers:
            server.close()
        connections = asyncio.all_tasks() - {asyncio.current_task()}
        for connection in connections:
            connection.cancel()
        if connections:
            await asyncio.wait(connections, timeout=2)


class MailServer:
    """An IMAP server behind an SMTP front. A subclass supplies the IMAP half and its `port`."""

    host = HOST
    port: int

    def __init__(self) -> None:
        self.users: dict[str, User] = {}
        self._loop = BackgroundLoop()
        self.smtp_port = self._loop.listen(self._start_smtp)

    def add_user(self, login: str | None = None, password: str = "secret") -> User:
        user = User(login or f"pat{uuid.uuid4().hex[:10]}", password)
        self._create_mailbox(user)
        self.users[user.address] = user
        return user

    def deliver(self, user: User, *messages: bytes) -> None:
        """Send by SMTP. The messages are in the inbox when this returns."""
        with smtplib.SMTP(self.host, self.smtp_port, "client.example", timeout=60) as smtp:
            for message in messages:
                smtp.sendmail("relay@client.example", [user.address], message)

    def reset(self) -> None:
        """Remove every user, and all their mail."""
        while self.users:
            self._remove_mailbox(self.users.popitem()[1])

    def close(self) -> None:
        self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _create_mailbox(self, user: User) -> None:
        raise NotImplementedError

    def _remove_mailbox(self, user: User) -> None:
        raise NotImplementedError

    async def _start_smtp(self) -> asyncio.Server:
        logging.getLogger("mail.log").setLevel(logging.WARNING)  # It logs every SMTP command.
        return await asyncio.get_running_loop().create_server(
            lambda: _TolerantSMTP(self, hostname="mx.example.org", data_size_limit=0), HOST, 0
        )

    async def handle_DATA(self, smtp: SMTP, session: Session, envelope: Envelope) -> str:
        """aiosmtpd calls this for each message."""
        if not set(envelope.rcpt_tos) <= set(self.users):
            return "550 No such user"
        for address in envelope.rcpt_tos:
            message = _received_header() + (envelope.original_content or b"")
            if not await asyncio.to_thread(self._put_in_inbox, self.users[address], message):
                return "452 The mailbox refused the message"
        return "250 Delivered"

    def _put_in_inbox(self, user: User, message: bytes) -> bool:
        with imaplib.IMAP4(self.host, self.port, timeout=60) as imap:
            send_at_once(imap.socket())
            imap.authenticate("PLAIN", lambda _: f"\0{user.login}\0{user.password}".encode())
            # A scripted owner drags sooner after a delivery than any person, and would be taken
            # for a filter. So mail arrives a little in the past.
            arrived = imaplib.Time2Internaldate(time.time() - 30)
            return imap.append("INBOX", "", arrived, message)[0] == "OK"


def send_at_once(connection: socket.socket) -> None:
    """imaplib writes an APPEND in pieces, and Nagle's algorithm would hold the last for 40 ms."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


class _TolerantSMTP(SMTP):
    line_length_limit = 2**24  # Real mail breaks the limit of 1,000, and real servers take it.


def _received_header() -> bytes:
    """Like a real server's, it differs between two deliveries of the same message."""
    return (
        "Received: from client.example by mx.example.org\r\n"
        f"\twith ESMTP id {uuid.uuid4().hex[:16]}; {formatdate()}\r\n"
    ).encode()


class Pymap(MailServer):
    """pymap, with its mail in memory."""

    def __init__(self) -> None:
        super().__init__()
        self._config = Config(
            Namespace(proxy_protocol=None),
            host=HOST,
            port=0,
            tls_enabled=False,
            hash_context=Cleartext(),
            invalid_user_sleep=0,
            demo_data=False,
            demo_user="",
            demo_password="",
        )
        self._login = Login(self._config)
        self.port = self._loop.listen(self._start_imap)

    async def _start_imap(self) -> asyncio.Server:
        self._config.apply_context()
        serve = IMAPServer(self._login, self._config)
        # Not by pymap's own listener, which lets the garbage collector end a quiet connection.
        return await asyncio.start_server(
            lambda reader, writer: serve(reader, writer, SocketInfoLocal(writer)), HOST, 0
        )

    def _create_mailbox(self, user: User) -> None:
        metadata = UserMetadata(self._config, user.login, password=user.password)
        self._login.users_dict[user.login] = metadata

    def _remove_mailbox(self, user: User) -> None:
        del self._login.users_dict[user.login]
        self._config.set_cache.pop(user.login, None)
