"""Everything that mailsorter ever asks of a server. No command here can mark mail as read."""

import re
import socket
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from mailsorter.config import Account
from mailsorter.errors import FolderError, MailsorterError
from mailsorter.imap import replies
from mailsorter.imap.connection import TIMEOUT, Client, classified
from mailsorter.imap.replies import Fetched, Listing, Reply, quoted, uid_sets
from mailsorter.imap.signin import sign_in
from mailsorter.mailbox import Flag, Status

PAGE = 5000  # messages in one command, unless the server allows fewer
BYTES_AT_ONCE = 16 << 20
IDLE_TIMEOUT = 15  # seconds. Ending IDLE is no work, so silence means that the link is dead.

_NEWS = re.compile(rb"\* \d+ (EXISTS|EXPUNGE|FETCH)|\* VANISHED", re.IGNORECASE)


@contextmanager
def connect(account: Account, *, read_only: bool = False) -> Iterator["Session"]:
    client = sign_in(account)
    try:
        session = Session(client, read_only)
        yield session
        with suppress(MailsorterError):  # Never CLOSE, which would expunge.
            session._command("LOGOUT")
    finally:
        client.hang_up()


class Session:
    def __init__(self, client: Client, read_only: bool) -> None:
        self._client, self._transport = client, client.transport
        self.read_only = read_only
        self._opened: tuple[str, Status, bool] | None = None  # and whether it is writable
        # Microsoft shows some capabilities only after the login.
        lines = self._command("CAPABILITY").get("CAPABILITY", [b""])
        self._capabilities = set(replies.as_text(lines[-1]).upper().split())
        limits = [c.partition("=")[2] for c in self._capabilities if c.startswith("MESSAGELIMIT=")]
        self.page = min([PAGE, *(int(limit) for limit in limits if limit.isdigit())])
        self._prefix, self._separator = "", "/"
        self._shared: tuple[str, ...] = ()
        if self.has("NAMESPACE"):
            self._read_namespaces()

    def has(self, capability: str) -> bool:
        return capability in self._capabilities

    @property
    def can_move(self) -> bool:
        return self.has("MOVE") or self.has("UIDPLUS")

    # Folders

    def list_folders(self) -> tuple[list[Listing], dict[str, Status]]:
        """Every folder, and the status of as many as the server tells in the same breath."""
        if self._opened and self._opened[0] != "INBOX":
            self.open("INBOX")  # The status of an open folder may be stale.
        command = 'LIST "" "*"'
        if self.has("LIST-STATUS"):
            marks = "SPECIAL-USE " if self.has("SPECIAL-USE") else ""
            command += f" RETURN ({marks}STATUS {self._counters})"
        answer = self._command(command)
        lines = list(replies.split_replies(answer.get("LIST", [])))
        listings = [replies.read_listing(line, self._prefix, self._shared) for line in lines]
        if lines:
            self._separator = replies.as_text(replies.parse(lines[0])[1]) or "/"
        statuses = dict(map(replies.read_status, replies.split_replies(answer.get("STATUS", []))))
        return [one for one in listings if not re.search("[\r\n\0]", one.name)], statuses

    def status(self, name: str) -> Status:
        for reply in self._replies("STATUS", "STATUS", quoted(name), self._counters):
            return replies.read_status(reply)[1]
        raise FolderError("the server gave no status")

    def create(self, path: str) -> None:
        """Creates and subscribes: some clients show only subscribed folders."""
        own = self._separator.join(map(replies.spelt_for_server, path.split("/")))
        self._write("CREATE", quoted(self._prefix + own))
        with suppress(FolderError):
            self._write("SUBSCRIBE", quoted(self._prefix + own))

    def open(self, name: str, *, writable: bool = False) -> Status:
        self._opened = None
        with classified(self._client.host, "talk to"):
            result, reply = self._transport.select(quoted(name), not writable)  # type: ignore[arg-type]
            self._check(result, reply)
        keys = ("UIDVALIDITY", "UIDNEXT", "EXISTS", "HIGHESTMODSEQ")
        answer: dict[str, Any] = self._transport.untagged_responses
        status = Status(*(int(answer.get(key, [0])[-1]) for key in keys))
        if not self.has("CONDSTORE"):
            status = status._replace(modseq=0)
        if not status.uidnext:
            last = self.uids_at([status.messages]) if status.messages else []
            status = status._replace(uidnext=max(last, default=0) + 1)
        self._opened = name, status, writable
        return status

    def use(self, name: str, uidvalidity: int, *, writable: bool = False) -> None:
        """Have the folder open, and be sure that remembered UIDs still mean the same there."""
        if self._opened and self._opened[0] == name and self._opened[2] >= writable:
            status = self._opened[1]
        else:
            status = self.open(name, writable=writable)
        if status.uidvalidity != uidvalidity:
            raise FolderError("its messages have just been renumbered")

    # Reading the open folder

    def uids_between(self, low: int, high: int) -> list[int]:
        return [uid for uid in self._search(f"UID {low}:{high}") if low <= uid <= high]

    def uids_at(self, positions: Sequence[int]) -> list[int]:
        return self._search(",".join(map(str, positions)))

    def uids_marked(self) -> list[int]:
        return self._search("OR DELETED FLAGGED")

    def flags(self, uids: Iterable[int]) -> dict[int, Flag]:
        sets = uid_sets(uids, self.page)
        return {one.uid: one.flags for uid_set in sets for one in self._fetch(uid_set, "")}

    def flags_changed(self, modseq: int, below: int) -> dict[int, Flag]:
        changed = self._fetch(f"1:{below - 1}", "", f"(CHANGEDSINCE {modseq})")
        return {one.uid: one.flags for one in changed}

    def headers(self, uids: Iterable[int], fields: Sequence[str], limit: int) -> Iterator[Fetched]:
        section = f"HEADER.FIELDS ({' '.join(fields).upper()})"
        return self._contents(uids, f" INTERNALDATE RFC822.SIZE BODY.PEEK[{section}]", limit, 1000)

    def bodies(self, uids: Iterable[int], limit: int) -> Iterator[Fetched]:
        """The first `limit` bytes of each message that is there and can be read."""
        return self._contents(uids, " BODY.PEEK[]", limit, BYTES_AT_ONCE // limit)

    def idle(self, interrupt: socket.socket, seconds: float) -> bool:
        """Wait for news of the open folder, and return whether there was any."""
        # By hand, since imapclient loses news that comes early and spins after a hang-up.
        transport, deadline = self._transport, time.monotonic() + seconds
        news = waiting = began = False
        with classified(self._client.host, "talk to"):
            transport.sock.settimeout(IDLE_TIMEOUT)
            transport.send(b"idle IDLE\r\n")
            while not (line := transport.readline()).startswith(b"idle "):
                if line.upper().startswith(b"* BYE"):
                    raise transport.abort(line[6:].decode(errors="replace").strip())
                news |= bool(_NEWS.match(line))
                if line.startswith(b"+"):
                    waiting = began = True
                left = deadline - time.monotonic()
                if waiting and (news or not transport.await_reply(interrupt, left)):
                    transport.send(b"DONE\r\n")
                    waiting = False
            transport.sock.settimeout(TIMEOUT)
            if waiting:
                raise transport.abort("the server ended IDLE")
            if not (began and line[5:7].upper() == b"OK"):
                raise transport.error(line[5:].decode(errors="replace").strip())
        return news

    # Writing

    def send_to(self, uids: Sequence[int], target: str) -> set[int]:
        """Move from the open folder. Without MOVE it copies, and `expunge` must finish the job.

        Returns the UIDs that the server names as taken. It is a hint: only looking is proof.
        """
        command = "UID MOVE" if self.has("MOVE") else "UID COPY"
        taken: set[int] = set()
        for uid_set in uid_sets(uids, min(self.page, 500)):
            answer = self._write(command, uid_set, quoted(target))
            for code in answer.get("COPYUID", []):
                taken |= replies.among(uids, b" ".join(code.split()[1:2]))
        return taken

    def expunge(self, uids: Iterable[int]) -> None:
        """Only these. A bare EXPUNGE would also destroy what other clients have flagged."""
        if not self.has("UIDPLUS"):
            raise FolderError("the server cannot remove one message alone")
        for uid_set in uid_sets(uids, self.page):
            self._write("UID STORE", uid_set, r"+FLAGS.SILENT (\Deleted)")
            self._write("UID EXPUNGE", uid_set)

    def append_to_inbox(self, message: bytes) -> None:
        self._transport.literal = message  # type: ignore[assignment]
        self._write("APPEND INBOX")

    def _write(self, command: str, *arguments: str | bytes) -> dict[str, Any]:
        # Opening a folder read-only is no guard: Dovecot carries out MOVE all the same.
        if self.read_only:
            raise RuntimeError(f"{command} in a read-only session")
        return self._command(command, *arguments)

    @property
    def _counters(self) -> str:
        return f"(UIDVALIDITY UIDNEXT MESSAGES{' HIGHESTMODSEQ' * self.has('CONDSTORE')})"

    def _read_namespaces(self) -> None:
        for reply in self._replies("NAMESPACE", "NAMESPACE"):
            personal, others, public = (kind or () for kind in replies.parse(reply))
            self._prefix = replies.as_text(personal[0][0]) if personal else ""
            self._shared = tuple(replies.as_text(one[0]) for one in others + public if one[0])

    def _contents(self, uids: Iterable[int], item: str, limit: int, most: int) -> Iterator[Fetched]:
        wanted = set(uids)
        for uid_set in uid_sets(wanted, min(most, self.page)):
            try:
                found = self._fetch(uid_set, f"{item}<0.{limit}>")
            except FolderError:
                if uid_set.isdigit():
                    continue
                # One unreadable message fails the whole command, so halve until it stands alone.
                failed = replies.among(wanted, uid_set.encode())
                yield from self._contents(failed, item, limit, (len(failed) + 1) // 2)
            else:
                yield from (one for one in found if one.content is not None and one.uid in wanted)

    def _fetch(self, uid_set: str, items: str, *modifiers: str) -> list[Fetched]:
        found = self._replies("FETCH", "UID FETCH", uid_set, f"(UID FLAGS{items})", *modifiers)
        return [one for one in map(replies.read_fetch, found) if one]

    def _search(self, criteria: str) -> list[int]:
        lines = self._command("UID SEARCH", criteria).get("SEARCH", [])
        return sorted(int(word) for line in lines for word in line.split() if word.isdigit())

    def _replies(self, kind: str, command: str, *arguments: str | bytes) -> Iterator[Reply]:
        return replies.split_replies(self._command(command, *arguments).get(kind, []))

    def _command(self, command: str, *arguments: str | bytes) -> dict[str, Any]:
        """Returns the untagged replies, by kind."""
        transport = self._transport
        transport.untagged_responses = {}
        with classified(self._client.host, "talk to"):
            self._check(*transport.xatom(*command.split(" ", 1), *arguments))  # type: ignore[arg-type]
        answer = transport.untagged_responses
        transport.untagged_responses = {}
        return answer

    def _check(self, result: str, reply: Sequence[Any]) -> None:
        if result != "OK":
            raise self._transport.error((reply[-1] or b"").decode(errors="replace"))
