"""Providers, imitated by a Dovecot with their capabilities and folders, behind a proxy.

The quirks come from other mail clients' sources and bug reports, not from the live services.
"""

import re
from typing import ClassVar

import pytest

from tests.owner import Owner
from tests.servers import Proxy

# Dovecot obeys an extension that it does not advertise, and the providers would not.
_NEEDS = {
    "MOVE": rb"^\S+ UID MOVE",
    "IDLE": rb"^\S+ IDLE",
    "NAMESPACE": rb"^\S+ NAMESPACE",
    "UNSELECT": rb"^\S+ UNSELECT",
    "CONDSTORE": rb"MODSEQ|CHANGEDSINCE",
    "LIST-STATUS": rb"RETURN \(.*STATUS",
    "SPECIAL-USE": rb"SPECIAL-USE",
}


class Provider(Proxy):
    capabilities = ""
    folders: ClassVar = {}  # name -> special-use mark
    options: ClassVar = {}  # more of Dovecot's
    junk, trash, sent = "Junk", "Trash", "Sent"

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


class Gmail(Provider):
    """Folders are labels. All Mail holds whatever is not spam or trash, which have no labels."""

    capabilities = (
        "NAMESPACE UNSELECT MOVE UIDPLUS CONDSTORE IDLE SPECIAL-USE LIST-STATUS X-GM-EXT-1"
    )
    junk, trash, sent = "[Gmail]/Spamverdacht", "[Gmail]/Papierkorb", "[Gmail]/Gesendet"
    all_mail, starred = "[Gmail]/Alle Nachrichten", "[Gmail]/Markiert"
    folders: ClassVar = {
        junk: r"\Junk",
        trash: r"\Trash",
        sent: r"\Sent",
        all_mail: r"\All",
        starred: r"\Flagged",
        "[Gmail]/Wichtig": r"\Important",
    }

    def __init__(self, owner):
        super().__init__(owner)
        self._backstage = Owner(owner.server, owner.user)

    def on_command(self, command):
        if command.name == "LOGIN":
            self._apply_labels()
        return super().on_command(command)

    def on_reply(self, command, reply):
        if command and command.name == "UID MOVE" and reply.startswith(command.tag):
            self._apply_labels()
        return reply

    def where(self, message):
        """Its labels, or All Mail if it has none."""
        labels = [name for name in self.owner.where(message).split(" + ") if name != self.all_mail]
        return " + ".join(labels) or self.all_mail

    def close(self):
        super().close()
        self._backstage.close()

    def _apply_labels(self):
        imap = self._backstage.imap
        held = {folder: self._message_ids(folder) for folder in self._backstage.folders()}
        binned = held.pop(self.junk) | held.pop(self.trash)
        known = set(held[self.all_mail]) | set(binned)
        for folder, uids in held.items():
            imap.select_folder(folder)
            if new := [uids[name] for name in uids.keys() - known]:
                imap.copy(new, self.all_mail)
            known |= uids.keys()
            if unlabelled := [uids[name] for name in uids.keys() & binned]:
                imap.delete_messages(unlabelled)
                imap.expunge(unlabelled)

    def _message_ids(self, folder):
        imap, field = self._backstage.imap, b"[HEADER.FIELDS (MESSAGE-ID)]"
        imap.select_folder(folder)
        replies = imap.fetch(imap.search(), [b"BODY.PEEK" + field])
        return {reply[b"BODY" + field]: uid for uid, reply in replies.items()}


class Microsoft(Provider):
    """MOVE is shown only when asked for after the login, and sizes are estimates."""

    capabilities = "NAMESPACE MOVE UIDPLUS IDLE"
    junk, trash, sent = "Junk Email", "Deleted Items", "Sent Items"
    folders: ClassVar = dict.fromkeys([junk, trash, sent, "Calendar", "Contacts", "Outbox"])

    def on_reply(self, command, reply):
        if command is None or command.name == "LOGIN" or not self.count("LOGIN"):
            return reply.replace(b" MOVE", b"")
        estimate = b"RFC822.SIZE %d" % (5000 + len(self.commands))
        return re.sub(rb"RFC822\.SIZE \d+", estimate, reply, count=1)


class ICloud(Provider):
    capabilities = "NAMESPACE UNSELECT UIDPLUS CONDSTORE IDLE"
    trash, sent = "Deleted Messages", "Sent Messages"
    folders: ClassVar = dict.fromkeys(["Junk", trash, sent, "Notes"])

    def understands(self, command):
        return super().understands(command) and not re.search(rb"RFC822\b(?!\.)", command.line)


class Yahoo(Provider):
    """It takes short commands, cuts long answers without a word, and muddles COPYUID."""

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
    def _shift(pattern, text, by):
        return re.sub(pattern, lambda found: b"%s%d" % (found[1], int(found[2]) + by), text)


class Courier(Provider):
    capabilities = "NAMESPACE UIDPLUS IDLE"
    junk = "Spam"
    folders: ClassVar = dict.fromkeys([junk, "Trash", "Sent"])
    options: ClassVar = {"prefix": "INBOX.", "separator": "."}


class Proton(Provider):
    capabilities = "UNSELECT MOVE UIDPLUS IDLE"
    junk = "Spam"
    folders: ClassVar = {
        junk: r"\Junk",
        "Trash": r"\Trash",
        "Sent": r"\Sent",
        "All Mail": r"\All",
        "Starred": r"\Flagged",
        "Folders/Taxes": None,
        "Labels/Urgent": None,
    }


class Gmx(Provider):
    capabilities = "NAMESPACE MOVE UIDPLUS IDLE SPECIAL-USE"
    junk, trash, sent = "Spamverdacht", "Gelöscht", "Gesendet"
    folders: ClassVar = {junk: r"\Junk", trash: r"\Trash", sent: r"\Sent"}

    def understands(self, command):
        return super().understands(command) and not re.search(rb"SEARCH .*HEADER", command.line)


PROVIDERS = [Gmail, Microsoft, ICloud, Yahoo, Courier, Proton, Gmx]


def on(*providers):
    cases = [provider.case() for provider in providers]
    return pytest.mark.parametrize(("server", "provider"), cases, indirect=True)
