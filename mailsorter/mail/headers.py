"""A message's headers: which message it is, whom it names and what it answers."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from mailsorter.mail import encoded_words, identity
from mailsorter.mail.addresses import Mailbox, mailboxes
from mailsorter.mail.header_block import FIELD_LIMIT, HeaderBlock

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
SUMMARY_FIELDS = tuple(dict.fromkeys(identity.IDENTITY + SENDER_FIELDS + _SENT_FIELDS))

_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_ID = re.compile(r"<[^<>\s]+>")
_QUOTED_ID = re.compile(rb"^[> \t]*+(?:original-)?message-id:\s{0,9}(<[^<>\s]++>)", re.I | re.M)
_BOUNCER = re.compile(rb"\bmailer-daemon\b|(?<![^\s<])postmaster@")
# Every bounce has one of these somewhere in its headers.
_BOUNCE_SIGNS = (
    b"multipart/report",
    b"x-failed-recipients",
    b"mailer-daemon",
    b"postmaster",
    b"<>",
)


class Headers:
    """Reads the start of a message, or only its headers. `size` is that of the whole.

    Nothing is parsed until it is asked for, and a message that has been read already can lend its
    `fields`. Where a header is repeated, the topmost counts.
    """

    def __init__(self, raw: bytes, size: int = 0, fields: HeaderBlock | None = None) -> None:
        end = _END_OF_HEADERS.search(raw, 0, HEADER_LIMIT)
        self._body_start, self._size = end.end() if end else HEADER_LIMIT, size
        head = raw[: self._body_start]
        if fields and fields.source == head:  # A broken or endless block is cut otherwise in MIME.
            self._fields = fields
        # A pass holds thousands of these, so the body is kept only where it may be needed.
        self._raw = raw if size or any(map(head.lower().__contains__, _BOUNCE_SIGNS)) else head

    def __contains__(self, name: str) -> bool:
        return name in self._fields.topmost

    def text(self, name: str, limit: int = FIELD_LIMIT) -> str:
        """A header on one line, with any encoded words left as they are. Empty if it is missing."""
        return self._bytes(name)[:limit].decode(errors="replace")

    def decoded(self, name: str) -> str:
        return encoded_words.decoded(self._bytes(name)[:FIELD_LIMIT])

    def every(self, name: str) -> list[str]:
        """Each header of this name, from the top down."""
        if name not in self:
            return []
        values = map(_respaced, self._fields.every_raw(name))
        return [value[:FIELD_LIMIT].decode(errors="replace") for value in values]

    def excerpt(self, names: Iterable[str], limit: int) -> bytes:
        """Those of the topmost headers, each cut to `limit` bytes, as a message of their own."""
        lines = (
            b"%s: %s" % (name.encode(), self._bytes(name)[:limit]) for name in names if name in self
        )
        return b"\n".join([*lines, b"", b""])

    def addresses(self, *names: str) -> list[str]:
        texts = (self.text(name, RECIPIENTS_LIMIT) for name in names if name in self)
        return [mailbox.address for text in texts for mailbox in mailboxes(text)]

    @property
    def fingerprint(self) -> bytes:
        return identity.fingerprint(self._bytes, self._raw, self._size)

    @property
    def gist(self) -> int | None:
        return identity.gist(self._bytes)

    @cached_property
    def from_mailboxes(self) -> tuple[Mailbox, ...]:
        """Honest mail has one. What a mail client would show comes first."""
        return _authors(self.text("from"))

    @property
    def sender(self) -> str:
        """The address in From, as it is shown to the owner."""
        return self.from_mailboxes[0].address if self.from_mailboxes else ""

    @property
    def subject(self) -> str:
        return self.decoded("subject")[:SUBJECT_LIMIT]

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
    def _fields(self) -> HeaderBlock:
        return HeaderBlock(self._raw[: self._body_start])

    def _bytes(self, name: str) -> bytes:
        return _respaced(self._fields.raw(name)) if name in self._fields.topmost else b""


@lru_cache(maxsize=1024)  # Most mail is from someone who has written before.
def _authors(text: str) -> tuple[Mailbox, ...]:
    return tuple(sorted(mailboxes(text), key=lambda one: f"<{one.address}" not in text.lower()))


def _respaced(value: bytes) -> bytes:
    """Servers and clients fold long lines each in their own way."""
    return b" ".join(value.split())
