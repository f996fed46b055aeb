"""Message-IDs, senders' names and the words of notices are stored as hashes."""

import struct
from hashlib import blake2b

from mailsorter.mail.kinds import Form, Kind, Words

PackedForm = tuple[str | None, bool, bytes, bytes]


def id_hash(text: str) -> int:
    digest = blake2b(text.encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def packed_form(form: Form) -> PackedForm:
    return form.kind, form.unsubscribe, _packed(form.subject), _packed(form.opening)


def unpacked_form(kind: str | None, unsubscribe: bool, subject: bytes, opening: bytes) -> Form:
    return Form(Kind(kind) if kind else None, bool(unsubscribe), _words(subject), _words(opening))


def _packed(words: Words) -> bytes:
    return struct.pack(f"<{len(words)}I", *sorted(words))


def _words(packed: bytes) -> Words:
    return frozenset(struct.unpack(f"<{len(packed) // 4}I", packed)) if packed else frozenset()
