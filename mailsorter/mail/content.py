"""From MIME to what a reader sees, the same in every charset, transfer encoding and markup."""

import re
from functools import cached_property
from typing import NamedTuple

from mailsorter.mail import mime
from mailsorter.mail.headers import HeaderBlock
from mailsorter.mail.mime import Part
lazy from mailsorter.mail.folding import folded
lazy from mailsorter.mail.html import read_page

# The bytes of a message that are fetched: the first of these, and the next if it shows too little.
READ_STEPS = (64 << 10, 512 << 10, 4 << 20)
READ_LIMIT = READ_STEPS[-1]
TEXT_LIMIT = 8000  # characters, shared among the text parts; 4,000 was less accurate
ENOUGH_TEXT = 1000  # characters; with these, the rest of a long text is not fetched
SHORT_TEXT = 200  # characters; so few may be a greeting or a footer, and not the message
COVER_NOTE = 80  # characters; beside so few, attached text is read too

_HOST = re.compile(r"://([\w.-]+)", re.ASCII)
_LINK = re.compile(_HOST.pattern + r"(/\S{60,})?", re.ASCII)  # A path that long is a tracking id.
_CIPHERTEXT_START = "-----BEGIN PGP MESSAGE-----"
_CIPHERTEXT = re.compile(_CIPHERTEXT_START + r".*?(?:-----END PGP MESSAGE-----|\Z)", re.S)
# Base64 or uuencode. The look ahead soon passes over ordinary words.
_ARMOUR = re.compile(r"[ \n](?=[^ ]{60})((?!\d{20})[A-Za-z0-9+/]{60,}|M[!-`]{60})")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_SAMPLE = 400  # characters in which garbage is looked for


class Content(NamedTuple):
    headers: HeaderBlock
    text: str
    hosts: list[str]  # that it links to
    attachments: list[str]  # the type and name of each part that is not text
    is_unreadable: bool  # It has a body, such as ciphertext or a picture, but gave no text.
    page_links: list[str]  # the addresses of the links and pictures that its HTML shows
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


class _Start:
    """The start of a message, or all of it. Its text is read once, and only if it is asked for."""

    def __init__(self, raw: bytes) -> None:
        self.raw, self.parts = raw, mime.parse(raw)

    @cached_property
    def passages(self) -> list[_Passage]:
        return _passages(self.parts)


def read(raw: bytes) -> Content:
    """Read what can be read of any bytes."""
    return _content(_Start(raw[:READ_LIMIT]))


def read_enough(raw: bytes) -> tuple[bytes, Content]:
    """A whole message, `abridged` and then `read`, for the cost of one of the two."""
    start = _enough_of(raw)
    return _without_files(start), _content(start)


def abridged(raw: bytes) -> bytes:
    """As much of a message as would be fetched from a server, less what is never read of that."""
    return raw if len(raw) <= READ_STEPS[0] else _without_files(_enough_of(raw))


def read_if_enough(raw: bytes, step: int) -> tuple[bytes, Content] | None:
    """As `read_enough`, of what one of `READ_STEPS` has fetched. None if it takes the next."""
    start = _Start(raw)
    if step <= len(raw) < READ_LIMIT and _is_too_short(start):
        return None
    return _without_files(start), _content(start)


def _content(start: _Start) -> Content:
    parts, passages = start.parts, start.passages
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
    return Content(
        headers=parts[0].headers,
        text="\n".join(texts),
        hosts=list(dict.fromkeys(hosts)),
        attachments=attachments,
        is_unreadable=not texts and not all(map(_is_blank, parts)),
        page_links=links,
        kinds=[part.kind for part in parts],
    )


def _enough_of(raw: bytes) -> _Start:
    for step in READ_STEPS:
        start = _Start(raw[:step])
        if len(raw) <= step or step == READ_LIMIT or not _is_too_short(start):
            break
    return start


def _is_too_short(start: _Start) -> bool:
    """Whether the text that a reader sees may lie beyond this start of a longer message."""
    parts = start.parts
    cut = parts[-1]
    if cut.end < len(cut.source) or _is_encrypted(parts):
        return False
    passages = start.passages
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


def _without_files(start: _Start) -> bytes:
    """Less the pictures and files that lie past the first step, which identifies a message."""
    raw, kept, done = start.raw, [], 0
    for part in start.parts:
        first = max(part.start, READ_STEPS[0])
        is_read = part.children or part.kind.startswith("text/")
        if part.source is raw and not is_read and first < part.end:
            kept.append(raw[done:first])
            done = part.end
    return b"".join([*kept, raw[done:]])


def _passages(parts: list[Part]) -> list[_Passage]:
    """The text parts that a reader is shown. Attached ones count only if the rest says little."""
    passages = _shown(parts[0], pages=sum(part.kind == "text/html" for part in parts))
    if len(passages) < 2:
        return passages
    body = [passage for passage in passages if not passage.part.is_attached]
    if sum(len(passage.text) for passage in body) > COVER_NOTE:
        passages = body
    return sorted(passages, key=lambda passage: (passage.part.is_attached, not passage.is_page))


def _shown(part: Part, pages: int) -> list[_Passage]:
    if part.kind.startswith("text/"):
        return [_passage(part, pages)]
    if part.kind != "multipart/alternative":
        return [passage for child in part.children for passage in _shown(child, pages)]
    # A reader is shown the last alternative in HTML, so any other may be a decoy.
    others: list[_Passage] = []
    for child in reversed(part.children):
        passages = _shown(child, pages)
        if any(passage.is_page for passage in passages):
            return passages
        others = passages + others
    return others


def _passage(part: Part, pages: int) -> _Passage:
    text = part.text()
    links: list[str] = []
    if part.kind == "text/html":
        text, links = read_page(text, 2 * TEXT_LIMIT, share=1 / pages)
    if has_ciphertext := _CIPHERTEXT_START in text:
        text = _CIPHERTEXT.sub("", text)
    text = text.replace("\r", "").strip()[: 4 * TEXT_LIMIT]
    if _is_garbage(text):
        return _Passage(part, "", links, is_garbled=True)
    return _Passage(part, folded(text).strip(), links, is_garbled=has_ciphertext)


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
