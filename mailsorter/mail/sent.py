"""What a message that the owner sent says about them."""

from typing import NamedTuple

from mailsorter.mail.addresses import canonical
from mailsorter.mail.headers import Headers


class Sent(NamedTuple):
    message_id: str
    sent_from: str  # the owner's address, canonical
    recipients: list[str]  # canonical; none for an automatic reply


def as_sent(headers: Headers) -> Sent:
    """A forwarded invitation or a redirected message still has its first author in From."""
    author = canonical(headers.sender)
    sent_from = next(map(canonical, headers.addresses("resent-from", "sender")), author)
    fields = ("resent-to",) if "resent-from" in headers else ("to", "cc", "bcc")
    return Sent(
        headers.message_id or headers.fingerprint.hex(),
        sent_from,
        [] if headers.is_automatic else list(map(canonical, headers.addresses(*fields))),
    )
