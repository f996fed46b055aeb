"""Transfer encodings (RFC 2045), read as leniently as mail programs read them."""

import binascii
import re
import string

_NOT_BASE64 = bytes(set(range(256)) - set(f"{string.ascii_letters}{string.digits}+/=".encode()))
# Lists and gateways add a footer in plain text: a rule, or words after the padding or a gap.
_FOOTER = re.compile(rb"\n(?:[-_]{2}|(?:\r?\n|(?<==\n)|(?<==\r\n))(?=\S++ ++\S))")
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]++(?=\r?\n)")


def is_encoded(encoding: str) -> bool:
    return "base64" in encoding or "quoted-printable" in encoding


def decoded_body(body: bytes, encoding: str) -> bytes:
    if "base64" in encoding:
        end = footer.start() if (footer := _FOOTER.search(body)) else len(body)
        return from_base64(body[:end]) + body[end:]
    if "quoted-printable" in encoding:
        return binascii.a2b_qp(_PADDED_SOFT_BREAK.sub(b"=", body))
    return body


def from_base64(data: bytes) -> bytes:
    """It may be cut off anywhere, hold stray characters, or be several runs end to end."""
    decoded = bytearray()
    for run in filter(None, data.translate(None, _NOT_BASE64).split(b"=")):
        whole = run[:-1] if len(run) % 4 == 1 else run  # Six bits make no byte.
        decoded += binascii.a2b_base64(whole + b"==")
    return bytes(decoded)
