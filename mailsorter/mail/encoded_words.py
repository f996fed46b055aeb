"""The text of a header: unfolded, with its encoded words (RFC 2047) decoded.

`email.header` is not used. It raises on bad base64, garbles raw UTF-8 beside an encoded word,
and takes quadratic time.
"""

import binascii
import re
from itertools import groupby

from mailsorter.mail import charsets
from mailsorter.mail.transfer import from_base64

_FOLD = re.compile(rb"\r?\n[ \t]*")
_WORD = re.compile(rb"=\?([\w.:-]++)(?:\*[\w-]*+)?\?([bq])\?([^?]*+)\?=", re.IGNORECASE)


def decoded(raw_value: bytes) -> str:
    """Any bytes will do. The result may hold control characters, so it is not safe to print."""
    value = _FOLD.sub(b" ", raw_value).strip()
    # A character may be split between two words, so neighbours in one charset are decoded as one.
    runs = groupby(_pieces(value), key=lambda piece: piece[0])
    return "".join(_text(b"".join(data for _, data in run), label) for label, run in runs)


def _pieces(value: bytes) -> list[tuple[str, bytes]]:
    """Each encoded word with its charset, and the text between them with none."""
    pieces, done = [], 0
    for word in _WORD.finditer(value):
        if (between := value[done : word.start()]).strip():
            pieces.append(("", between))
        label, encoding, data = word.groups()
        data = from_base64(data) if encoding in b"bB" else binascii.a2b_qp(data, header=True)
        pieces.append((label.decode().lower(), data))
        done = word.end()
    return [*pieces, ("", value[done:])]


def _text(data: bytes, label: str) -> str:
    if label:
        return charsets.decode(data, label)
    try:
        return data.decode()  # RFC 6532
    except UnicodeDecodeError:
        return data.decode("latin-1")  # as older mail programs wrote it
