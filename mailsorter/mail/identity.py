"""Which message this is, whatever folder it is in. Stores hold these fingerprints."""

from collections.abc import Callable
from hashlib import blake2b

# The topmost Received is written by the owner's own server, once for each delivery. So a forger
# who copies all the other headers still makes a different message.
IDENTITY = ("received", "delivered-to", "message-id", "from", "to", "cc", "date", "subject")
FIELD_LIMIT = 4096
LINES_COUNTED_IN = 32 * 1024


def fingerprint(field: Callable[[str], bytes], raw: bytes, size: int) -> bytes:
    """The same for every copy of one delivery. `field` gives the topmost header of a name."""
    parts = [field(name)[:FIELD_LIMIT] for name in IDENTITY]
    if not field("received"):  # Only then, because Microsoft only estimates sizes.
        if size:  # A server counts each line end as two bytes.
            size += raw.count(b"\n", 0, LINES_COUNTED_IN) - raw.count(b"\r\n", 0, LINES_COUNTED_IN)
        parts.append(b"%d" % size)
    return blake2b(b"\n".join(parts), digest_size=16).digest()
