"""The owner's mail client. Folders are written with `/`, whatever the server calls them."""

from datetime import UTC, datetime, timedelta
from email import message_from_bytes
from functools import cache
from typing import NamedTuple

from imapclient import ANSWERED, DELETED, FLAGGED, RECENT, SEEN, IMAPClient

from mailsorter.demo.samples import Samples
from mailsorter.demo.servers import send_at_once

DRAG_STYLES = ("move", "copy-delete", "copy-flag", "append-delete", "delete-append")


class Stored(NamedTuple):
    """All that must survive a move."""

    content: bytes
    flags: frozenset
    date: datetime


class Place(NamedTuple):
    folder: str
    uid: int
    stored: Stored


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


def header(message, name):
    return message_from_bytes(message)[name]


@cache
def _history(good, spam):
    """Made once, since it takes longer than most tests do."""
    samples = Samples(seed=2)
    return samples.good(good), samples.spam(spam)


class Owner:
    """A message is named by the bytes that were sent, which the server only adds headers to."""

    def __init__(self, server, user=None):
        self.server = server
        self.user = user or server.add_user()
        self.samples = Samples(seed=1, to=self.user.address)
        self.connect()

    def connect(self):
        """Also the way back in after the server has restarted."""
        self.imap = IMAPClient(self.server.host, self.server.port, ssl=False, timeout=60)
        self.imap.normalise_times = False
        send_at_once(self.imap.socket())
        if self.user.password.isascii():
            self.imap.login(self.user.login, self.user.password)
        else:
            self.imap.plain_login(self.user.login, self.user.password)
        self._separator = self.imap.list_folders()[0][1].decode()
        has_namespace = self.imap.has_capability("NAMESPACE")
        self._prefix = self.imap.namespace().personal[0][0] if has_namespace else ""

    def close(self):
        self.imap.shutdown()

    # Mail arriving

    def deliver(self, *messages):
        self.server.deliver(self.user, *messages)

    def receive(self, kind, **details):
        """Make up a message, deliver it and return it."""
        self.deliver(message := self.samples.make(kind, **details))
        return message

    def put(self, folder, *messages, flags=(SEEN,), date=None):
        """Mail that is already there: read and ten days old, unless told otherwise."""
        self.create(folder)
        date = date or ago(days=10)
        if len(messages) > 1 and self.imap.has_capability("MULTIAPPEND"):
            batch = [{"msg": message, "flags": flags, "date": date} for message in messages]
            self.imap.multiappend(self._name(folder), batch)
        else:
            for message in messages:
                self.imap.append(self._name(folder), message, flags, date)

    def file_on_arrival(self, folder, message):
        """As the provider's filter or a server-side rule does: it never reaches the inbox."""
        self.put(folder, message, flags=(), date=ago(seconds=0))

    def put_history(self, good=42, spam=30, *, kept="INBOX", junk="Junk"):
        """Enough for a first run to start sorting."""
        address = self.user.address.encode()
        for folder, mail in zip((kept, junk), _history(good, spam), strict=True):
            self.put(folder, *(message.replace(b"pat@example.org", address) for message in mail))

    # What people do with mail

    def drag(self, message, to, style=None, between=lambda: None, source=None):
        """`between` is called half-way through a drag of two steps. `source` picks a copy."""
        self.create(to)
        source, target = self._find(message, source), self._name(to)
        content, flags, date = source.stored

        def move():
            self._select(source.folder).move([source.uid], target)

        def copy():
            self._select(source.folder).copy([source.uid], target)

        def append():
            self.imap.append(target, content, list(flags), date)

        def delete():
            self._expunge(source)

        def flag():
            self._select(source.folder).add_flags([source.uid], [DELETED])

        steps = {step.__name__: step for step in (move, copy, append, delete, flag)}
        usual = "move" if self.imap.has_capability("MOVE") else "copy-delete"
        first, _, second = (style or usual).partition("-")
        steps[first]()
        if second:
            between()
            steps[second]()

    def copy(self, message, to):
        self.create(to)
        source = self._find(message)
        self._select(source.folder).copy([source.uid], self._name(to))

    def read(self, message):
        self.add_flag(message, SEEN)

    def flag(self, message):
        self.add_flag(message, FLAGGED)

    def answer(self, message):
        self.add_flag(message, SEEN, ANSWERED)
        citation = {"In-Reply-To": header(message, "Message-ID")}
        return self.write_to(header(message, "From"), headers=citation)

    def write_to(self, address, headers=None, folder="Sent"):
        fields = {"To": address, **(headers or {})}
        message = self.samples.make("personal", sender=self.user.address, headers=fields)
        self.put(folder, message, date=ago(seconds=0))
        return message

    def add_flag(self, message, *flags):
        place = self._find(message)
        self._select(place.folder).add_flags([place.uid], flags)

    def remove_flag(self, message, flag):
        place = self._find(message)
        self._select(place.folder).remove_flags([place.uid], [flag])

    def delete(self, message):
        """For good. Most clients drag to Trash instead."""
        self._expunge(self._find(message))

    # What people do with folders

    def create(self, *folders):
        for folder in set(folders) - set(self.folders()):
            self.imap.create_folder(self._name(folder))

    def rename(self, folder, to):
        self._select("INBOX").rename_folder(self._name(folder), self._name(to))

    def remove(self, folder):
        self._select("INBOX").delete_folder(self._name(folder))

    def recreate(self, folder):
        """The same mail under a new UIDVALIDITY, as after a restore from a backup."""
        mail = [place.stored for place in self._places(folder)]
        self.remove(folder)
        self.create(folder)
        self._restore(folder, mail)

    def renumber(self, folder):
        """A new UIDVALIDITY and new UIDs, as after a migration. Only on Dovecot, but INBOX too."""
        mail = [place.stored for place in self._places(folder)]
        self.close()
        self.server.lose_folder(self.user, folder)
        self.connect()
        self._restore(folder, mail)

    def _restore(self, folder, mail):
        for content, flags, date in reversed(mail):
            self.put(folder, content, flags=list(flags), date=date)

    # Looking, which changes nothing

    def folders(self):
        return sorted(
            name.removeprefix(self._prefix).replace(self._separator, "/")
            for marks, _, name in self.imap.list_folders()
            if not {b"\\noselect", b"\\nonexistent"} & {mark.lower() for mark in marks}
        )

    def subscribed(self, folder):
        return self._name(folder) in [name for _, _, name in self.imap.list_sub_folders()]

    def where(self, message):
        """Its folder, or None. Copies show as "INBOX + Junk". Those flagged Deleted do not."""
        return " + ".join(place.folder for place in self._copies(message)) or None

    def stored(self, message):
        return self._find(message).stored

    def snapshot(self):
        """Each folder that holds mail, with the bytes, flags and date of every message."""
        mail = {name: [place.stored for place in self._places(name)] for name in self.folders()}
        return {folder: messages for folder, messages in mail.items() if messages}

    def _find(self, message, folder=None):
        copies = self._copies(message, folder)
        assert copies, f"{header(message, 'Subject')!r} is in no folder"
        return copies[0]

    def _copies(self, message, only=None):
        return [
            place
            for folder in ([only] if only else self.folders())
            for place in self._places(folder, len(message))
            if place.stored.content.endswith(message) and DELETED not in place.stored.flags
        ]

    def _places(self, folder, size=None):
        imap = self._select(folder, readonly=True)
        # Parsing replies is slow, so let the server pass over mail of quite another size.
        uids = imap.search(["LARGER", size - 1, "SMALLER", size + 300] if size else "ALL")
        replies = imap.fetch(uids, ["BODY.PEEK[]", "FLAGS", "INTERNALDATE"])
        return [
            Place(folder, uid, Stored(content, flags, reply[b"INTERNALDATE"]))
            for uid, reply in sorted(replies.items())
            if (content := reply.get(b"BODY[]"))  # The daemon may have just moved it.
            for flags in [frozenset(reply[b"FLAGS"]) - {RECENT}]
        ]

    def _expunge(self, place):
        imap = self._select(place.folder)
        imap.add_flags([place.uid], [DELETED])
        imap.expunge([place.uid])

    def _select(self, folder, readonly=False):
        self.imap.select_folder(self._name(folder), readonly)
        return self.imap

    def _name(self, folder):
        return folder if folder == "INBOX" else self._prefix + folder.replace("/", self._separator)
