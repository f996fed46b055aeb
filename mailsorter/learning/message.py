"""From MIME to what a reader sees, the same in every charset, transfer encoding and markup."""

import html
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import webencodings
from fast_mail_parser import ParseError, PyLazyMimePart, parse_email_tree, walk

READ_LIMIT = 64 * 1024  # room for today's signed headers, a plain part and a style sheet
PART_LIMIT = 50
TEXT_LIMIT = 4000  # characters, shared among the text parts; 8,000 was no more accurate
LINK_LIMIT = 20

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.I)
_HOST = re.compile(r"://([\w.-]+)")
_TRACKING_PATH = re.compile(r"(://[^\s/]*)/\S{60,}")
_INVISIBLE = re.compile("[\u00ad\u034f\u200b-\u200f\u2060\ufeff]+")  # pads a newsletter's preview

# HTML is scanned in linear time. A browser's parser builds a tree, and that takes quadratic time
# and memory when tags are left open. A match may end with the input, which can be cut anywhere.
_MARKUP = re.compile(r"<(?:!--.*?(?:-->|\Z)|(?i:style|script)\b[^<]*|[a-zA-Z/!?][^>]*>?)", re.S)
_LONG_REFERENCE = re.compile(r"&#\d{20,}")  # `html.unescape` raises on thousands of digits


@dataclass(frozen=True, slots=True)
class Message:
    headers: dict[str, list[str]]  # by lower-case name
    text: str
    hosts: list[str]  # that it links to
    attachments: list[str]  # the type and name of each part that is not text


def read(raw: bytes) -> Message:
    """Read what can be read of any bytes."""
    if len(raw) >= READ_LIMIT:  # Half a line of base64 would not decode.
        raw = raw[: raw.rfind(b"\n", READ_LIMIT - 1000, READ_LIMIT) + 1 or READ_LIMIT]
    parts = _parts(raw)
    headers = _headers(parts[0]) if parts else {}
    pages, plain, attachments = [], [], []
    for part in parts:
        kind = part.content_type
        if kind.startswith("text/"):
            with suppress(ParseError):
                text = _decoded(part, headers if part is parts[0] else _headers(part))
                (pages if kind == "text/html" else plain).append(text)
        elif not kind.startswith("multipart/"):
            attachments.append(f"{kind} {part.filename}")
    if not (pages or plain or attachments):  # Broken MIME must not hide the text.
        plain = [raw.replace(b"\r", b"").split(b"\n\n", 1)[-1].decode(errors="replace")]

    share = TEXT_LIMIT // (len(pages) + len(plain) or 1)
    # HTML comes first because it is what a reader is shown; the plain part may be a decoy.
    texts = [_page_text(page, share) for page in pages] + plain
    hosts = dict.fromkeys(_HOST.findall(" ".join(pages + plain)))
    text = "\n".join([_visible(text, share) for text in texts])
    return Message(headers, text, list(hosts)[:LINK_LIMIT], attachments)


def _parts(raw: bytes) -> list[PyLazyMimePart]:
    """The message and its parts. If its structure is broken, its headers may still be read."""
    try:
        root = parse_email_tree(raw, mode="lazy")
    except ParseError:
        try:
            root = parse_email_tree(re.split(rb"\n\r?\n", raw, maxsplit=1)[0], mode="lazy")
        except ParseError:
            return []
    return list(islice(walk(root), PART_LIMIT)) if root.children else [root]


def _headers(part: PyLazyMimePart) -> dict[str, list[str]]:
    return {name.lower(): values for name, values in part.headers.items()}


def _decoded(part: PyLazyMimePart, headers: dict[str, list[str]]) -> str:
    label = _CHARSET.search(headers.get("content-type", [""])[0])
    charset = (label and webencodings.lookup(label[1])) or webencodings.UTF8
    text: str = webencodings.decode(part.content or b"", charset)[0]
    return text


def _page_text(page: str, limit: int) -> str:
    text = " ".join(_MARKUP.sub(" ", page).split())[: 4 * limit]
    return html.unescape(_LONG_REFERENCE.sub("", text))


def _visible(text: str, limit: int) -> str:
    text = text.replace("\r", "").strip()[: 4 * limit]
    if not text.isascii():
        text = _INVISIBLE.sub("", text)
    return _TRACKING_PATH.sub(r"\1", text)[:limit]
