"""Everything that mailsorter ever asks of a server. No command here can mark mail as read."""

import re
import socket
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from mailsorter.config import Account
from mailsorter.errors import ConnectionLost, FolderError, MailsorterError
from mailsorter.imap import replies
from mailsorter.imap.connection import TIMEOUT, HangUps, Transport, classified
from mailsorter.imap.replies import Fetched, Listing, Reply, quoted, uid_sets
from mailsorter.imap.signin import sign_in
from mailsorter.mail.mailbox import Flag, Status

PAGE = 5000  # messages in one command, unless the server allows fewer
BYTES_AT_ONCE = 16 << 20
MOST_REFUSED = 20  # messages in a row, before it is the folder that is taken to be unreadable
IDLE_TIMEOUT = 15  # seconds. Ending IDLE is no work, so silence means that the link is dead.

_NEWS = re.compile(rb"\* \d+ (EXISTS|EXPUNGE|FETCH)|\* VANISHED", re.IGNORECASE)


@contextmanager
def connect(account: Account, *, read_only: bool = False) -> Iterator["Session"]:
    with closing(Session(account, read_only)) as session:
        yield session
        with suppress(MailsorterError):  # Never CLOSE, which would expunge.
            session._command("LOGOUT")


class Session:
    def __init__(self, account: Account, read_only: bool) -> None:
        self._account, self.read_only = account, read_only
        self._opened: tuple[str, Status, bool] | None = None  # and whether it is writable
        self._hang_ups = HangUps()
        self._client = sign_in(account)
        with ExitStack() as on_error:
            on_error.callback(self.close)
            # Microsoft shows some capabilities only after the login.
            line = self._command("CAPABILITY").get("CAPABILITY", [b""])[-1].decode("latin-1")
            self._capabilities = set(line.upper().split())
            self.page = min([PAGE, *map(int, re.findall(r"MESSAGELIMIT=(\d+)", line))])
            answers = self._replies("NAMESPACE", "NAMESPACE") if self.has("NAMESPACE") else ()
            self._prefix, self._shared = next(map(replies.read_namespaces, answers), ("", ()))
            self._separator = "/"
            on_error.pop_all()

    def close(self) -> None:
        self._client.hang_up()

    @property
    def _transport(self) -> Transport:
        return self._client.transport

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
        lines = replies.split_replies(answer.get("LIST", []))
        read = (replies.read_listing(line, self._prefix, self._shared) for line in lines)
        listings = [listing for listing in read if listing]
        self._separator = next((one.separator for one in listings if one.separator), "/")
        statuses = map(replies.read_status, replies.split_replies(answer.get("STATUS", [])))
        return listings, dict(statuses)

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

    def send_to(self, uids: Sequence[int], target: str, uidvalidity: int) -> dict[int, int]:
        """Move from the open folder. Without MOVE it copies, and `expunge` must finish the job.

        Returns the UIDs that the server names as taken, each with its copy's UID under the
        target's `uidvalidity`, or 0 if that is not known. It is a hint: only looking is proof.
        """
        command = "UID MOVE" if self.has("MOVE") else "UID COPY"
        taken = {} if self.has("UIDPLUS") else dict.fromkeys(uids, 0)
        for uid_set in uid_sets(uids, min(self.page, 500)):
            answer = self._write(command, uid_set, quoted(target))
            for code in answer.get("COPYUID", []):
                taken |= replies.read_copyuid(code, uids, uidvalidity)
        return taken

    def may_expunge(self, name: str) -> bool:
        """False if the server says that it is forbidden (RFC 4314). Not every server tells."""
        if self.has("ACL"):
            with suppress(FolderError):
                for reply in self._replies("MYRIGHTS", "MYRIGHTS", quoted(name)):
                    rights = set(reply[-1].rpartition(b" ")[2].decode("latin-1"))
                    # A server that has the rights t and e announces them. An older one has d.
                    split = any(one.startswith("RIGHTS=") for one in self._capabilities)
                    return rights >= ({"t", "e"} if split else {"d"})
        return True

    def expunge(self, uids: Iterable[int]) -> None:
        """Only these. A bare EXPUNGE would also destroy what other clients have flagged."""
        if not self.has("UIDPLUS"):
            raise FolderError("the server cannot remove one message alone")
        for uid_set in uid_sets(uids, self.page):
            self._write("UID STORE", uid_set, r"+FLAGS.SILENT (\Deleted)")
            self._write("UID EXPUNGE", uid_set)

    def add_flags(self, uid: int, flags: Flag) -> None:
        names = " ".join(f"\\{str(flag.name).title()}" for flag in flags)
        self._write("UID STORE", str(uid), f"+FLAGS.SILENT ({names})")

    def undelete(self, uids: Iterable[int]) -> None:
        for uid_set in uid_sets(uids, self.page):
            self._write("UID STORE", uid_set, r"-FLAGS.SILENT (\Deleted)")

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

    def _contents(self, uids: Iterable[int], item: str, limit: int, most: int) -> Iterator[Fetched]:
        """One unreadable message fails a whole command, so it is singled out and passed over."""
        assert self._opened
        folder, status, _ = self._opened
        wanted = set(uids) - self._hang_ups.culprits(folder)
        most, refused_in_a_row = min(most, self.page), 0
        to_ask = list(uid_sets(wanted, most))[::-1]
        while to_ask:
            uid_set = to_ask.pop()
            try:
                found = self._fetch(uid_set, f"{item}<0.{limit}>")
                refused_in_a_row = 0
            except FolderError:
                found, failed = [], replies.among(wanted, uid_set.encode())
                if len(failed) > 1:
                    to_ask += list(uid_sets(failed, (len(failed) + 1) // 2))[::-1]
                elif (refused_in_a_row := refused_in_a_row + 1) > MOST_REFUSED:
                    raise
            except ConnectionLost as error:  # That is Dovecot's answer to a damaged message.
                found = self._received_so_far()
                failed = replies.among(wanted, uid_set.encode()) - {one.uid for one in found}
                if error.retry_after or not failed or not self._hang_ups.note(folder, min(failed)):
                    raise
                self._reconnect(folder, status)
                suspect = {min(failed)}
                to_ask += list(uid_sets(failed - suspect, most))[::-1]
                to_ask += uid_sets(suspect - self._hang_ups.culprits(folder), most)
            yield from (one for one in found if one.content is not None and one.uid in wanted)

    def _received_so_far(self) -> list[Fetched]:
        received = replies.split_replies(self._transport.untagged_responses.get("FETCH", []))
        return [one for one in replies.read_fetches(received) if one.content is not None]

    def _reconnect(self, folder: str, status: Status) -> None:
        self.close()
        self._client, self._opened = sign_in(self._account), None
        self.use(folder, status.uidvalidity)

    def _fetch(self, uid_set: str, items: str, *modifiers: str) -> list[Fetched]:
        found = self._replies("FETCH", "UID FETCH", uid_set, f"(UID FLAGS{items})", *modifiers)
        return replies.read_fetches(found)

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
