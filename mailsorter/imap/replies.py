"""IMAP's syntax: writing arguments and reading replies. No I/O."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from imapclient import imap_utf7
from imapclient.response_parser import parse_response

from mailsorter.mail.folders import Flag, Status
from mailsorter.mail.headers import Headers

# One reply as imaplib hands it over: any (text, literal) pairs, then the closing text.
Reply = tuple[Any, ...]

SET_LENGTH = 700  # Yahoo takes commands of up to 1,000 bytes.

_STRING = r'"(?:[^"\\]|\\.)*"'
_LIST = re.compile(
    rf"\((?P<marks>[^)]*)\) +(?:NIL|(?P<separator>{_STRING})) +(?P<name>{_STRING}|\S+)", re.I | re.S
)
_LABELS = re.compile(rf'X-GM-LABELS \(((?:{_STRING}|[^"()])*+)\)', re.IGNORECASE)
_FLAGS = re.compile(rb"\bFLAGS \(([^()]*+)\)", re.IGNORECASE)
_UID = re.compile(rb"[( ]UID (\d+)", re.IGNORECASE)
_SIZE = re.compile(rb"RFC822.SIZE (\d+)", re.IGNORECASE)
_DATE = re.compile(rb'INTERNALDATE "([^"]*)"', re.IGNORECASE)
_EMPTY_SECTION = re.compile(rb'\](<0>)? ""')
# They change with new mail, and say nothing of a role.
_FLEETING_MARKS = {r"\marked", r"\unmarked"}
_FLAG_NAMES = {
    r"\seen": Flag.SEEN,
    r"\answered": Flag.ANSWERED,
    r"\flagged": Flag.FLAGGED,
    r"\deleted": Flag.DELETED,
    # The keywords with a $ are the registered ones (RFC 5788). Mail clients also use the others.
    **dict.fromkeys(("$junk", "junk"), Flag.JUNK),
    **dict.fromkeys(("$notjunk", "notjunk", "nonjunk"), Flag.NOT_JUNK),
}


class Listing(NamedTuple):
    name: str  # as the server spells it; commands give it back byte for byte
    parts: tuple[str, ...]  # as a person reads it, from the top down, less the personal prefix
    marks: frozenset[str]  # in lower case, such as \junk
    shared: bool = False
    separator: str = "/"
    formerly: tuple[str, ...] = ()  # its names before it was renamed, which no server tells

    @property
    def path(self) -> str:
        return "/".join(self.parts)


class Fetched(NamedTuple):
    uid: int
    flags: Flag
    arrived: float | None
    size: int
    content: bytes | None

    def headers(self) -> Headers:
        return Headers(self.content or b"", self.size)


def quoted(text: str) -> str:
    if re.search("[\r\n\0]", text):
        raise ValueError("IMAP cannot quote a line break")
    return _quoted(text.encode("latin-1")).decode("latin-1")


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
    ordered, found, done = sorted(uids), set(), 0
    for span in sorted(_spans(uid_set), key=attrgetter("start")):
        first = bisect_left(ordered, span.start, lo=done)
        done = bisect_left(ordered, span.stop, lo=first)
        found.update(ordered[first:done])
    return found


def read_copyuid(code: bytes, asked: Collection[int]) -> set[int]:
    """Those asked for that it names as sources (RFC 4315)."""
    return set(among(asked, b"".join(code.split()[1:2])))


def split_replies(pieces: Iterable[Any]) -> Iterator[Reply]:
    reply = []
    for piece in pieces:
        reply.append(piece)
        if not isinstance(piece, tuple):
            yield tuple(reply)
            reply = []


def readable(name: str) -> str:
    with suppress(UnicodeError):
        if name.isascii() and not re.search("&(?![A-Za-z0-9+,]*-)", name):
            return str(imap_utf7.decode(name.encode()).encode().decode())  # not half a pair
    return name.encode("latin-1").decode(errors="replace")


def spelt_for_server(text: str) -> str:
    return str(imap_utf7.encode(text).decode())


def name_for_server(path: str, prefix: str, separator: str) -> str:
    """People write a folder's path without the prefix, or copy it with the prefix from a client."""
    shown = readable(prefix)
    for start in filter(None, (shown, shown.replace(separator, "/"))):
        if path.casefold().startswith(start.casefold()):
            path = path[len(start) :]
            break
    return prefix + spelt_for_server(path.replace("/", separator))


# Every pass lists every folder, and nearly every line is the same as last time.
@lru_cache(maxsize=4096)
def read_listing(reply: Reply, prefix: str, shared: tuple[str, ...]) -> Listing | None:
    """By a pattern, since imapclient's parser takes a folder called `NIL` for no name."""
    if not (line := _LIST.match(_inlined(reply))):
        return None
    separator, name = _unquoted(line["separator"] or ""), _unquoted(line["name"])
    if re.search("[\r\n\0]", name):  # No command could name it.
        return None
    name = "INBOX" if name.upper() == "INBOX" else name
    own = name.removeprefix(prefix) or name
    parts = tuple(map(readable, own.split(separator) if separator else [own]))
    marks = frozenset(line["marks"].lower().split()) - _FLEETING_MARKS
    return Listing(name, parts, marks, (name + separator).startswith(shared), separator)


@lru_cache(maxsize=4096)
def read_status(reply: Reply) -> tuple[str, Status]:
    name, _, items = _inlined(reply).rpartition("(")
    counters = dict(re.findall(r"\b(\w++) (\d+)", items.upper()))
    keys = ("UIDVALIDITY", "UIDNEXT", "MESSAGES", "HIGHESTMODSEQ")
    return _unquoted(name.strip()), Status(*(int(counters.get(key, 0)) for key in keys))


def read_namespaces(reply: Reply) -> tuple[str, tuple[str, ...]]:
    """The prefix of the owner's folders, and those of other people's."""
    personal, others, public = (kind or () for kind in parse_response(reply))
    prefix = personal[0][0] if personal else b""
    return prefix.decode("latin-1"), tuple(p.decode("latin-1") for p, *_ in others + public if p)


def read_fetches(replies: Iterable[Reply]) -> list[Fetched]:
    """News that was not asked for has no UID, and is left out.

    imapclient's parser would file that under a wrong UID, and it is ten times slower.
    """
    texts: dict[int, list[bytes]] = {}
    contents: dict[int, bytes] = {}
    for reply in replies:
        text = b"".join([piece[0] for piece in reply[:-1]]) + reply[-1]
        if found := _UID.search(_FLAGS.sub(b"", text, count=1)):
            uid = int(found[1])
            texts.setdefault(uid, []).append(text)  # One message may come in several replies.
            if len(reply) > 1 or _EMPTY_SECTION.search(text):
                contents[uid] = reply[0][1] if len(reply) > 1 else b""
    return [
        Fetched(uid, _flags(flags[1]), _arrival(text), _size(text), contents.get(uid))
        for uid, pieces in texts.items()
        if (flags := _FLAGS.search(text := b"".join(reversed(pieces))))
    ]


def read_labels(replies: Iterable[Reply]) -> dict[int, set[str]]:
    """Gmail's labels, by UID."""
    labels = {}
    for text in map(_inlined, replies):
        found = _LABELS.search(text)
        # A label can look like anything else in the reply.
        if found and (uid := _UID.search(text.replace(found[0], "").encode("latin-1"))):
            labels[int(uid[1])] = set(map(_unquoted, re.findall(rf"{_STRING}|\S+", found[1])))
    return labels


def _spans(uid_set: bytes) -> list[range]:
    ends = (sorted(map(int, re.findall(rb"\d{1,10}", part))) for part in uid_set.split(b","))
    return [range(numbers[0], numbers[-1] + 1) for numbers in ends if numbers]


def _arrival(text: bytes) -> float | None:
    date = _DATE.search(text)
    moment = parsedate_tz(date[1].decode("latin-1")) if date else None
    return mktime_tz(moment) if moment and 0 < moment[0] <= 9999 else None


def _size(text: bytes) -> int:
    return int(size[1]) if (size := _SIZE.search(text)) else 0


def _inlined(reply: Reply) -> str:
    """The reply as one line, with each literal in quotes."""
    pieces = [text[: text.rindex(b"{")] + _quoted(literal) for text, literal in reply[:-1]]
    return b"".join([*pieces, reply[-1]]).decode("latin-1")


def _quoted(text: bytes) -> bytes:
    return b'"%s"' % re.sub(rb'(["\\])', rb"\\\1", text)


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text.startswith('"') else text


@lru_cache(maxsize=256)
def _flags(text: bytes) -> Flag:
    names = text.decode("latin-1").lower().split()
    return Flag(sum({_FLAG_NAMES.get(name, Flag.NONE) for name in names}))
