"""What a message's headers say about it: which message it is, who sent it and what it answers."""

import re
from hashlib import blake2b

from fast_mail_parser import ParseError, parse_email

HEADER_LIMIT = 32 * 1024
FIELD_LIMIT = 4096
SUBJECT_LIMIT = 200
CITATION_LIMIT = 20

# The topmost Received is written by the owner's own server, once for each delivery. So a forger
# who copies all the other headers still makes a different message. Stores depend on this list.
IDENTITY = ("received", "delivered-to", "message-id", "from", "to", "cc", "date", "subject")
AUTOMATIC = ("auto-submitted", "precedence", "x-autoreply", "x-autorespond")
SUMMARY_FIELDS = (*IDENTITY, *AUTOMATIC, "bcc")  # enough to identify mail, and to read Sent

# Raw values, because a decoded display name could pass itself off as an address.
_FIELD = re.compile(rb"^([\w-]+)[ \t]*:(.*(?:\n[ \t].*)*)", re.MULTILINE)
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_ASIDE = re.compile(r'"(?:[^"\\]|\\.)*"|\([^()]*\)')
_ADDRESS = r"[^\s<>,;:@]{1,64}@[^\s<>,;:@]+"
_ANY_ADDRESS = re.compile(rf"(?<![^,])[^,<]*<\s*({_ADDRESS})\s*>|(?<![^\s,;:])({_ADDRESS})")
_ID = re.compile(r"<[^<>\s]+>")
_QUOTED_ID = re.compile(rb"^[> \t]*(?:original-)?message-id:\s{0,9}(<[^<>\s]+>)", re.I | re.M)
_REPORT = ("content-type", "from", "return-path")  # the headers that show a bounce
_BOUNCE = re.compile(r"multipart/report|mailer-daemon|postmaster|^<>$", re.IGNORECASE)
_DMARC_FAILED = re.compile(r"(?:^|;)\s*dmarc\s*=\s*fail\b", re.IGNORECASE)


class Headers:
    """Reads the start of a message, or only its headers. `size` is that of the whole."""

    def __init__(self, raw: bytes, size: int = 0) -> None:
        end = _END_OF_HEADERS.search(raw, 0, HEADER_LIMIT)
        body_start = end.end() if end else HEADER_LIMIT
        fields = _FIELD.findall(raw, 0, body_start)
        self._topmost = {name.lower(): value for name, value in reversed(fields)}
        self._size = size
        if size and not self._bytes("received"):  # A server counts each line end as two bytes.
            self._size += raw.count(b"\n", 0, HEADER_LIMIT) - raw.count(b"\r\n", 0, HEADER_LIMIT)
        is_bounce = len(raw) > body_start and any(_BOUNCE.search(self._text(n)) for n in _REPORT)
        self._bounced = _QUOTED_ID.findall(raw, body_start) if is_bounce else []

    @property
    def fingerprint(self) -> bytes:
        """The same for every copy of one delivery, in whatever folder."""
        parts = [self._bytes(name) for name in IDENTITY]
        if not self._bytes("received"):  # Only then, because Microsoft only estimates sizes.
            parts.append(b"%d" % self._size)
        return blake2b(b"\n".join(parts), digest_size=16).digest()

    @property
    def sender(self) -> str:
        return next(iter(self._addresses("from")), "")

    @property
    def recipients(self) -> list[str]:
        return self._addresses("to") + self._addresses("cc") + self._addresses("bcc")

    @property
    def subject(self) -> str:
        try:
            mail = parse_email(b"Subject: %s\n\n" % self._bytes("subject"), mode="metadata")
        except ParseError:
            return ""
        return mail.subject[:SUBJECT_LIMIT]

    @property
    def message_id(self) -> str:
        text = self._text("message-id")
        return next(iter(_ID.findall(text)), text)

    @property
    def cites(self) -> list[str]:
        """The ids of the messages that this one answers or bounces, nearest first."""
        ids = _ID.findall(self._text("in-reply-to")) + _ID.findall(self._text("references"))[::-1]
        ids += [found.decode(errors="replace") for found in self._bounced]
        return list(dict.fromkeys(ids))[:CITATION_LIMIT]

    @property
    def was_delivered(self) -> bool:
        """Whether it was sent to the owner. Sent mail can have a Received header too."""
        return bool(self._bytes("delivered-to"))

    @property
    def is_automatic(self) -> bool:
        return any(
            self._text(name).lower() not in ("", "no", "normal", "first-class")
            for name in AUTOMATIC
        )

    @property
    def may_be_forged(self) -> bool:
        """Whether there is a reason to doubt that `sender` wrote it."""
        return (
            bool(_DMARC_FAILED.search(_ASIDE.sub("", self._text("authentication-results"))))
            or len(set(self._addresses("from"))) != 1
            or self.sender in self._addresses("delivered-to")
        )

    def _addresses(self, name: str) -> list[str]:
        found = _ANY_ADDRESS.findall(_ASIDE.sub(" ", self._text(name).lower()))
        return [bracketed or bare for bracketed, bare in found]

    def _text(self, name: str) -> str:
        return self._bytes(name).decode(errors="replace")

    def _bytes(self, name: str) -> bytes:
        # Servers and clients fold long lines each in their own way.
        return b" ".join(self._topmost.get(name.encode(), b"").split())[:FIELD_LIMIT]
