"""From bytes to text, by the charset that the mail names."""

import codecs
import encodings.aliases
from functools import lru_cache

import webencodings

# Python's other codecs, such as punycode and unicode_escape, are not charsets.
_PYTHON_LABELS = {
    label: codec
    for alias, codec in encodings.aliases.aliases.items()
    for label in (alias, codec)
    if codec.startswith(("cp", "euc", "hz", "iso", "johab", "mac", "shift", "utf"))
}


def decode(data: bytes, label: str) -> str:
    """A byte order mark outranks the label, and an unknown label means UTF-8."""
    text: str
    text, encoding = webencodings.decode(data, _encoding(label[:40]))
    # UTF-7 can spell half of a surrogate pair, which could be neither stored nor printed.
    return text.encode(errors="replace").decode() if encoding.name == "utf_7" else text


@lru_cache(maxsize=256)
def _encoding(label: str) -> webencodings.Encoding:
    """The web's labels come first: they know that mail marked Latin-1 is in Windows-1252."""
    web = webencodings.lookup(label)
    if web and web.name != "replacement":  # Browsers refuse a few charsets that mail uses.
        return web
    codec = _PYTHON_LABELS.get(encodings.normalize_encoding(label.lower()), "utf_8")
    return webencodings.Encoding(codec, codecs.lookup(codec))
