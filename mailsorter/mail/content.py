"""From MIME to what a reader sees, the same in every charset, transfer encoding and markup."""

import re
from typing import NamedTuple

from mailsorter.mail import mime
from mailsorter.mail.folding import folded
from mailsorter.mail.html import read_page
from mailsorter.mail.mime import Part

# The bytes of a message that are fetched: the first of these, and the next only if `needs_more`.
READ_STEPS = (64 << 10, 512 << 10, 4 << 20)
READ_LIMIT = READ_STEPS[-1]
PAGE_LIMIT = 1 << 20  # characters of HTML, shared among the parts
TEXT_LIMIT = 8000  # characters, shared among the text parts; 4,000 was less accurate
ENOUGH_TEXT = 1000  # characters; with these, the rest of a long text is not fetched
SHORT_TEXT = 200  # characters; so short a text may only be the cover for another

_HOST = re.compile(r"://([\w.-]+)", re.ASCII)
_LINK = re.compile(_HOST.pattern + r"(/\S{60,})?", re.ASCII)  # A path that long is a tracking id.
_CIPHERTEXT = re.compile(r"-----BEGIN PGP MESSAGE-----.*?(?:-----END PGP MESSAGE-----|\Z)", re.S)
# Bytes that were not text in their charset, and lines of undecoded base64 or uuencode.
_GARBAGE = re.compile(
    r"[\x00-\x08\x0e-\x1a\ufffd]|(?<!\S)(?:(?!\d{20})[A-Za-z0-9+/]{60,}|M[!-`]{60})"
)
_SAMPLE = 400  # characters in which garbage is looked for


class Content(NamedTuple):
    headers: dict[str, list[str]]  # decoded, by lower-case name
    text: str
    hosts: list[str]  # that it links to
    attachments: list[str]  # the type and name of each part that is not text
    is_unreadable: bool  # It has a body, such as ciphertext or a picture, but gave no text.


class _Passage(NamedTuple):
    """What one text part shows."""

    part: Part
    text: str
    links: list[str]
    is_blank: bool  # There was nothing in it to read.


def read(raw: bytes) -> Content:
    """Read what can be read of any bytes."""
    parts = mime.parse(raw[:READ_LIMIT])
    passages = _passages(parts)
    attachments = [
        f"{part.kind} {part.filename}"
        for part in parts
        if not part.kind.startswith(("text/", "multipart/"))
    ]
    shown = [passage for passage in passages if passage.text]
    texts = []
    hosts = _HOST.findall(" ".join([link for passage in passages for link in passage.links]))
    for passage in shown:
        text, named = _without_tracking_ids(passage.text, TEXT_LIMIT // len(shown))
        texts.append(text)
        hosts += named
    has_body = bool(attachments) or not all(passage.is_blank for passage in passages)
    hosts = list(dict.fromkeys(hosts))
    return Content(parts[0].headers, "\n".join(texts), hosts, attachments, has_body and not texts)


def needs_more(start: bytes) -> bool:
    """Whether the text that a reader sees may lie beyond this start of a longer message."""
    parts = mime.parse(start)
    passages = _passages(parts)
    length = sum(len(passage.text) for passage in passages)
    cut = parts[-1]
    if not length:
        return not _is_encrypted(parts)
    if cut.end < len(cut.source):  # Only an epilogue follows.
        return False
    for part in parts:
        is_open = (
            part.kind == "multipart/alternative" and part.children[-1:] and part.end == cut.end
        )
        if is_open and not any(one.text and _is_page(one) for one in passages):
            return True
    if cut.is_attached:
        return False
    if cut.kind.startswith("text/"):
        return length < ENOUGH_TEXT
    return cut.kind.startswith("image/") and length < SHORT_TEXT


def abridged(raw: bytes) -> bytes:
    """As much of a message as would be fetched from a server, less what is never read of that."""
    for step in READ_STEPS:
        if len(raw) <= step or step == READ_LIMIT or not needs_more(raw[:step]):
            break
    raw = raw[:step]
    if len(raw) <= READ_STEPS[0]:
        return raw
    kept, done = [], 0
    for part in mime.parse(raw):
        start = max(part.start, READ_STEPS[0])  # The start of a message identifies it.
        is_read = part.children or part.kind.startswith("text/")
        if part.source is raw and not is_read and start < part.end:
            kept.append(raw[done:start])
            done = part.end
    return b"".join([*kept, raw[done:]])


def _passages(parts: list[Part]) -> list[_Passage]:
    """The text parts that a reader is shown. Attached ones count only if the rest says little."""
    pages = [part for part in parts if part.kind == "text/html"]
    is_crowded = sum(page.end - page.start for page in pages) > PAGE_LIMIT
    passages = _shown(parts[0], PAGE_LIMIT // len(pages) if is_crowded else PAGE_LIMIT)
    if len(passages) < 2:
        return passages
    body = [passage for passage in passages if not passage.part.is_attached]
    if sum(len(passage.text) for passage in body) >= SHORT_TEXT:
        passages = body
    return sorted(passages, key=_is_page, reverse=True)


def _shown(part: Part, page_limit: int) -> list[_Passage]:
    if part.kind.startswith("text/"):
        return [_passage(part, page_limit)]
    if part.kind != "multipart/alternative":
        return [passage for child in part.children for passage in _shown(child, page_limit)]
    # A reader is shown the last alternative in HTML, so any other may be a decoy.
    others: list[_Passage] = []
    for child in sorted(part.children, key=lambda child: child.kind != "text/plain")[::-1]:
        passages = _shown(child, page_limit)
        if any(passage.text and _is_page(passage) for passage in passages):
            return passages
        others = passages + others
    return others


def _passage(part: Part, page_limit: int) -> _Passage:
    text = part.text()
    links: list[str] = []
    is_blank = not text or text.isspace()
    if part.kind == "text/html":
        text, links = read_page(text[:page_limit], 3 * TEXT_LIMIT)
    text = _CIPHERTEXT.sub("", text).replace("\r", "").strip()[: 3 * TEXT_LIMIT]
    return _Passage(part, "" if _is_garbage(text) else folded(text).strip(), links, is_blank)


def _is_page(passage: _Passage) -> bool:
    return passage.part.kind == "text/html"


def _is_encrypted(parts: list[Part]) -> bool:
    return parts[0].kind.endswith(("/encrypted", "pkcs7-mime"))


def _is_garbage(text: str) -> bool:
    """Whether both its start and its middle are. Honest text may hold a key or a signature."""
    starts = (0, max(len(text) - _SAMPLE, 0) // 2)
    samples = (text[start : start + _SAMPLE] for start in starts)
    return all(3 * len(_GARBAGE.sub("", sample)) < 2 * len(sample) for sample in samples)


def _without_tracking_ids(text: str, limit: int) -> tuple[str, list[str]]:
    """The start of a text, and the hosts that it names."""
    text = text[: 2 * limit]
    pieces = _LINK.split(text)  # text, host, tracking id or None, text...
    if any(pieces[2::3]):
        text = _LINK.sub(r"://\1", text)
    return text[:limit], pieces[1::3]
