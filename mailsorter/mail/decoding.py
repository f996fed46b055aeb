"""From the bytes of mail to text: charsets, transfer encodings and encoded words.

All are read as leniently as mail programs read them. `email.header` is not used. It raises on bad
base64, garbles raw UTF-8 beside an encoded word, and takes quadratic time.
"""

import binascii
import codecs
import encodings.aliases
import re
import string
from functools import cache, lru_cache
from itertools import groupby
lazy import pkgutil

import webencodings

# Python's other codecs are for programs, and some of them take quadratic time.
_CHARSET_FAMILIES = (
    *("ascii", "big5", "cp", "euc", "gb", "hp", "hz", "iso", "johab", "koi8", "kz", "latin"),
    *("mac", "palmos", "ptcp", "shift", "tis", "utf"),
)

_NOT_BASE64 = bytes(set(range(256)) - set(f"{string.ascii_letters}{string.digits}+/=".encode()))
# Lists and gateways add a footer in plain text: a rule, or words after the padding or a gap.
_FOOTER = re.compile(rb"\n(?:[-_]{2}|(?:\r?\n|(?<==\n)|(?<==\r\n))(?=\S++ ++\S))")
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]++(?=\r?\n)")

_FOLD = re.compile(rb"\r?\n[ \t]*")
_WORD = re.compile(rb"=\?([\w.:-]++)(?:\*[\w-]*+)?\?([bq])\?([^?]*+)\?=", re.IGNORECASE)


def in_charset(data: bytes, label: str) -> str:
    """A byte order mark outranks the label, and an unknown label means UTF-8."""
    encoding = _encoding(label[:60])
    if encoding.name in ("utf-8", "windows-1252") and data.isascii():  # as most mail is
        return data.decode()
    if encoding.name.startswith("utf_32"):  # Its mark starts like that of UTF-16.
        return data.decode(encoding.name, "replace")
    text: str
    text, encoding = webencodings.decode(data, encoding)
    # UTF-7 can spell half of a surrogate pair, which could be neither stored nor printed.
    return text.encode(errors="replace").decode() if encoding.name == "utf_7" else text


@lru_cache(maxsize=256)
def _encoding(label: str) -> webencodings.Encoding:
    """The web's labels come first: they know that mail marked Latin-1 is in Windows-1252."""
    web = webencodings.lookup(label.strip("'") or "utf-8")
    if web and web.name != "replacement":  # Browsers refuse a few charsets that mail uses.
        return web
    name = encodings.normalize_encoding(label.encode("ascii", "replace").decode().lower())
    codec = _python_charsets().get(name.replace(".", "_"), "utf_8")
    return webencodings.Encoding(codec, codecs.lookup(codec))


@cache
def _python_charsets() -> dict[str, str]:
    """By every name that they have. `codecs.lookup` would search the disk for each made-up one."""
    modules = {module.name: module.name for module in pkgutil.iter_modules(encodings.__path__)}
    return {
        name.lower().replace(".", "_"): codec
        for name, codec in (modules | encodings.aliases.aliases).items()
        if codec.startswith(_CHARSET_FAMILIES)
    }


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


def decoded_header(raw_value: bytes) -> str:
    """Unfolded, with its encoded words (RFC 2047) decoded. It may hold control characters."""
    value = _FOLD.sub(b" ", raw_value).strip()
    if b"=?" not in value:
        return _text(value, "")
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
        return in_charset(data, label)
    try:
        return data.decode()  # RFC 6532
    except UnicodeDecodeError:
        return data.decode("latin-1")  # as older mail programs wrote it
