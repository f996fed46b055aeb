"""A message as a tree of parts (RFC 2046). It may be broken, or cut off anywhere.

The standard library's parser goes line by line, and takes longer than all the rest of judging.
This one searches for boundaries, and does not look inside a part until it is asked to.
"""

import re
from dataclasses import dataclass, field
from email.utils import decode_params, quote, unquote
from functools import lru_cache

from mailsorter.mail.decoding import decoded_body, decoded_header, in_charset, is_encoded
from mailsorter.mail.headers import FIELD_LIMIT, HeaderBlock

PART_LIMIT = 200
DEPTH_LIMIT = 30
ENCODED_DEPTH = 10  # An encoded message counts as this many levels, since it takes a copy.

_BLANK_LINE = re.compile(rb"\n\r?\n")
_FIELD_START = re.compile(rb"[!-9;-~]+[ \t]*:|From ")
_KIND = re.compile(r"\s*+([\w.+-]++)\s*+/\s*+([\w.+-]++)", re.ASCII)
_META_CHARSET = re.compile(rb"""<meta[^<>]*?charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_QUOTED = r'"((?:[^"\\]++|\\.?)*+)"?'  # One that is left open runs to the end.
_PIECE = re.compile(rf'{_QUOTED}|[^"()]++|.', re.DOTALL)
_IN_COMMENT = re.compile(r"\\.|[()]", re.DOTALL)
# RFC 2045 forbids it, but real boundaries hold a bare `=`, and real file names a bare space.
_BARE = r'([^\s;"]*+(?:\s++[^\s;"=]++(?!=))*+)'
_PARAMETER = re.compile(
    rf';\s*+([^\s;="]++)\s*+=\s*+(?:{_QUOTED}|{_BARE})|{_QUOTED}', re.ASCII | re.DOTALL
)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_MESSAGES = ("message/rfc822", "message/global")


@dataclass(slots=True)
class Part:
    headers: HeaderBlock
    kind: str  # such as text/plain
    source: bytes  # the message that it is in
    start: int  # of its body in `source`
    end: int
    is_attached: bool  # A reader sees it only by opening it.
    children: list[Part] = field(default_factory=list)

    @property
    def filename(self) -> str:
        name = self.parameter("filename", "content-disposition") or self.parameter("name")
        return decoded_header(name)

    @property
    def encoding(self) -> str:
        return self.headers.text("content-transfer-encoding").lower()

    def parameter(self, name: str, header: str = "content-type") -> bytes:
        return _parameters(_structured(self.headers, header)).get(name, b"")

    def content(self) -> bytes:
        return decoded_body(self.source[self.start : self.end], self.encoding)

    def text(self) -> str:
        content = self.content()
        label = self.parameter("charset")
        if not label and self.kind == "text/html":
            label = meta[1] if (meta := _META_CHARSET.search(content, 0, 2000)) else b""
        return in_charset(content, label.decode("latin-1"))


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
    named = _KIND.match(_structured(headers, "content-type"))
    kind = f"{named[1]}/{named[2]}".lower() if named else default
    is_attached = _structured(headers, "content-disposition").lower().startswith("attachment")
    part = Part(headers, kind, raw, body, end, is_attached)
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
    if not (boundary := part.parameter("boundary").rstrip()):
        return []
    raw, end = part.source, part.end
    delimiter = b"\n--" + boundary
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


def _structured(headers: HeaderBlock, name: str) -> str:
    """A header without its comments. It is not decoded, or an encoded word could add syntax."""
    value = headers.topmost.get(name, "").replace("\r", "").strip(" \t")[:FIELD_LIMIT]
    if "(" not in value:
        return value
    kept, place = [], 0
    while piece := _PIECE.match(value, place):
        is_comment = piece[0] == "("
        kept.append(" " if is_comment else piece[0])
        place = _comment_end(value, place) if is_comment else piece.end()
    return "".join(kept).lstrip()


def _comment_end(value: str, start: int) -> int:
    depth = 0
    for mark in _IN_COMMENT.finditer(value, start):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if not depth:
            return mark.end()
    return len(value)


@lru_cache(maxsize=256)
def _parameters(header: str) -> dict[str, bytes]:
    """By name in lower case (RFC 2045 and 2231). Where one is repeated, the first counts.

    `email` has two readers of these. The old one knows no comments. The new one cuts a bare
    boundary at `=`, and is many times slower than all the rest of reading a message.
    """
    written = [
        (name.lower(), bare or _ESCAPED.sub(r"\1", quoted))
        for name, quoted, bare, _ in _PARAMETER.findall(header)
        if name
    ]
    found: dict[str, bytes] = {}
    for name, value in decode_params([("", ""), *[(n, f'"{quote(v)}"') for n, v in written]])[1:]:
        if isinstance(value, tuple):
            label, _, text = value
            data = in_charset(unquote(text).encode("latin-1"), label or "").encode()
        else:
            data = unquote(value).encode("latin-1")
        found.setdefault(name, data)
    return found
