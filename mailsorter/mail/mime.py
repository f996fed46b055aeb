"""A message as a tree of parts (RFC 2046). It may be broken, or cut off anywhere.

The standard library's parser goes line by line, and takes longer than all the rest of judging.
This one searches for boundaries, and does not look inside a part until it is asked to.
"""

import re
from dataclasses import dataclass, field
from email.message import Message
from functools import lru_cache

from mailsorter.mail import charsets
from mailsorter.mail.header_block import HeaderBlock
from mailsorter.mail.transfer import decoded_body, is_encoded

PART_LIMIT = 200
DEPTH_LIMIT = 30
ENCODED_DEPTH = 10  # An encoded message counts as this many levels, since it takes a copy.

_BLANK_LINE = re.compile(rb"\n\r?\n")
_FIELD_START = re.compile(rb"[!-9;-~]+[ \t]*:|From ")
_KIND = re.compile(r"[\w.+-]+/[\w.+-]+")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_META_CHARSET = re.compile(r"<meta[^<>]*?" + _CHARSET.pattern, re.IGNORECASE)
_BOUNDARY = re.compile(r'\bboundary\s*=\s*(?:"([^"]+)"|([^\s;]+))', re.IGNORECASE)
_MESSAGES = ("message/rfc822", "message/global")


@dataclass(slots=True)
class Part:
    headers: HeaderBlock
    content_type: str  # the whole header
    kind: str  # such as text/plain
    source: bytes  # the message that it is in
    start: int  # of its body in `source`
    end: int
    is_attached: bool  # A reader sees it only by opening it.
    children: list[Part] = field(default_factory=list)

    @property
    def filename(self) -> str:
        return _filename(self.content_type, self.headers.text("content-disposition"))

    @property
    def encoding(self) -> str:
        return self.headers.text("content-transfer-encoding").lower()

    def content(self) -> bytes:
        return decoded_body(self.source[self.start : self.end], self.encoding)

    def text(self) -> str:
        content = self.content()
        label = _CHARSET.search(self.content_type)
        if not label and self.kind == "text/html":
            label = _META_CHARSET.search(content[:2000].decode("latin-1"))
        return charsets.decode(content, label[1] if label else "")


def parse(raw: bytes) -> list[Part]:
    """The message itself, and then all the parts in it, in order."""
    parts: list[Part] = []
    _add(parts, raw, 0, len(raw), 0, "text/plain")
    for part in parts:
        for number, child in enumerate(part.children):
            # After its first part, multipart/related holds only what that part refers to.
            is_resource = number > 0 and part.kind == "multipart/related"
            child.is_attached |= part.is_attached or (
                is_resource and child.kind.startswith("text/")
            )
    return parts


def _add(parts: list[Part], raw: bytes, start: int, end: int, depth: int, default: str) -> Part:
    body = _body_start(raw, start, end)
    headers = HeaderBlock(raw[start:body])
    content_type = headers.text("content-type")
    kind = named[0].lower() if (named := _KIND.match(content_type)) else default
    is_attached = headers.text("content-disposition").lower().startswith("attachment")
    part = Part(headers, content_type, kind, raw, body, end, is_attached)
    parts.append(part)
    if depth >= DEPTH_LIMIT:
        return part
    if kind in _MESSAGES:
        if is_encoded(part.encoding):
            raw, depth = part.content(), depth + ENCODED_DEPTH
            body, end = 0, len(raw)
        part.children = [_add(parts, raw, body, end, depth + 1, "text/plain")]
    elif kind.startswith("multipart/"):
        default = _MESSAGES[0] if kind == "multipart/digest" else "text/plain"
        spans = _spans(part)
        if not spans:  # A wrong boundary must not hide the text.
            part.kind = "text/plain"
        for first, last in spans:
            if len(parts) < PART_LIMIT:
                part.children.append(_add(parts, raw, first, last, depth + 1, default))
    return part


def _body_start(raw: bytes, start: int, end: int) -> int:
    if not _FIELD_START.match(raw, start, end):
        return start
    blank = _BLANK_LINE.search(raw, start, end)
    return blank.end() if blank else end


def _spans(part: Part) -> list[tuple[int, int]]:
    """Where each part of a multipart starts and ends."""
    if not (named := _BOUNDARY.search(part.content_type)):
        return []
    raw, end = part.source, part.end
    delimiter = b"\n--" + (named[1] or named[2]).rstrip().encode(errors="replace")
    spans: list[tuple[int, int]] = []
    start, place = None, part.start - 1
    for _ in range(2 * PART_LIMIT):
        if (found := raw.find(delimiter, place, end)) < 0:
            break
        after = found + len(delimiter)
        place = line_end if (line_end := raw.find(b"\n", after, end)) >= 0 else end
        rest = raw[after:place].strip()
        if rest not in (b"", b"--"):  # One boundary may be the start of another.
            continue
        if start is not None:
            spans.append((start, max(start, found)))
        if rest:
            return spans
        start = min(place + 1, end)
    return spans if start is None else [*spans, (start, end)]


@lru_cache(maxsize=256)
def _filename(content_type: str, disposition: str) -> str:
    message = Message()
    message["Content-Type"], message["Content-Disposition"] = content_type, disposition
    try:
        return message.get_filename("")
    except ValueError, TypeError:  # It raises on some malformed RFC 2231 parameters.
        return ""
