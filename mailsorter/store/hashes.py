"""Message-IDs and senders' names are stored as 64-bit hashes."""

from hashlib import blake2b


def id_hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
