"""A message's headers: their fields, which message it is, whom it names and what it answers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import blake2b

from mailsorter.mail.addresses import Mailbox, mailboxes
from mailsorter.mail.decoding import decoded_header

FIELD_LIMIT = 4096  # bytes
MOST_FIELDS = 50_000

_FIELD = re.compile(r"\n([\w-]++)[ \t]*+:(.*)", re.ASCII)
_FOLD = re.compile(r"\n[ \t]+")

# The topmost Received is written by the owner's own server, once for each delivery. So a forger
# who copies all the other headers still makes a different message.
IDENTITY = ("received", "delivered-to", "message-id", "from", "to", "cc", "date", "subject")
LINES_COUNTED_IN = 32 * 1024

# What filters put before a subject, as in "[SPAM]", "***SPAM 7.1***", "{Spam?}" and "Spam:"
_TAGS = re.compile(r"\A(?:\s*(?:[\[{(][^\]})]{0,40}[\]})]|\*+[^*]{1,40}\*+|spam:)){1,5}", re.I)

HEADER_LIMIT = 256 * 1024
RECIPIENTS_LIMIT = 64 * 1024  # This is room for a thousand or more in each of To, Cc and Bcc.
SUBJECT_LIMIT = 200
CITATION_LIMIT = 20

AUTOMATIC = ("auto-submitted", "precedence", "x-autoreply", "x-autorespond")
SENDER_FIELDS = (
    *("from", "reply-to", "x-original-from", "x-original-sender", "x-mailfrom"),
    *("resent-from", "to", "cc", "subject", "in-reply-to", "user-agent", "feedback-id"),
    *("list-id", "list-post", "list-unsubscribe", "x-beenthere", "mailing-list"),
    *("authentication-results", *AUTOMATIC),
)
_SENT_FIELDS = ("bcc", "sender", "resent-to")
# These are enough to identify a message, to know its sender, and to read sent mail.
SUMMARY_FIELDS = tuple(dict.fromkeys(IDENTITY + SENDER_FIELDS + _SENT_FIELDS))

_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_ID = re.compile(r"<[^<>\s]+>")
_QUOTED_ID = re.compile(rb"^[> \t]*+(?:original-)?message-id:\s{0,9}(<[^<>\s]++>)", re.I | re.M)
_BOUNCER = re.compile(rb"\bmailer-daemon\b|(?<![^\s<])postmaster@")


class HeaderBlock:
    """Names are in lower case. Where one is repeated, the topmost counts."""

    __slots__ = ("_names", "_values", "source", "topmost")

    def __init__(self, block: bytes) -> None:
        self.source = block
        lines = _FOLD.sub(" ", "\n" + block.decode("latin-1"))  # a character for each byte
        pieces = _FIELD.split(lines, MOST_FIELDS)
        self._names, self._values = list(map(str.lower, pieces[1::3])), pieces[2::3]
        self.topmost = dict(zip(self._names[::-1], self._values[::-1], strict=True))

    def __contains__(self, name: str) -> bool:
        return name in self.topmost

    def __iter__(self) -> Iterator[str]:
        """The names, from the top down. One that is repeated comes at its lowest place."""
        return reversed(self.topmost)

    def text(self, name: str) -> str:
        """As a reader sees it. Empty if it is missing."""
        return _text(self.topmost[name]) if name in self.topmost else ""

    def every_text(self, name: str) -> list[str]:
        return list(map(_text, self.every(name)))

    def every(self, name: str) -> list[str]:
        """Each on one line, and otherwise as it was written."""
        if name not in self.topmost:
            return []
        return [value for own, value in zip(self._names, self._values, strict=True) if own == name]


def _text(value: str) -> str:
    value = value.replace("\r", "").strip(" \t")[:FIELD_LIMIT]
    if "=?" in value or not value.isascii():
        return decoded_header(value.encode("latin-1"))
    return value


class Headers:
    """Reads the start of a message, or only its headers. `size` is that of the whole.

    A message that has been read already can lend its `fields`. Where a header is repeated, the
    topmost counts.
    """

    def __init__(self, raw: bytes, size: int = 0, fields: HeaderBlock | None = None) -> None:
        end = _END_OF_HEADERS.search(raw, 0, HEADER_LIMIT)
        self._body_start, self._size = end.end() if end else HEADER_LIMIT, size
        head = raw[: self._body_start]
        # A broken or endless block is cut otherwise in MIME.
        self._fields = fields if fields and fields.source == head else HeaderBlock(head)
        self._topmost = self._fields.topmost
        # A pass holds thousands of these, so the body is kept only where it may be needed.
        self._raw = raw if size or self.is_bounce else head

    def __contains__(self, name: str) -> bool:
        return name in self._topmost

    def text(self, name: str, limit: int = FIELD_LIMIT) -> str:
        """A header on one line, with any encoded words left as they are. Empty if it is missing."""
        if name not in self._topmost:
            return ""
        return _respaced(self._topmost[name])[:limit].decode(errors="replace")

    def decoded(self, name: str) -> str:
        return decoded_header(self._bytes(name)[:FIELD_LIMIT])

    def every(self, name: str) -> list[str]:
        """Each header of this name, from the top down."""
        values = map(_respaced, self._fields.every(name))
        return [value[:FIELD_LIMIT].decode(errors="replace") for value in values]

    def excerpt(self, names: Iterable[str], limit: int) -> bytes:
        """Those of the topmost headers, each cut to `limit` bytes, as a message of their own."""
        present = filter(self._topmost.__contains__, names)
        lines = [b"%s: %s" % (name.encode(), self._bytes(name)[:limit]) for name in present]
        return b"\n".join([*lines, b"", b""])

    def addresses(self, *names: str) -> list[str]:
        texts = [self.text(name, RECIPIENTS_LIMIT) for name in names if name in self._topmost]
        return [mailbox.address for text in texts for mailbox in mailboxes(text)]

    @property
    def fingerprint(self) -> bytes:
        """The same for every copy of one delivery."""
        parts, raw, size = list(self._identity.values()), self._raw, self._size
        if not self._identity["received"]:  # Only then, because Microsoft only estimates sizes.
            if size:  # A server counts each line end as two bytes.
                size += raw.count(b"\n", 0, LINES_COUNTED_IN)
                size -= raw.count(b"\r\n", 0, LINES_COUNTED_IN)
            parts.append(b"%d" % size)
        return blake2b(b"\n".join(parts), digest_size=16).digest()

    @property
    def gist(self) -> int | None:
        """A looser fingerprint, which an added header or a stripped subject tag does not change.

        Two messages can share one, so it only finds a known message that has changed its folder.
        """
        fields = self._identity
        if not (fields["message-id"] or fields["date"] or fields["received"]):
            return None
        subject = _TAGS.sub("", self._subject).strip().encode(errors="replace")
        text = b"\n".join((fields | {"subject": subject}).values())
        return int.from_bytes(blake2b(text, digest_size=8).digest(), signed=True)

    @cached_property
    def from_mailboxes(self) -> Sequence[Mailbox]:
        """Honest mail has one. What a mail client would show comes first."""
        if len(found := mailboxes(text := self.text("from"))) < 2:
            return found
        return sorted(found, key=lambda one: f"<{one.address}" not in text.lower())

    @property
    def sender(self) -> str:
        """The address in From, as it is shown to the owner."""
        return self.from_mailboxes[0].address if self.from_mailboxes else ""

    @property
    def subject(self) -> str:
        return self._subject[:SUBJECT_LIMIT]

    @property
    def message_id(self) -> str:
        text = self.text("message-id")
        return next(iter(_ID.findall(text)), text)

    @property
    def cites(self) -> list[str]:
        """The ids of the messages that this one answers or bounces, nearest first."""
        ids = _ID.findall(self.text("in-reply-to")) + _ID.findall(self.text("references"))[::-1]
        if len(self._raw) > self._body_start and self.is_bounce:
            quoted = _QUOTED_ID.findall(self._raw, self._body_start)
            ids += [found.decode(errors="replace") for found in quoted]
        return list(dict.fromkeys(ids))[:CITATION_LIMIT]

    @property
    def is_bounce(self) -> bool:
        return (
            b"multipart/report" in self._bytes("content-type").lower()
            or "x-failed-recipients" in self
            or self._bytes("return-path").lower() in (b"<>", b"<mailer-daemon>")
            or bool(_BOUNCER.search(self._bytes("from").lower()))
        )

    @property
    def was_delivered(self) -> bool:
        """Whether it was sent to the owner. Sent mail can have a Received header too."""
        return "delivered-to" in self

    @property
    def is_automatic(self) -> bool:
        by_hand = ("", "no", "normal", "first-class")
        return any(self.text(name).lower() not in by_hand for name in AUTOMATIC if name in self)

    @cached_property
    def _identity(self) -> dict[str, bytes]:
        return {name: self._bytes(name)[:FIELD_LIMIT] for name in IDENTITY}

    @cached_property
    def _subject(self) -> str:
        return self.decoded("subject")

    def _bytes(self, name: str) -> bytes:
        return _respaced(self._topmost[name]) if name in self._topmost else b""


def _respaced(value: str) -> bytes:
    """Servers and clients fold long lines each in their own way."""
    return b" ".join(value.encode("latin-1").split())
