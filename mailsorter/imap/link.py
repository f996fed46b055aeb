"""A signed-in connection and its open folder. It logs in again to get past a spot that fails."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from mailsorter.config import Account
from mailsorter.errors import ConnectionLost, FolderError, LoginRefused
from mailsorter.imap import replies
from mailsorter.imap.client import Client
from mailsorter.imap.connection import NoMailbox, classified, essential, sign_in
from mailsorter.imap.replies import Fetched, Reply
from mailsorter.mail.folders import Status

# The pause in seconds after each failure in a row. A refusal is cheap and often soon over, so it
# starts at the first. A hang-up costs a login, so it starts at `AFTER_HANG_UP`.
PAUSES = (0, 0, 60, 240, 900, 3600, 6 * 3600)
AFTER_HANG_UP = 2
OUTAGE = 3600
FORGOTTEN_AFTER = 2 * 86400  # A spot that has not been tried for this long has gone.

PAGE = 5000  # messages in one command, unless the server allows fewer
NO_MAILBOX_PAUSES = (1, 2)  # seconds between logins that give no mailbox, before that is final
HANGS_UP = "the server hangs up at it, so it is tried only now and then"


class Spot(NamedTuple):
    """One thing to ask of a server, about a folder or about one message in it."""

    request: str
    folder: str = ""
    uidvalidity: int = 0
    uid: int = 0


class Fault(NamedTuple):
    time: float
    level: int  # an index into PAUSES


class Faults:
    """As they stand at the time `now`. `saved` is what `to_save` gave earlier."""

    def __init__(self, now: float, saved: Iterable[Any] = ()) -> None:
        self._now = now
        self.known = {Spot(*spot): Fault(*fault) for spot, fault in saved}

    def is_paused(self, spot: Spot) -> bool:
        fault = self.known.get(spot)
        # One from the future pauses nothing, since the clock may have been put back by a year.
        return fault is not None and 0 <= self._now - fault.time <= PAUSES[fault.level]

    def note(self, spot: Spot, *, hung_up: bool) -> None:
        level = self.known[spot].level + 1 if spot in self.known else 0
        level = min(max(level, AFTER_HANG_UP if hung_up else 0), len(PAUSES) - 1)
        self.known[spot] = Fault(self._now, level)

    def suspect(self, spots: Iterable[Spot]) -> None:
        """Note a hang-up that may have been chance, and so brings no pause."""
        for spot in spots:
            self.known.setdefault(spot, Fault(self._now - 1, 0))

    def newly_due(self) -> list[Spot]:
        """Those to be tried again whose trouble is young enough to have been an outage."""
        young = (spot for spot, fault in self.known.items() if PAUSES[fault.level] < OUTAGE)
        return [spot for spot in young if not self.is_paused(spot)]

    def clear(self, spot: Spot) -> None:
        self.known.pop(spot, None)

    def to_save(self) -> list[Any]:
        return [
            [list(spot), list(fault)]
            for spot, fault in self.known.items()
            if abs(self._now - fault.time) < FORGOTTEN_AFTER
        ]


class Opened(NamedTuple):
    name: str
    status: Status
    writable: bool


class Link:
    def __init__(self, account: Account) -> None:
        self.account = account
        self.opened: Opened | None = None
        self.faults = Faults(time.time())
        self._connect()

    def close(self) -> None:
        self.client.hang_up()

    # Commands

    def call[Answer](self, ask: Callable[[Client], Answer]) -> Answer:
        self.client.take_untagged()
        with classified(self.account.host, "talk to"):
            return ask(self.client)

    def replies(self, kind: str, command: str, *arguments: str) -> list[Reply]:
        untagged = self.call(lambda client: client.unparsed(command, *arguments))
        return list(replies.split_replies(untagged.get(kind, [])))

    def search(self, criteria: str) -> list[int]:
        lines = self.replies("SEARCH", "UID SEARCH", criteria)
        return sorted(int(word) for line in lines for word in line[-1].split() if word.isdigit())

    def fetch(self, uid_set: str, items: str, *modifiers: str) -> list[Fetched]:
        found = self.replies("FETCH", "UID FETCH", uid_set, f"(UID FLAGS{items})", *modifiers)
        return replies.read_fetches(found)

    def open(self, name: str, writable: bool) -> Status:
        self.opened = None
        answer = self.call(lambda client: client.select_folder(name, readonly=not writable))
        keys = (b"UIDVALIDITY", b"UIDNEXT", b"EXISTS", b"HIGHESTMODSEQ")
        status = Status(*(answer.get(key, 0) for key in keys))
        if "CONDSTORE" not in self.capabilities:
            status = status._replace(modseq=0)
        if not status.uidnext:
            last = self.search(str(status.messages)) if status.messages else []
            status = status._replace(uidnext=max(last, default=0) + 1)
        self.opened = Opened(name, status, writable)
        return status

    # Getting past faults

    def spot(self, request: str, uid: int = 0) -> Spot:
        """In the open folder."""
        assert self.opened
        return Spot(request, self.opened.name, self.opened.status.uidvalidity, uid)

    def refuse_if_paused(self, *spots: Spot) -> None:
        if any(map(self.faults.is_paused, spots)):
            raise FolderError(HANGS_UP)

    def guarded[Answer](self, spot: Spot, ask: Callable[[], Answer]) -> Answer:
        """Run a request that is safe to repeat. After a second hang-up, its spot is a fault."""
        self.refuse_if_paused(spot)
        for _ in range(1 if spot in self.faults.known else 2):
            try:
                answer = ask()
            except ConnectionLost as error:
                self.reconnect(error)
            else:
                self.faults.clear(spot)
                return answer
        self.faults.note(spot, hung_up=True)
        raise FolderError(HANGS_UP)

    def blame(self, spots: Sequence[Spot], error: ConnectionLost) -> None:
        """A first hang-up in a move ends the pass like any other. After a second, it goes on."""
        if error.retry_after or not all(spot in self.faults.known for spot in spots):
            self.faults.suspect(spots)
            raise error
        self.reconnect(error)
        for spot in spots:
            self.faults.note(spot, hung_up=True)

    def reconnect(self, error: ConnectionLost) -> None:
        """If the server is away, or has asked for a pause, that is no fault of any one spot."""
        if error.retry_after or isinstance(error, NoMailbox):
            raise error
        self.close()
        opened, self.opened = self.opened, None
        self._connect()
        if opened:
            try:
                status = self.open(opened.name, opened.writable)
            except FolderError:
                raise error from None
            if status.uidvalidity != opened.status.uidvalidity:
                raise error

    # Starting

    def _connect(self) -> None:
        for pause in (0, *NO_MAILBOX_PAUSES):
            time.sleep(pause)
            with suppress(NoMailbox), ExitStack() as on_error, essential(self.account.host):
                self.client = sign_in(self.account)
                on_error.callback(self.close)
                self._greet()
                on_error.pop_all()
                return
        raise LoginRefused(
            f"{self.account.host} takes the login, but gives no mailbox (authenticated but not "
            f"connected). Check that you signed in as {self.account.username}, or as someone with "
            "rights to that mailbox, and that IMAP is turned on for it."
        )

    def _greet(self) -> None:
        # They are asked for again, since Microsoft shows some only after the login.
        line = b" ".join(self.call(Client.capabilities)).decode("latin-1")
        self.capabilities = set(line.split())
        self.page = min([PAGE, *map(int, re.findall(r"MESSAGELIMIT=(\d+)", line))])
        if "ID" in self.capabilities:  # NetEase opens no folder for a client without a name.
            with suppress(FolderError):
                self.call(lambda client: client.id_({"name": "mailsorter"}))
        if {"ENABLE", "CONDSTORE"} <= self.capabilities:  # iCloud tells no modseq until then.
            with suppress(FolderError):
                self.call(lambda client: client.enable("CONDSTORE"))
        answers = self.replies("NAMESPACE", "NAMESPACE") if "NAMESPACE" in self.capabilities else []
        self.prefix, self.shared = next(map(replies.read_namespaces, answers), ("", ()))
