"""Which of a corpus's messages were read, as an mbox records it."""

from collections.abc import Sequence

from mailsorter.mail.headers import Headers

STRAY_SHARE = 0.02  # A corpus with no flags can still hold a few messages that came with one.


def has_read_flags(mail: Sequence[bytes]) -> bool:
    """If it has, a message with no `Status` header is new, and so unread."""
    return sum("status" in Headers(raw) for raw in mail) > STRAY_SHARE * len(mail)


def is_read(headers: Headers) -> bool:
    return "R" in headers.text("status")
