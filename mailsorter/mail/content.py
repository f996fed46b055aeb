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
TEXT_LIMIT = 8000  # characters, shared among the text parts; 4,000 was less accurate
ENOUGH_TEXT = 1000  # characters; with these, the rest of a long text is not fetched
SHORT_TEXT = 200  # characters; so few may be a greeting or a footer, and not the message
COVER_NOTE = 80  # characters; beside so few, attached text is read too

_HOST = re.compile(r"://([\w.-]+)", re.ASCII)
_LINK = re.compile(_HOST.pattern + r"(/\S{60,})?", re.ASCII)  # A path that long is a tracking id.
_URL = re.compile(r"https?://[^\s<>\"]{1,300}")
_CIPHERTEXT = re.compile(r"-----BEGIN PGP MESSAGE-----.*?(?:-----END PGP MESSAGE-----|\Z)", re.S)
_ARMOUR = re.compile(r"[ \n]((?!\d{20})[A-Za-z0-9+/]{60,}|M[!-`]{60})")  # base64 or uuencode
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_SAMPLE = 400  # characters in which garbage is looked for


class Content(NamedTuple):
    headers: dict[str, list[str]]  # decoded, by lower-case name
    text: str
    hosts: list[str]  # that it links to
    attachments: list[str]  # the type and name of each part that is not text
    is_unreadable: bool  # It has a body, such as ciphertext or a picture, but gave no text.
    links: list[
        str
    ]  # the addresses of the links and pictures that are shown, and those in its text
    kinds: list[str]  # the MIME type of each part


class _Passage(NamedTuple):
    """What one text part shows."""

    part: Part
    text: str
    links: list[str]
    is_garbled: bool  # Ciphertext or garbage was left out of `text`.

    @property
    def is_page(self) -> bool:
        return bool(self.text) and self.part.kind == "text/html"


def read(raw: bytes) -> Content:
    """Read what can be read of any bytes."""
    parts = mime.parse(raw[:READ_LIMIT])
    passages = _passages(parts, 2 * TEXT_LIMIT)
    attachments = [
        f"{part.kind} {part.filename}"
        for part in parts
        if not part.kind.startswith(("text/", "multipart/"))
    ]
    shown = [passage.text for passage in passages if passage.text]
    is_garbled = any(passage.is_garbled and not passage.part.is_attached for passage in passages)
    if (is_garbled or _is_encrypted(parts)) and sum(map(len, shown)) < SHORT_TEXT:
        shown = []  # What is left is a footer, and not the message.
    texts = []
    links = [link for passage in passages for link in passage.links]
    hosts = _HOST.findall(" ".join(links))
    for whole in shown:
        text, named = _without_tracking_ids(whole, TEXT_LIMIT // len(shown))
        texts.append(text)
        hosts += named
        links += _URL.findall(whole) if named else ()
    return Content(
        headers=parts[0].headers,
        text="\n".join(texts),
        hosts=list(dict.fromkeys(hosts)),
        attachments=attachments,
        is_unreadable=not texts and not all(map(_is_blank, parts)),
        links=links,
        kinds=[part.kind for part in parts],
    )


def needs_more(start: bytes) -> bool:
    """Whether the text that a reader sees may lie beyond this start of a longer message."""
    parts = mime.parse(start)
    cut = parts[-1]
    if cut.end < len(cut.source) or _is_encrypted(parts):
        return False
    passages = _passages(parts, 2 * ENOUGH_TEXT)
    length = sum(len(passage.text) for passage in passages)
    if not length:
        return True
    in_alternative = any(
        one.kind == "multipart/alternative" and one.end == cut.end for one in parts
    )
    if in_alternative and not any(passage.is_page for passage in passages):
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


def _passages(parts: list[Part], limit: int) -> list[_Passage]:
    """The text parts that a reader is shown. Attached ones count only if the rest says little."""
    passages = _shown(parts[0], limit, pages=sum(part.kind == "text/html" for part in parts))
    if len(passages) < 2:
        return passages
    body = [passage for passage in passages if not passage.part.is_attached]
    if sum(len(passage.text) for passage in body) > COVER_NOTE:
        passages = body
    return sorted(passages, key=lambda passage: (passage.part.is_attached, not passage.is_page))


def _shown(part: Part, limit: int, pages: int) -> list[_Passage]:
    if part.kind.startswith("text/"):
        return [_passage(part, limit, pages)]
    if part.kind != "multipart/alternative":
        return [passage for child in part.children for passage in _shown(child, limit, pages)]
    # A reader is shown the last alternative in HTML, so any other may be a decoy.
    others: list[_Passage] = []
    for child in reversed(part.children):
        passages = _shown(child, limit, pages)
        if any(passage.is_page for passage in passages):
            return passages
        others = passages + others
    return others


def _passage(part: Part, limit: int, pages: int) -> _Passage:
    text = part.text()
    links: list[str] = []
    if part.kind == "text/html":
        text, links = read_page(text, limit, share=1 / pages)
    text, ciphertexts = _CIPHERTEXT.subn("", text)
    text = text.replace("\r", "").strip()[: 2 * limit]
    if _is_garbage(text):
        return _Passage(part, "", links, is_garbled=True)
    return _Passage(part, folded(text).strip(), links, is_garbled=ciphertexts > 0)


def _is_blank(part: Part) -> bool:
    return bool(part.children) or (part.kind.startswith("text/") and not part.content().strip())


def _is_encrypted(parts: list[Part]) -> bool:
    return any(part.kind.endswith(("/encrypted", "pkcs7-mime")) for part in parts)


def _is_garbage(text: str) -> bool:
    """Whether both its start and its middle are. Honest text may hold a key or a signature."""
    for start in (0, max(len(text) - _SAMPLE, 0) // 2):
        sample = text[start : start + _SAMPLE]
        is_binary = not sample.isascii() and 30 * len(_CONTROL.findall(sample)) > len(sample)
        undecoded = sample.count("\ufffd") + sum(map(len, _ARMOUR.findall(" " + sample)))
        if not is_binary and 3 * undecoded <= len(sample):
            return False
    return True


def _without_tracking_ids(text: str, limit: int) -> tuple[str, list[str]]:
    """The start of a text, and the hosts that it names."""
    text = text[: 2 * limit]
    pieces = _LINK.split(text)  # text, host, tracking id or None, text...
    if any(pieces[2::3]):
        text = _LINK.sub(r"://\1", text)
    return text[:limit], pieces[1::3]
