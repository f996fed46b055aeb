"""Providers, imitated by a Dovecot with their capabilities and folders, behind a proxy.

The quirks come from other mail clients' sources and bug reports, not from the live services.
"""

import re
from collections import defaultdict
from typing import ClassVar, NamedTuple

import pytest
from imapclient import ANSWERED, FLAGGED, SEEN

from mailsorter.imap.replies import among, quoted
from tests.owner import Owner
from tests.servers import Proxy

# Dovecot obeys an extension that it does not advertise, and the providers would not.
_NEEDS = {
    "MOVE": rb"^\S+ UID MOVE",
    "ID": rb"^\S+ ID ",
    "ENABLE": rb"^\S+ ENABLE",
    "IDLE": rb"^\S+ IDLE",
    "NAMESPACE": rb"^\S+ NAMESPACE",
    "UNSELECT": rb"^\S+ UNSELECT",
    "CONDSTORE": rb"MODSEQ|CHANGEDSINCE",
    "LIST-STATUS": rb"RETURN \(.*STATUS",
    "SPECIAL-USE": rb"SPECIAL-USE",
}


class _Copy(NamedTuple):
    uid: int
    flags: set


class Provider(Proxy):
    capabilities = ""
    folders: ClassVar = {}  # name -> special-use mark
    options: ClassVar = {}  # more of Dovecot's
    junk, trash, sent = "Junk", "Trash", "Sent"
    parent = ""  # of the folders that can be made

    def __init__(self, owner):
        super().__init__(owner.server)
        self.owner = owner
        self.refused = []

    @classmethod
    def case(cls):
        """For parametrizing the `server` and `provider` fixtures."""
        dovecot = {"capabilities": f"IMAP4rev1 {cls.capabilities}", "folders": cls.folders}
        return pytest.param(dovecot | cls.options, cls, id=cls.__name__)

    def on_command(self, command):
        if self.understands(command):
            return None
        self.refused.append(command.line)
        return b"BAD Command not understood"

    def understands(self, command):
        missing = _NEEDS.keys() - self.capabilities.split()
        return not any(re.search(_NEEDS[name], command.line) for name in missing)

    def where(self, message):
        return self.owner.where(message)

    def since_login(self, name):
        """Whether this command was sent after the last login."""
        told = [command.name for command in self.commands if command.name in (name, "LOGIN")]
        return told[-1:] == [name]


class Gmail(Provider):
    """Folders are labels. All Mail holds whatever is not spam or trash, which have no labels.

    A message has the same flags under every label, and one modseq serves the whole account.
    """

    capabilities = (
        "ID ENABLE NAMESPACE UNSELECT MOVE UIDPLUS CONDSTORE IDLE SPECIAL-USE LIST-STATUS"
        " X-GM-EXT-1"
    )
    junk, trash, sent = "[Gmail]/Spamverdacht", "[Gmail]/Papierkorb", "[Gmail]/Gesendet"
    all_mail, starred, drafts = "[Gmail]/Alle Nachrichten", "[Gmail]/Markiert", "[Gmail]/Vorlagen"
    folders: ClassVar = {
        junk: r"\Junk",
        trash: r"\Trash",
        sent: r"\Sent",
        all_mail: r"\All",
        starred: r"\Flagged",
        drafts: r"\Drafts",
        "[Gmail]/Wichtig": r"\Important",
    }

    def __init__(self, owner):
        super().__init__(owner)
        self._backstage = Owner(owner.server, owner.user)
        self._labels = {}  # by UID in All Mail
        self._modseqs = {}  # the account's modseq -> each folder's at that time
        self._modseq = 0

    def on_command(self, command):
        if command.name in ("LOGIN", "LIST"):
            self._apply_labels()
        if since := re.search(rb"CHANGEDSINCE (\d+)", command.arguments):
            own = self._modseqs[int(since[1])].get(command.folder, 1)
            command.arguments = command.arguments.replace(since[0], b"CHANGEDSINCE %d" % own)
        if b"X-GM-LABELS" in command.arguments:
            uids = sorted(among(self._labels, command.arguments.split()[0]))
            return b"".join(map(self._labels_reply, uids)) + b"OK Done"
        return super().on_command(command)

    def on_reply(self, command, reply):
        if command and command.name == "UID MOVE" and reply.startswith(command.tag):
            self._apply_labels()
        return re.sub(rb"HIGHESTMODSEQ \d+", b"HIGHESTMODSEQ %d" % self._modseq, reply)

    def where(self, message):
        """Its labels, or All Mail if it has none."""
        labels = [name for name in self.owner.where(message).split(" + ") if name != self.all_mail]
        return " + ".join(labels) or self.all_mail

    def drag_to_inbox(self, message):
        """In the web client it keeps the label that it is dragged from."""
        self.owner.copy(message, "INBOX")

    def close(self):
        super().close()
        self._backstage.close()

    def _labels_reply(self, uid):
        own_names = {"INBOX": r"\Inbox", self.drafts: r"\Draft", self.sent: r"\Sent"}
        labels = " ".join(quoted(own_names.get(name, name)) for name in self._labels[uid])
        return f"* 1 FETCH (X-GM-LABELS ({labels}) UID {uid})\r\n".encode()

    def _apply_labels(self):
        if self._read_modseqs() == self._modseqs.get(self._modseq):
            return
        held = {folder: self._contents(folder) for folder in self._backstage.folders()}
        binned = held.pop(self.junk) | held.pop(self.trash)
        known, imap = set(held[self.all_mail]) | set(binned), self._backstage.imap
        labels, flags = defaultdict(list), defaultdict(set)
        for folder, mail in held.items():
            imap.select_folder(folder)
            if new := [mail[name].uid for name in mail.keys() - known]:
                imap.copy(new, self.all_mail)
            known |= mail.keys()
            if unlabelled := [mail[name].uid for name in mail.keys() & binned]:
                imap.delete_messages(unlabelled)
                imap.expunge(unlabelled)
            for name, copy in mail.items():
                labels[name] += [folder] * (folder != self.all_mail)
                flags[name] |= copy.flags
        self._update_all_mail(labels, flags)
        modseqs = self._read_modseqs()
        self._modseq += 1
        self._modseqs[self._modseq] = modseqs

    def _update_all_mail(self, labels, flags):
        imap = self._backstage.imap
        for name, copy in self._contents(self.all_mail).items():
            imap.add_flags([copy.uid] if flags[name] - copy.flags else [], list(flags[name]))
            if self._labels.get(copy.uid, labels[name]) != labels[name]:  # That raises its modseq.
                imap.add_flags([copy.uid], [f"labelled{self._modseq}"])
            self._labels[copy.uid] = labels[name]

    def _read_modseqs(self):
        imap = self._backstage.imap
        imap.select_folder(self.starred)  # The status of an open folder may be stale.
        ask = "HIGHESTMODSEQ"
        return {
            one: imap.folder_status(one, ask)[ask.encode()] for one in self._backstage.folders()
        }

    def _contents(self, folder):
        """By Message-ID."""
        imap, field = self._backstage.imap, b"[HEADER.FIELDS (MESSAGE-ID)]"
        imap.select_folder(folder)
        replies = imap.fetch(imap.search(), [b"FLAGS", b"BODY.PEEK" + field])
        return {
            reply[b"BODY" + field]: _Copy(uid, {SEEN, ANSWERED, FLAGGED} & set(reply[b"FLAGS"]))
            for uid, reply in replies.items()
        }


class Microsoft(Provider):
    """MOVE is shown only when asked for after the login, and sizes are estimates."""

    capabilities = "ID NAMESPACE MOVE UIDPLUS IDLE"
    junk, trash, sent = "Junk Email", "Deleted Items", "Sent Items"
    folders: ClassVar = dict.fromkeys([junk, trash, sent, "Calendar", "Contacts", "Outbox"])

    def on_reply(self, command, reply):
        if command is None or command.name == "LOGIN" or not self.count("LOGIN"):
            return reply.replace(b" MOVE", b"")
        estimate = b"RFC822.SIZE %d" % (5000 + len(self.commands))
        return re.sub(rb"RFC822\.SIZE \d+", estimate, reply, count=1)

    def change(self, message):
        """A category or a reminder gives a message a new UID in the same folder."""
        self.owner.drag(message, self.where(message), "append-delete")


class ICloud(Provider):
    """An open folder has no modseq until ENABLE, to which it answers with an empty list."""

    capabilities = "ID ENABLE NAMESPACE UNSELECT UIDPLUS CONDSTORE IDLE"
    trash, sent = "Deleted Messages", "Sent Messages"
    folders: ClassVar = dict.fromkeys(["Junk", trash, sent, "Notes"])

    def understands(self, command):
        return super().understands(command) and not re.search(rb"RFC822\b(?!\.)", command.line)

    def on_reply(self, command, reply):
        if reply.startswith(b"* OK [HIGHESTMODSEQ") and not self.since_login("ENABLE"):
            return b""
        return b"* ENABLED\r\n" if reply.startswith(b"* ENABLED") else reply


class Yahoo(Provider):
    """It takes short commands, cuts long answers without a word, and muddles COPYUID.

    Asked for some header fields, it gives only those that it has indexed.
    """

    limit = 50  # Really 1,000.
    capabilities = f"NAMESPACE UNSELECT MOVE UIDPLUS IDLE MESSAGELIMIT={limit}"
    junk = "Bulk"
    folders: ClassVar = {junk: r"\Junk", "Trash": r"\Trash", "Sent": r"\Sent"}

    hidden = 0  # This many of the inbox's oldest messages are out of view.
    _fetched = 0

    def understands(self, command):
        return super().understands(command) and len(command.line) <= 1000

    def on_command(self, command):
        self._fetched = 0
        command.arguments = re.sub(rb"(?<=HEADER.FIELDS \()[^)]*", self._indexed, command.arguments)
        by_position = command.name == "UID SEARCH" and re.fullmatch(rb"[\d,:]+", command.arguments)
        if by_position and command.folder == "INBOX":
            command.arguments = self._shift(rb"()(\d+)", command.arguments, self.hidden)
        return super().on_command(command)

    def on_reply(self, command, reply):
        hidden = self.hidden if command and command.folder == "INBOX" else 0
        if reply.startswith(b"* SEARCH"):
            uids = [uid for uid in reply.split()[2:] if int(uid) > hidden]
            return b" ".join([b"* SEARCH", *uids[-self.limit :]]) + b"\r\n"
        if fetched := re.match(rb"\* \d+ FETCH \(.*?UID (\d+)", reply):
            self._fetched += 1
            return reply if self._fetched <= self.limit and int(fetched[1]) > hidden else b""
        reply = self._shift(rb"^(\* )(\d+)(?= EXISTS)", reply, -hidden)
        reply = self._shift(rb"^(\* STATUS INBOX .*MESSAGES )(\d+)", reply, -self.hidden)
        return re.sub(rb"(COPYUID \d+) (\S+) (\S+)\]", rb"\1 \3 \2]", reply)

    @staticmethod
    def _indexed(fields):
        indexed = b"DATE SUBJECT FROM SENDER REPLY-TO TO CC BCC MESSAGE-ID REFERENCES IN-REPLY-TO"
        return b" ".join(name for name in fields[0].split() if name in indexed.split())

    @staticmethod
    def _shift(pattern, text, by):
        return re.sub(pattern, lambda found: b"%s%d" % (found[1], int(found[2]) + by), text)


class Courier(Provider):
    capabilities = "NAMESPACE UIDPLUS IDLE"
    junk = "Spam"
    folders: ClassVar = dict.fromkeys([junk, "Trash", "Sent"])
    options: ClassVar = {"prefix": "INBOX.", "separator": "."}


class Proton(Provider):
    """It makes folders only under Folders/, and refuses to search an empty one by UID."""

    capabilities = "ID UNSELECT MOVE UIDPLUS IDLE"
    junk, parent = "Spam", "Folders/"
    folders: ClassVar = {
        junk: r"\Junk",
        "Trash": r"\Trash",
        "Sent": r"\Sent",
        "All Mail": r"\All",
        "Starred": r"\Flagged",
        "Folders/Taxes": None,
        "Labels/Urgent": None,
    }

    _is_empty = False  # the open folder

    def on_command(self, command):
        if command.name == "CREATE" and not re.match(rb'"?(Folders|Labels)/', command.arguments):
            return b"NO invalid mailbox name: operation not allowed"
        if command.name == "UID SEARCH" and b"UID" in command.arguments and self._is_empty:
            return b"NO no such message"
        return super().on_command(command)

    def on_reply(self, command, reply):
        if reply.endswith(b" EXISTS\r\n"):
            self._is_empty = reply.startswith(b"* 0 ")
        return reply


class NetEase(Provider):
    """It opens no folder for a client that has not said who it is."""

    capabilities = "ID UIDPLUS"
    junk, trash, sent = "垃圾邮件", "已删除", "已发送"
    folders: ClassVar = dict.fromkeys([junk, trash, sent])

    def on_command(self, command):
        if command.name in ("SELECT", "EXAMINE") and not self.since_login("ID"):
            return b"NO SELECT Unsafe Login. Please contact kefu@188.com for help"
        return super().on_command(command)


class Gmx(Provider):
    capabilities = "NAMESPACE MOVE UIDPLUS IDLE SPECIAL-USE"
    junk, trash, sent = "Spamverdacht", "Gelöscht", "Gesendet"
    folders: ClassVar = {junk: r"\Junk", trash: r"\Trash", sent: r"\Sent"}

    def understands(self, command):
        return super().understands(command) and not re.search(rb"SEARCH .*HEADER", command.line)


PROVIDERS = [Gmail, Microsoft, ICloud, Yahoo, Courier, Proton, NetEase, Gmx]


def on(*providers):
    cases = [provider.case() for provider in providers]
    return pytest.mark.parametrize(("server", "provider"), cases, indirect=True)
