"""Everything that mailsorter ever asks of a server. No command here can mark mail as read."""

import socket
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import batched

from mailsorter.config import Account
from mailsorter.errors import ConnectionLost, FolderError, MailsorterError, Unanswered
from mailsorter.imap import replies
from mailsorter.imap.client import Client, Untagged
from mailsorter.imap.connection import essential
from mailsorter.imap.contents import Contents
from mailsorter.imap.link import HANGS_UP, Faults, Link, Spot
from mailsorter.imap.replies import Fetched, Listing, quoted, uid_sets
from mailsorter.mail.folders import INBOX, Flag, Status

IDLE_TIMEOUT = 15  # seconds. Ending IDLE is no work, so silence means that the link is dead.
PIPELINED = 100  # commands; so few fit in a socket's buffer, however slowly the server reads
LIST_ALL = ("LIST", '"" "*"')


@contextmanager
def connect(account: Account, *, read_only: bool = False) -> Iterator[Session]:
    with closing(Link(account)) as link:
        yield Session(link, read_only)
        with suppress(MailsorterError):  # Never CLOSE, which would expunge.
            link.call(Client.logout)


class Session:
    def __init__(self, link: Link, read_only: bool) -> None:
        self._link, self.read_only = link, read_only
        self._contents = Contents(link)
        self._separator = "/"
        self.mail_announced = False  # whether IDLE has told of mail since the folder was opened
        self.can_expunge_from: set[str] = set()  # the folders where that has been seen to work

    def has(self, capability: str) -> bool:
        return capability in self._link.capabilities

    @property
    def can_move(self) -> bool:
        return self.has("MOVE") or self.has("UIDPLUS")

    @property
    def page(self) -> int:
        """The most messages that one command may be about."""
        return self._link.page

    @property
    def faults(self) -> Faults:
        return self._link.faults

    def mind(self, faults: Faults) -> None:
        """From now on, pass over these spots while they are paused, and add new ones to them."""
        self._link.faults = faults

    # Folders

    def list_folders(self, expected: Sequence[str] = ()) -> tuple[list[Listing], dict[str, Status]]:
        """Every folder, and the status of as many as one round trip can bring.

        Without LIST-STATUS, those are the `expected` ones.
        """
        link = self._link
        if link.opened and link.opened.name != INBOX:
            self.open(INBOX)  # The status of an open folder may be stale.
        with essential(link.account.host):
            answer = self._list(expected)
        lines = replies.split_replies(answer.get("LIST", []))
        read = (replies.read_listing(line, link.prefix, link.shared) for line in lines)
        listings = [listing for listing in read if listing]
        self._separator = next((one.separator for one in listings if one.separator), "/")
        return listings, _statuses(answer)

    def statuses(self, names: Iterable[str]) -> dict[str, Status]:
        """As many as can be had at once. Ask for each of the others to hear what is wrong."""
        found: dict[str, Status] = {}
        with suppress(FolderError):
            for some in batched(names, PIPELINED):
                found |= _statuses(self._with_statuses(some)[1])
        return found

    def status(self, name: str) -> Status:
        ask = partial(self._link.replies, "STATUS", "STATUS", quoted(name), self._counters)
        for reply in self._link.guarded(Spot("STATUS", name), ask):
            return replies.read_status(reply)[1]
        raise FolderError("the server gave no status")

    def create(self, path: str) -> None:
        """Creates and subscribes: some clients show only subscribed folders."""
        name = replies.name_for_server(path, self._link.prefix, self._separator)
        create = partial(self._write, lambda client: client.create_folder(name))
        self._link.guarded(Spot("CREATE", name), create)
        with suppress(FolderError):
            self._write(lambda client: client.subscribe_folder(name))

    def open(self, name: str, *, writable: bool = False) -> Status:
        link = self._link
        link.opened, self.mail_announced = None, False
        # Nothing can be done without the inbox, so a fault there never pauses it.
        if name == INBOX:
            with essential(link.account.host):
                return link.open(name, writable)
        return link.guarded(Spot("SELECT", name), partial(link.open, name, writable))

    def use(self, name: str, uidvalidity: int, *, writable: bool = False) -> None:
        """Have the folder open, and be sure that remembered UIDs still mean the same there."""
        opened = self._link.opened
        if opened and opened.name == name and opened.writable >= writable:
            status = opened.status
        else:
            status = self.open(name, writable=writable)
        if status.uidvalidity != uidvalidity:
            raise FolderError("its messages have just been renumbered")

    # Reading the open folder

    def uids_between(self, low: int, high: int) -> list[int]:
        found = self._look("SEARCH UID", partial(self._link.search, f"UID {low}:{high}"))
        return [uid for uid in found if low <= uid <= high]

    def uids_at(self, positions: Sequence[int]) -> list[int]:
        return self._look("SEARCH", partial(self._link.search, ",".join(map(str, positions))))

    def uids_marked(self) -> list[int]:
        return self._look("SEARCH FLAGGED", partial(self._link.search, "OR DELETED FLAGGED"))

    def flags(self, uids: Iterable[int]) -> dict[int, Flag]:
        return {
            one.uid: one.flags
            for uid_set in uid_sets(uids, self.page)
            for one in self._look("FLAGS", partial(self._link.fetch, uid_set, ""))
        }

    def flags_changed(self, modseq: int, below: int) -> dict[int, Flag]:
        ask = partial(self._link.fetch, f"1:{below - 1}", "", f"(CHANGEDSINCE {modseq})")
        return {one.uid: one.flags for one in self._look("CHANGEDSINCE", ask)}

    def labels(self, uids: Iterable[int]) -> Iterator[tuple[int, set[str]]]:
        """Gmail's for each UID, spelt as their folders' names are."""
        fetch = partial(self._link.replies, "FETCH", "UID FETCH")
        for uid_set in uid_sets(uids, self.page):
            answer = self._look("LABELS", partial(fetch, uid_set, "(UID X-GM-LABELS)"))
            yield from replies.read_labels(answer).items()

    def headers(
        self, uids: Collection[int], fields: Sequence[str], limit: int
    ) -> Iterator[Fetched]:
        """At least these fields, or else all, of each message that is there and can be read."""
        return self._contents.headers(uids, fields, limit)

    def bodies(self, uids: Collection[int], limit: int) -> Iterator[Fetched]:
        """The first `limit` bytes of each message that is there and can be read."""
        return self._contents.bodies(uids, limit)

    def idle(self, interrupt: socket.socket, seconds: float) -> bool:
        """Wait for news of the open folder, and return whether there was any."""
        with essential(self._link.account.host):
            news = self._link.call(lambda c: c.wait_for_news(interrupt, seconds, IDLE_TIMEOUT))
        self.mail_announced = b"EXISTS" in news
        return bool(news)

    # Writing

    def send_to(self, uids: Sequence[int], target: str) -> set[int]:
        """Move from the open folder. Without MOVE it copies, and `expunge` must finish the job.

        Returns the UIDs that the server names as taken. It is a hint: only looking is proof.
        """
        link, send = self._link, Client.move if self.has("MOVE") else Client.copy
        spots = {uid: link.spot(f"MOVE {target}", uid) for uid in uids}
        link.refuse_if_paused(*spots.values())
        suspects = {uid for uid, spot in spots.items() if spot in link.faults.known}
        taken = set() if self.has("UIDPLUS") else set(uids)
        # Only a message that is sent by itself can be blamed for a hang-up.
        others = uid_sets(spots.keys() - suspects, min(self.page, 500))
        for uid_set in [*others, *map(str, suspects)]:
            try:
                answer = self._write(partial(send, messages=uid_set, folder=target))
            except ConnectionLost as error:
                link.blame([spots[uid] for uid in replies.among(uids, uid_set.encode())], error)
                raise Unanswered(str(error)) from None
            for code in answer.get("COPYUID", []):
                taken |= replies.read_copyuid(code, uids)
        return taken

    def may_expunge(self, name: str) -> bool:
        """False if the server says that it is forbidden (RFC 4314). Not every server tells."""
        if self.has("ACL"):
            with suppress(FolderError):
                for reply in self._link.replies("MYRIGHTS", "MYRIGHTS", quoted(name)):
                    rights = set(reply[-1].rpartition(b" ")[2].decode("latin-1"))
                    # A server that has the rights t and e announces them. An older one has d.
                    split = any(one.startswith("RIGHTS=") for one in self._link.capabilities)
                    return rights >= ({"t", "e"} if split else {"d"})
        return True

    def expunge(self, uids: Collection[int]) -> None:
        """Only these. A bare EXPUNGE would also destroy what other clients have flagged."""
        if not self.has("UIDPLUS"):
            raise FolderError("the server cannot remove one message alone")
        self._link.refuse_if_paused(spot := self._link.spot("EXPUNGE"))
        self.can_expunge_from.discard(spot.folder)
        try:
            for uid_set in uid_sets(uids, self.page):
                self._store(uid_set, Flag.DELETED)
                self._write(partial(Client.uid_expunge, messages=uid_set))
        except ConnectionLost as error:
            self._link.blame([spot], error)
            raise FolderError(HANGS_UP) from None
        self.faults.clear(spot)
        if self.flags(uids):  # Without the right to expunge, Dovecot says OK and does nothing.
            raise FolderError("the server leaves it there")
        self.can_expunge_from.add(spot.folder)

    def add_flags(self, uid: int, flags: Flag) -> None:
        self._store(str(uid), flags)

    def append_to_inbox(self, message: bytes) -> None:
        self._write(lambda client: client.append(INBOX, message))

    def _store(self, uid_set: str, flags: Flag) -> None:
        names = [f"\\{str(flag.name).title()}" for flag in flags]
        self._write(lambda client: client.add_flags(uid_set, names, silent=True))

    def _write(self, change: Callable[[Client], object]) -> Untagged:
        # Opening a folder read-only is no guard: Dovecot carries out MOVE all the same.
        if self.read_only:
            raise RuntimeError("a write in a read-only session")
        self._link.call(change)
        return self._link.client.take_untagged()

    def _list(self, expected: Sequence[str]) -> Untagged:
        def ask(*options: str) -> Untagged:
            return self._link.call(lambda client: client.unparsed(*LIST_ALL, *options))

        with suppress(FolderError):  # One damaged folder can make all of it fail.
            if self.has("LIST-STATUS"):
                marks = "SPECIAL-USE " if self.has("SPECIAL-USE") else ""
                in_full = partial(ask, f"RETURN ({marks}STATUS {self._counters})")
                return self._link.guarded(Spot("LIST-STATUS"), in_full)
            (is_listed, *_), answer = self._with_statuses(expected[:PIPELINED], LIST_ALL)
            if is_listed:
                return answer
        return ask()

    def _with_statuses(
        self, names: Sequence[str], *first: Sequence[str]
    ) -> tuple[list[bool], Untagged]:
        link = self._link
        sound = (name for name in names if Spot("STATUS", name) not in link.faults.known)
        commands = [*first, *(("STATUS", quoted(name), self._counters) for name in sound)]
        return link.guarded(Spot("STATUS"), lambda: link.call(lambda c: c.pipelined(commands)))

    def _look[Answer](self, request: str, ask: Callable[[], Answer]) -> Answer:
        """Ask about the open folder."""
        spot = self._link.spot(request)
        return ask() if spot.folder == INBOX else self._link.guarded(spot, ask)

    @property
    def _counters(self) -> str:
        return f"(UIDVALIDITY UIDNEXT MESSAGES{' HIGHESTMODSEQ' * self.has('CONDSTORE')})"


def _statuses(answer: Untagged) -> dict[str, Status]:
    return dict(map(replies.read_status, replies.split_replies(answer.get("STATUS", []))))
