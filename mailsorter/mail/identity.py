"""Which message this is, whatever folder it is in. Stores hold these fingerprints."""

import re
from collections.abc import Callable
from hashlib import blake2b

from mailsorter.mail.decoding import decoded_header

# The topmost Received is written by the owner's own server, once for each delivery. So a forger
# who copies all the other headers still makes a different message.
IDENTITY = ("received", "delivered-to", "message-id", "from", "to", "cc", "date", "subject")
FIELD_LIMIT = 4096
LINES_COUNTED_IN = 32 * 1024

# What filters put before a subject, as in "[SPAM]", "***SPAM 7.1***", "{Spam?}" and "Spam:"
_TAGS = re.compile(r"\A(?:\s*(?:[\[{(][^\]})]{0,40}[\]})]|\*+[^*]{1,40}\*+|spam:)){1,5}", re.I)


def fingerprint(field: Callable[[str], bytes], raw: bytes, size: int) -> bytes:
    """The same for every copy of one delivery. `field` gives the topmost header of a name."""
    parts = [field(name)[:FIELD_LIMIT] for name in IDENTITY]
    if not field("received"):  # Only then, because Microsoft only estimates sizes.
        if size:  # A server counts each line end as two bytes.
            size += raw.count(b"\n", 0, LINES_COUNTED_IN) - raw.count(b"\r\n", 0, LINES_COUNTED_IN)
        parts.append(b"%d" % size)
    return blake2b(b"\n".join(parts), digest_size=16).digest()


def gist(field: Callable[[str], bytes]) -> int | None:
    """A looser fingerprint, which an added header or a stripped subject tag does not change.

    Two messages can share one, so it only finds a known message that has changed its folder.
    """
    if not (field("message-id") or field("date") or field("received")):
        return None
    subject = _TAGS.sub("", decoded_header(field("subject")[:FIELD_LIMIT])).strip()
    parts = [field(name)[:FIELD_LIMIT] for name in IDENTITY if name != "subject"]
    text = b"\n".join([*parts, subject.encode(errors="replace")])
    return int.from_bytes(blake2b(text, digest_size=8).digest(), signed=True)
