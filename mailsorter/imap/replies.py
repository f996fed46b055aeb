"""IMAP's syntax: writing arguments and reading replies. No I/O."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from imapclient import imap_utf7
from imapclient.response_parser import parse_response

from mailsorter.mailbox import Flag, Status

# One reply as imaplib hands it over: any (text, literal) pairs, then the closing text.
Reply = tuple[Any, ...]

SET_LENGTH = 700  # Yahoo takes commands of up to 1,000 bytes.

_FLAGS = re.compile(rb"\bFLAGS \(([^)]*)\)", re.IGNORECASE)
_UID = re.compile(rb"[( ]UID (\d+)", re.IGNORECASE)
_SIZE = re.compile(rb"RFC822.SIZE (\d+)", re.IGNORECASE)
_DATE = re.compile(rb'INTERNALDATE "([^"]*)"', re.IGNORECASE)
_EMPTY_SECTION = re.compile(rb'\](<0>)? ""')


class Listing(NamedTuple):
    name: str  # as the server spells it; commands give it back byte for byte
    parts: tuple[str, ...]  # as a person reads it, from the top down, less the personal prefix
    marks: frozenset[str]  # in lower case, such as \junk
    shared: bool = False

    @property
    def path(self) -> str:
        return "/".join(self.parts)


class Fetched(NamedTuple):
    uid: int
    flags: Flag
    arrived: float | None
    size: int
    content: bytes | None


def quoted(text: str) -> bytes:
    if re.search("[\r\n\0]", text):
        raise ValueError("IMAP cannot quote a line break")
    return b'"%s"' % re.sub(r'(["\\])', r"\\\1", text).encode("latin-1")


def uid_sets(uids: Iterable[int], most: int) -> Iterator[str]:
    """Pack UIDs into ranges, in sets that are short enough and hold at most `most`."""
    ordered = sorted(uids)
    for start in range(0, len(ordered), most):
        text = ""
        for _, pairs in groupby(enumerate(ordered[start : start + most]), lambda p: p[1] - p[0]):
            first, *rest = (uid for _, uid in pairs)
            if len(text) > SET_LENGTH:
                yield text[1:]
                text = ""
            text += f",{first}:{rest[-1]}" if rest else f",{first}"
        yield text[1:]


def among(uids: Iterable[int], uid_set: bytes) -> set[int]:
    """Those of the UIDs that a set such as `3,7:9` holds."""
    spans = [sorted(map(int, re.findall(rb"\d+", part))) for part in uid_set.split(b",")]
    return {uid for uid in uids if any(span and span[0] <= uid <= span[-1] for span in spans)}


def split_replies(pieces: Iterable[Any]) -> Iterator[Reply]:
    reply = []
    for piece in pieces:
        reply.append(piece)
        if not isinstance(piece, tuple):
            yield tuple(reply)
            reply = []


def parse(reply: Reply) -> tuple[Any, ...]:
    return tuple(parse_response([piece for piece in reply if piece]))


def as_text(atom: bytes | int | None) -> str:
    """A folder called 2024 is parsed as a number."""
    return atom.decode("latin-1") if isinstance(atom, bytes) else "" if atom is None else str(atom)


def readable(name: str) -> str:
    with suppress(UnicodeError):
        if name.isascii() and not re.search("&(?![A-Za-z0-9+,]*-)", name):
            return str(imap_utf7.decode(name.encode()))
    return name.encode("latin-1").decode(errors="replace")


def spelt_for_server(text: str) -> str:
    return str(imap_utf7.encode(text).decode())


# Every pass lists every folder, and nearly every line is the same as last time.
@lru_cache(maxsize=4096)
def read_listing(reply: Reply, prefix: str, shared: tuple[str, ...]) -> Listing:
    marks, separator, atom = parse(reply)[:3]
    name = "INBOX" if as_text(atom).upper() == "INBOX" else as_text(atom)
    own = name.removeprefix(prefix) or name
    parts = own.split(as_text(separator)) if separator else [own]
    is_shared = (name + as_text(separator)).startswith(shared)
    lowered = frozenset(as_text(mark).lower() for mark in marks)
    return Listing(name, tuple(map(readable, parts)), lowered, is_shared)


@lru_cache(maxsize=4096)
def read_status(reply: Reply) -> tuple[str, Status]:
    name, items = parse(reply)[:2]
    counters = dict(zip((key.upper() for key in items[::2]), items[1::2], strict=False))
    keys = (b"UIDVALIDITY", b"UIDNEXT", b"MESSAGES", b"HIGHESTMODSEQ")
    return as_text(name), Status(*(counters.get(key, 0) for key in keys))


def read_fetch(reply: Reply) -> Fetched | None:
    """None for news that was not asked for, which has no UID.

    imapclient's parser would file that under a wrong UID, and it is ten times slower.
    """
    content = reply[0][1] if len(reply) > 1 else None
    text = b"".join([piece[0] for piece in reply[:-1]]) + reply[-1]
    flags = _FLAGS.search(text)
    if not flags or not (uid := _UID.search(text.replace(flags[0], b""))):
        return None
    if content is None and _EMPTY_SECTION.search(text):
        content = b""
    size, date = _SIZE.search(text), _DATE.search(text)
    moment = parsedate_tz(date[1].decode("latin-1")) if date else None
    arrived = mktime_tz(moment) if moment and 0 < moment[0] <= 9999 else None
    return Fetched(int(uid[1]), _flags(flags[1]), arrived, int(size[1]) if size else 0, content)


@lru_cache(maxsize=256)
def _flags(text: bytes) -> Flag:
    names = text.decode("latin-1").upper().split()
    return Flag(sum(flag for flag in Flag if f"\\{flag.name}" in names))
