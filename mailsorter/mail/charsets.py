"""From bytes to text, by the charset that the mail names."""

import codecs
import encodings.aliases
from functools import cache, lru_cache
lazy import pkgutil

import webencodings

# Python's other codecs are for programs, and some of them take quadratic time.
_CHARSET_FAMILIES = (
    *("ascii", "big5", "cp", "euc", "gb", "hp", "hz", "iso", "johab", "koi8", "kz", "latin"),
    *("mac", "palmos", "ptcp", "shift", "tis", "utf"),
)


def decode(data: bytes, label: str) -> str:
    """A byte order mark outranks the label, and an unknown label means UTF-8."""
    encoding = _encoding(label[:60])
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
