"""Mail on disk: .eml, .emlx and mbox (mboxrd) files, Maildirs and plain folders of messages."""

import codecs
import os
import re
import sys
import time
from collections.abc import Iterator
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mailsorter.errors import UsageError
from mailsorter.mail.content import READ_LIMIT, abridged

# The standard library's `mailbox` goes line by line. Searching whole blocks is many times faster.
BLOCK_SIZE = 1 << 18
LONGEST_SEPARATOR = 1024  # a From line, and the name of the header after it

_HEADER = re.compile(rb"[\w.-]+[ \t]*:[^\r\n]*(?:\r*\n|\Z)")
_DATE = rb"(?P<date>[A-Z][a-z]{2},? .{4,26}\d:\d\d.{0,16}\d{4})"
_TRACE_HEADER = rb"(?i:return-path|received|delivered-to|from|message-id|mime-version|x-[\w-]+):"
# Not every program escapes body lines that start with "From ". So a separator has a sender and a
# date; or else a header follows, and either the sender or the header is not one of prose.
_SEPARATOR = re.compile(
    rb"From (?=.*+\n)(?:\S*+ ++%s.*+\n"
    rb"|(?:-|\S[^\s@]*+@\S++|MAILER-DAEMON)(?!\S).*+\n(?=[\w-]++:\s)|.*+\n(?=%s))"
    % (_DATE, _TRACE_HEADER)
)
_FIRST_SEPARATOR = re.compile(rb"From (?=.*+\n)(?:\S*+ ++%s.*+\n|.*+\n(?=[\w-]++:\s))" % _DATE)
_EMLX_LENGTH = re.compile(rb"(\d{1,10}) *\r?\n")  # Apple Mail puts a property list after the mail.
# Thunderbird sets this bit on deleted mail, which stays in the file until the folder is compacted.
_DELETED = re.compile(rb"(?:.+\n){0,4}X-Mozilla-Status: [0-9a-fA-F]{3}[89a-fA-F]\b")
_ESCAPED = re.compile(rb"\n>(>*From )")


class StoredMessage(NamedTuple):
    name: str  # the path, or path:N for the Nth message of an mbox
    raw: bytes  # the start of the message
    size: int  # of the whole message
    changed: float  # when the file was last changed
    stamp: bytes = b""  # the date in an mbox's From line

    @property
    def date(self) -> float:
        parts = parsedate_tz(self.stamp.decode("latin-1"))
        return mktime_tz(parts) if parts and 0 < parts[0] <= 9999 else self.changed


def read_messages(path: Path, limit: int) -> Iterator[StoredMessage]:
    """Yield the first `limit` bytes of each message under `path`. `-` is standard input.

    With `READ_LIMIT` as the limit, a long message is abridged to what is needed to judge it.
    """
    for message in read_unabridged(path, limit):
        yield message._replace(raw=abridged(message.raw)) if limit == READ_LIMIT else message


def read_unabridged(path: Path, limit: int) -> Iterator[StoredMessage]:
    try:
        if str(path) == "-":
            yield from _read_stream(sys.stdin.buffer, "-", time.time(), limit)
            return
        for file in _files_in(path) if path.is_dir() else [path]:
            with file.open("rb") as stream:
                yield from _read_stream(stream, str(file), file.stat().st_mtime, limit)
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename or path}: {error.strerror}.") from error


def read_corpus(corpus: Path, limit: int) -> list[tuple[str, bytes]]:
    """Every message in a directory of `<Folder>.mbox` files, with its folder, oldest first."""
    files = sorted(corpus.glob("[!.]*.[mM][bB][oO][xX]"))
    if not files:
        raise UsageError(f"{corpus} holds no <Folder>.mbox files, such as INBOX.mbox or Junk.mbox.")
    mail = [(_folder(file), message) for file in files for message in read_messages(file, limit)]
    if not mail:
        raise UsageError(f"The mbox files in {corpus} are all empty.")
    mail.sort(key=lambda pair: pair[1].date)
    return [(folder, message.raw) for folder, message in mail]


def _folder(mbox: Path) -> str:
    return {"inbox": "INBOX", "junk": "Junk"}.get(mbox.stem.lower(), mbox.stem)


def _files_in(folder: Path) -> list[Path]:
    maildir = [part for part in (folder / "cur", folder / "new") if part.is_dir()]
    files = sorted(
        file
        for part in maildir or [folder]
        for file in part.iterdir()
        if file.is_file() and not file.name.startswith(".")
    )
    if maildir:
        return files
    if not files:
        raise UsageError(f"{folder} holds no mail files, and is not a Maildir (no cur or new).")
    # Apple Mail exports a folder as a file called "mbox", beside a table of contents.
    return [file for file in files if re.search(r"\.emlx?$|\bmbox$", file.name, re.I)] or files


def _read_stream(
    stream: BinaryIO, name: str, changed: float, limit: int
) -> Iterator[StoredMessage]:
    block = stream.read(BLOCK_SIZE).removeprefix(codecs.BOM_UTF8).lstrip()
    if _FIRST_SEPARATOR.match(block):
        kept = (
            found for found in _split_mbox(stream, block, limit) if not _DELETED.match(found[1])
        )
        for number, (separator, raw, size) in enumerate(kept, 1):
            message = _ESCAPED.sub(rb"\n\1", raw) if b">From " in raw else raw
            size -= len(raw) - len(message)
            yield StoredMessage(
                f"{name}:{number}", message, size, changed, separator["date"] or b""
            )
    elif _HEADER.match(block):
        raw = block + stream.read(max(0, limit - len(block)))
        yield StoredMessage(name, raw[:limit], len(raw) + _bytes_left(stream), changed)
    elif (length := _EMLX_LENGTH.match(block)) and _HEADER.match(block, length.end()):
        raw = block[length.end() :] + stream.read(min(limit, size := int(length[1])))
        yield StoredMessage(name, raw[: min(limit, size)], size, changed)
    elif block:
        raise UsageError(
            f"{name} is not mail: its first line is neither a header nor an mbox's From line. "
            "If it is compressed, UTF-16, an Outlook .msg or has bare CR line ends, convert it."
        )
    elif name.lower().endswith(".eml") or name == "-":  # An mbox may be empty, but not a message.
        raise UsageError(f"{'Standard input' if name == '-' else name} is empty.")


def _bytes_left(stream: BinaryIO) -> int:
    if stream.seekable():
        return -stream.tell() + stream.seek(0, os.SEEK_END)
    return sum(map(len, iter(lambda: stream.read(BLOCK_SIZE), b"")))


def _split_mbox(
    stream: BinaryIO, block: bytes, limit: int
) -> Iterator[tuple[re.Match[bytes], bytes, int]]:
    """Yield each message's From line, its first `limit` bytes and its size."""
    separator = _FIRST_SEPARATOR.match(block)
    # A separator that starts after `safe` may be cut short, so it waits for the next block.
    safe = len(block) - LONGEST_SEPARATOR
    while separator:
        start, raw, size = separator.end(), b"", 0
        while True:
            following = _next_separator(block, start, safe)
            end = following.start() if following else max(start, safe)
            raw += block[start : min(end, start + limit - len(raw))]
            size += end - start
            if following or safe == len(block):
                break
            more = stream.read(BLOCK_SIZE)
            block, start = block[end - 1 :] + more, 1  # A separator needs the line break before it.
            safe = len(block) - (LONGEST_SEPARATOR if more else 0)
        # The blank line at the end belongs to the mbox.
        if size == len(raw) and raw.endswith((b"\n\n", b"\n\r\n")):
            raw = raw[:-1].removesuffix(b"\r")
            size = len(raw)
        yield separator, raw, size
        separator = following


def _next_separator(block: bytes, start: int, stop: int) -> re.Match[bytes] | None:
    # Python finds these five bytes several times as fast as it would with the space after them.
    while (start := block.find(b"\nFrom", start - 1) + 1) and start < stop:
        if separator := _SEPARATOR.match(block, start, start + LONGEST_SEPARATOR):
            return separator
        start += 1
    return None
