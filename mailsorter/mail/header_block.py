"""A block of headers, split into its fields. A field is decoded only when it is asked for."""

import re
from collections.abc import Iterator

from mailsorter.mail.decoding import decoded_header

FIELD_LIMIT = 4096  # bytes
MOST_FIELDS = 50_000

_FIELD = re.compile(r"\n([\w-]++)[ \t]*+:(.*)", re.ASCII)
_FOLD = re.compile(r"\n[ \t]+")


class HeaderBlock:
    """Names are in lower case. Where one is repeated, the topmost counts."""

    __slots__ = ("_names", "_values", "source", "topmost")

    def __init__(self, block: bytes) -> None:
        self.source = block
        lines = _FOLD.sub(" ", "\n" + block.decode("latin-1"))  # a character for each byte
        pieces = _FIELD.split(lines, MOST_FIELDS)
        self._names, self._values = list(map(str.lower, pieces[1::3])), pieces[2::3]
        self.topmost = dict(zip(self._names[::-1], self._values[::-1], strict=True))

    def __contains__(self, name: str) -> bool:
        return name in self.topmost

    def __iter__(self) -> Iterator[str]:
        """The names, from the top down. One that is repeated comes at its lowest place."""
        return reversed(self.topmost)

    def raw(self, name: str) -> bytes:
        """On one line, and otherwise as it was written. Empty if it is missing."""
        return self.topmost.get(name, "").encode("latin-1")

    def text(self, name: str) -> str:
        """As a reader sees it. Empty if it is missing."""
        return _text(self.topmost[name]) if name in self.topmost else ""

    def every_raw(self, name: str) -> list[bytes]:
        return [value.encode("latin-1") for value in self._every(name)]

    def every_text(self, name: str) -> list[str]:
        return list(map(_text, self._every(name)))

    def _every(self, name: str) -> list[str]:
        return [value for own, value in zip(self._names, self._values, strict=True) if own == name]


def _text(value: str) -> str:
    value = value.replace("\r", "").strip(" \t")[:FIELD_LIMIT]
    if "=?" in value or not value.isascii():
        return decoded_header(value.encode("latin-1"))
    return value
