"""From MIME to what a reader sees, the same in every charset, transfer encoding and markup."""

import html
import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import webencodings
from fast_mail_parser import ParseError, PyLazyMimePart, parse_email_tree, walk

READ_LIMIT = 64 * 1024  # room for today's signed headers, a plain part and a style sheet
PART_LIMIT = 50
TEXT_LIMIT = 8000  # characters, shared among the text parts; 4,000 was less accurate

_BLANK_LINE = re.compile(rb"\n\r?\n")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.I)
_HOST = re.compile(r"://([\w.-]+)", re.ASCII)
_LINK = re.compile(_HOST.pattern + r"(/\S{60,})?", re.ASCII)  # A path that long is a tracking id.
_INVISIBLE = "\u00ad\u034f\u200b\u200c\u200d\u2060\ufeff"  # These pad previews and break up words.

# HTML is scanned in linear time. A browser's parser builds a tree, and that takes quadratic time
# and memory when tags are left open. A match may end with the input, which can be cut anywhere.
_TAG = r"<(?:[sS](?i:tyle|cript)\b[^<]*+|!--.*?(?:-->|\Z)|[a-zA-Z/!?][^>]*+>?)\s*+"
_MARKUP = re.compile(f"{_TAG}(?:{_TAG})*", re.DOTALL | re.ASCII)
_LONG_REFERENCE = re.compile(r"&#\d{20,}")  # `html.unescape` raises on thousands of digits


class Content(NamedTuple):
    headers: dict[str, list[str]]  # by lower-case name
    text: str
    hosts: list[str]  # that it links to
    attachments: list[str]  # the type and name of each part that is not text


def read(raw: bytes) -> Content:
    """Read what can be read of any bytes."""
    if len(raw) >= READ_LIMIT:  # Half a line of base64 would not decode.
        raw = raw[: raw.rfind(b"\n", READ_LIMIT - 1000, READ_LIMIT) + 1 or READ_LIMIT]
    parts = _parts(raw)
    headers = _headers(parts[0]) if parts else {}
    pages: list[str] = []
    plain: list[str] = []
    attachments = []
    for part in parts:
        kind = part.content_type
        if kind.startswith("text/") or "/" not in kind:
            if text := _decoded(part, headers if part is parts[0] else _headers(part)):
                (pages if kind == "text/html" else plain).append(text)
        elif not kind.startswith("multipart/"):
            attachments.append(f"{kind} {part.filename}")
    if not (pages or plain or attachments):  # Broken MIME must not hide the text.
        plain = [body.decode(errors="replace") for body in _BLANK_LINE.split(raw, 1)[1:]]

    share = TEXT_LIMIT // (len(pages) + len(plain) or 1)
    texts, hosts = [], _HOST.findall(" ".join(pages))
    # HTML comes first because it is what a reader is shown: the plain part may be a decoy.
    for whole in [_page_text(page, share) for page in pages] + plain:
        text, named = _visible(whole, share)
        texts.append(text)
        hosts += named
    return Content(headers, "\n".join(texts), list(dict.fromkeys(hosts)), attachments)


def _parts(raw: bytes) -> list[PyLazyMimePart]:
    """The message and its parts. If its structure is broken, its headers may still be read."""
    try:
        root = parse_email_tree(raw, mode="lazy")
    except ParseError:
        try:
            root = parse_email_tree(_BLANK_LINE.split(raw, 1)[0], mode="lazy")
        except ParseError:
            return []
    return list(islice(walk(root), PART_LIMIT)) if root.children else [root]


def _headers(part: PyLazyMimePart) -> dict[str, list[str]]:
    return {name.lower(): values for name, values in part.headers.items()}


def _decoded(part: PyLazyMimePart, headers: dict[str, list[str]]) -> str:
    try:
        content = part.content or b""
    except ParseError:
        return ""
    charset = _charset(headers.get("content-type", [""])[0][:300])
    return str(webencodings.decode(content, charset)[0])


@lru_cache(maxsize=256)
def _charset(content_type: str) -> webencodings.Encoding:
    label = _CHARSET.search(content_type)
    return (label and webencodings.lookup(label[1])) or webencodings.UTF8


def _page_text(page: str, limit: int) -> str:
    text = " ".join(_MARKUP.sub(" ", page).split())[: 3 * limit]
    return html.unescape(_LONG_REFERENCE.sub("", text))


def _visible(text: str, limit: int) -> tuple[str, list[str]]:
    """The start of a text without its padding and tracking ids, and the hosts that it names."""
    text = text.replace("\r", "").strip()[: 2 * limit]
    if not text.isascii():
        for character in _INVISIBLE:
            text = text.replace(character, "")
    pieces = _LINK.split(text)  # text, host, tracking id or None, text...
    if any(pieces[2::3]):
        text = _LINK.sub(r"://\1", text)
    return text[:limit], pieces[1::3]
