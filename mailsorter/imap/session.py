"""Everything that mailsorter ever asks of a server. No command here can mark mail as read."""

import random
import re
import socket
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from mailsorter.config import Account
from mailsorter.errors import ConnectionLost, FolderError, MailsorterError, Unanswered
from mailsorter.imap import replies
from mailsorter.imap.connection import TIMEOUT, Transport, classified
from mailsorter.imap.faults import Faults, Spot
from mailsorter.imap.replies import Fetched, Listing, Reply, quoted, uid_sets
from mailsorter.imap.signin import sign_in
from mailsorter.mail.mailbox import INBOX, Flag, Status
from mailsorter.sequences import batched

PAGE = 5000  # messages in one command, unless the server allows fewer
BYTES_AT_ONCE = 16 << 20
MOST_FAILURES = 60  # of commands in one reading, before the messages that are left are put off
IDLE_TIMEOUT = 15  # seconds. Ending IDLE is no work, so silence means that the link is dead.

HANGS_UP = "the server hangs up at it, so it is tried only now and then"

Answer = TypeVar("Answer")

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
        self.faults = Faults(time.time())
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
        answer = self._list()
        lines = replies.split_replies(answer.get("LIST", []))
        read = (replies.read_listing(line, self._prefix, self._shared) for line in lines)
        listings = [listing for listing in read if listing]
        self._separator = next((one.separator for one in listings if one.separator), "/")
        statuses = map(replies.read_status, replies.split_replies(answer.get("STATUS", [])))
        return listings, dict(statuses)

    def _list(self) -> dict[str, Any]:
        command = 'LIST "" "*"'
        if self.has("LIST-STATUS"):
            marks = "SPECIAL-USE " if self.has("SPECIAL-USE") else ""
            in_full = f"{command} RETURN ({marks}STATUS {self._counters})"
            with suppress(FolderError):  # One damaged folder can make all of it fail.
                return self._guarded(Spot("LIST-STATUS"), lambda: self._command(in_full))
        return self._command(command)

    def status(self, name: str) -> Status:
        question = "STATUS", quoted(name), self._counters
        for reply in self._guarded(
            Spot("STATUS", name), lambda: self._replies("STATUS", *question)
        ):
            return replies.read_status(reply)[1]
        raise FolderError("the server gave no status")

    def create(self, path: str) -> None:
        """Creates and subscribes: some clients show only subscribed folders."""
        own = self._separator.join(map(replies.spelt_for_server, path.split("/")))
        name = self._prefix + own
        self._guarded(Spot("CREATE", name), lambda: self._write("CREATE", quoted(name)))
        with suppress(FolderError):
            self._write("SUBSCRIBE", quoted(name))

    def open(self, name: str, *, writable: bool = False) -> Status:
        self._opened = None
        if name == INBOX:  # Nothing can be done without it, so it is never passed over.
            return self._open(name, writable)
        return self._guarded(Spot("SELECT", name), lambda: self._open(name, writable))

    def _open(self, name: str, writable: bool) -> Status:
        with classified(self._client.host, "talk to"):
            result, reply = self._transport.select(quoted(name), not writable)  # type: ignore[arg-type]
            self._check(result, reply)
        keys = ("UIDVALIDITY", "UIDNEXT", "EXISTS", "HIGHESTMODSEQ")
        answer: dict[str, Any] = self._transport.untagged_responses
        status = Status(*(int(answer.get(key, [0])[-1]) for key in keys))
        if not self.has("CONDSTORE"):
            status = status._replace(modseq=0)
        if not status.uidnext:
            last = self._search(str(status.messages)) if status.messages else []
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
        found = self._look("SEARCH UID", lambda: self._search(f"UID {low}:{high}"))
        return [uid for uid in found if low <= uid <= high]

    def uids_at(self, positions: Sequence[int]) -> list[int]:
        return self._look("SEARCH", lambda: self._search(",".join(map(str, positions))))

    def uids_marked(self) -> list[int]:
        return self._look("SEARCH FLAGGED", lambda: self._search("OR DELETED FLAGGED"))

    def flags(self, uids: Iterable[int]) -> dict[int, Flag]:
        sets = list(uid_sets(uids, self.page))
        found = self._look("FLAGS", lambda: [one for some in sets for one in self._fetch(some, "")])
        return {one.uid: one.flags for one in found}

    def flags_changed(self, modseq: int, below: int) -> dict[int, Flag]:
        question = f"1:{below - 1}", "", f"(CHANGEDSINCE {modseq})"
        changed = self._look("CHANGEDSINCE", lambda: self._fetch(*question))
        return {one.uid: one.flags for one in changed}

    def headers(
        self, uids: Collection[int], fields: Sequence[str], limit: int
    ) -> Iterator[Fetched]:
        section = f"HEADER.FIELDS ({' '.join(fields).upper()})"
        items = f" INTERNALDATE RFC822.SIZE BODY.PEEK[{section}]<0.{limit}>"
        return self._contents("HEADER", uids, items, 1000)

    def bodies(self, uids: Collection[int], limit: int) -> Iterator[Fetched]:
        """The first `limit` bytes of each message that is there and can be read."""
        return self._contents("BODY", uids, f" BODY.PEEK[]<0.{limit}>", BYTES_AT_ONCE // limit)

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
        spots = {uid: self._spot(f"MOVE {target}", uid) for uid in uids}
        self._refuse_if_paused(*spots.values())
        suspects = {uid for uid, spot in spots.items() if spot in self.faults.known}
        taken = {} if self.has("UIDPLUS") else dict.fromkeys(uids, 0)
        # Only a message that is sent by itself can be blamed for a hang-up.
        for uid_set in [
            *uid_sets(spots.keys() - suspects, min(self.page, 500)),
            *map(str, suspects),
        ]:
            try:
                answer = self._write(command, uid_set, quoted(target))
            except ConnectionLost as error:
                self._blame([spots[uid] for uid in replies.among(uids, uid_set.encode())], error)
                raise Unanswered(str(error)) from None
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

    def mark_deleted(self, uids: Iterable[int]) -> None:
        self._removal_step("UID STORE", uids, r"+FLAGS.SILENT (\Deleted)")

    def expunge(self, uids: Iterable[int]) -> None:
        """Only these. A bare EXPUNGE would also destroy what other clients have flagged."""
        self._removal_step("UID EXPUNGE", uids)
        self.faults.clear(self._spot("EXPUNGE"))

    def _removal_step(self, command: str, uids: Iterable[int], *arguments: str) -> None:
        if not self.has("UIDPLUS"):
            raise FolderError("the server cannot remove one message alone")
        self._refuse_if_paused(spot := self._spot("EXPUNGE"))
        try:
            for uid_set in uid_sets(uids, self.page):
                self._write(command, uid_set, *arguments)
        except ConnectionLost as error:
            self._blame([spot], error)
            raise FolderError(HANGS_UP) from None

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

    # Going on past a fault

    def _spot(self, request: str, uid: int = 0) -> Spot:
        assert self._opened
        return Spot(request, self._opened[0], self._opened[1].uidvalidity, uid)

    def _refuse_if_paused(self, *spots: Spot) -> None:
        if any(map(self.faults.is_paused, spots)):
            raise FolderError(HANGS_UP)

    def _blame(self, spots: list[Spot], error: ConnectionLost) -> None:
        """A first hang-up in a move ends the pass like any other. After a second, it goes on."""
        if error.retry_after or not all(spot in self.faults.known for spot in spots):
            self.faults.suspect(spots)
            raise error
        self._reconnect(error)
        for spot in spots:
            self.faults.note(spot, hung_up=True)

    def _guarded(self, spot: Spot, ask: Callable[[], Answer]) -> Answer:
        """For what is safe to ask twice. One hang-up may be chance, but a second is a fault."""
        self._refuse_if_paused(spot)
        for _ in range(1 if spot in self.faults.known else 2):
            try:
                answer = ask()
            except ConnectionLost as error:
                self._reconnect(error)
            else:
                self.faults.clear(spot)
                return answer
        self.faults.note(spot, hung_up=True)
        raise FolderError(HANGS_UP)

    def _look(self, request: str, ask: Callable[[], Answer]) -> Answer:
        """Ask about the open folder."""
        spot = self._spot(request)
        return ask() if spot.folder == INBOX else self._guarded(spot, ask)

    def _contents(
        self, request: str, uids: Collection[int], items: str, most: int
    ) -> Iterator[Fetched]:
        """One unreadable message fails a whole command, so it is singled out and passed over."""
        spot, faults = partial(Spot, *self._spot(request)[:-1]), self.faults
        fresh = sorted(uid for uid in uids if spot(uid) not in faults.known)
        due = [uid for uid in uids if spot(uid) in faults.known and not faults.is_paused(spot(uid))]
        random.shuffle(due)  # so that it is not always the same ones that are put off
        to_ask = deque(
            some for kind in (fresh, due) for some in batched(kind, min(most, self.page))
        )
        failures, wasted, hung_up = 0, 0.0, False
        while to_ask and failures < MOST_FAILURES and wasted < 2 * TIMEOUT:
            wanted, began = to_ask.popleft(), time.monotonic()
            found, error = self._fetch_what_it_can(wanted, items)
            took = time.monotonic() - began
            for one in found:
                faults.clear(spot(one.uid))
                yield one
            if error:
                hung_up, received = isinstance(error, ConnectionLost), {one.uid for one in found}
                failed = [uid for uid in wanted if uid not in received]
                # The first failure may be chance, so even a lone message has a second try.
                if failed and len(wanted) == 1 and (failures or spot(wanted[0]) in faults.known):
                    faults.note(spot(wanted[0]), hung_up=hung_up)
                else:
                    to_ask += _narrowed(failed)
                failures, wasted = failures + 1, wasted + took
        for uid in chain(*to_ask):
            faults.note(spot(uid), hung_up=hung_up)

    def _fetch_what_it_can(
        self, uids: Collection[int], items: str
    ) -> tuple[list[Fetched], MailsorterError | None]:
        found: list[Fetched] = []
        error: MailsorterError | None = None
        try:
            for uid_set in uid_sets(uids, len(uids)):
                found += self._fetch(uid_set, items)
        except (FolderError, ConnectionLost) as failure:
            error, received = failure, self._transport.untagged_responses.get("FETCH", [])
            found += replies.read_fetches(replies.split_replies(received))
            if isinstance(failure, ConnectionLost):  # That is Dovecot's answer to a damaged file.
                self._reconnect(failure)
        wanted = set(uids)
        return [one for one in found if one.content is not None and one.uid in wanted], error

    def _reconnect(self, error: ConnectionLost) -> None:
        """If the server is away, or has asked for a pause, that is no fault of any one spot."""
        if error.retry_after:
            raise error
        self.close()
        opened, self._opened = self._opened, None
        self._client = sign_in(self._account)
        if opened:
            name, before, writable = opened
            if self._open(name, writable).uidvalidity != before.uidvalidity:
                raise error

    # Commands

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


def _narrowed(failed: list[int]) -> list[list[int]]:
    """What to ask for next. The first is the likeliest to be at fault, and the last is newest."""
    middle, half = failed[1:-1], (len(failed) - 1) // 2
    return [some for some in (failed[:1], failed[1:][-1:], middle[half:], middle[:half]) if some]
