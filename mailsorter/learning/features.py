"""From a message to its features: hashes, each marked with the family that it belongs to."""

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, unique
from itertools import batched, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailsorter.learning.tokens import Tokens, grams, scrambled, words
from mailsorter.mail.addresses import organisation, respelt
from mailsorter.mail.content import Content, read
from mailsorter.mail.folding import folded
from mailsorter.mail.headers import HeaderBlock

Features = NDArray[np.uint32]  # sorted and distinct

FAMILY_BITS = 6
HASH_BITS = 32 - FAMILY_BITS
BATCH = 128  # messages hashed at once: enough to share NumPy's overhead, and still in the cache
OPENING_LENGTH = 550  # grams of 250 or of 800 characters were less accurate
HEADER_LENGTH = 300
ADDRESS_SIGNS = ".-+_"  # Without "@": a domain is then a word, and an address a pair of words.


@unique
class Family(IntEnum):
    """A kind of feature.

    Stored lessons hold these ids. To change what a family takes from a message, give it an id
    that has never been used, so that old features are not mistaken for new ones.
    """

    SENDER = 1
    RECIPIENTS = 2
    SUBJECT = 3
    HEADERS = 4
    WORDS = 5
    GRAMS = 6
    MARKUP = 7  # the hosts that it links to, and what is attached
    ROUTE = 8
    STEMS = 9
    PAIRS = 10
    SUBJECT_GRAMS = 11
    MAKING = 12


FAMILY_EDGES = np.arange(max(Family) + 2, dtype=np.uint32) << HASH_BITS


class Fields(NamedTuple):
    """The pieces of a message that features are taken from."""

    sender: str
    recipients: str
    subject: str
    header: str  # a line for each
    route: str
    link: str
    making: str
    opening: str
    text: str


# Only listed headers are read. A provider's filter stamps its verdict on all that is in Junk,
# and "clean" on all that is left to judge, under names that nobody can list. Dates, signatures
# and encodings are left out too: they say nothing about the next message.
SENDER_HEADERS = ("from", "reply-to", "sender", "return-path")
RECIPIENT_HEADERS = ("to", "cc")
DESCRIBING_HEADERS = (
    *("list-id", "mailing-list", "precedence", "auto-submitted", "organization"),
    *("x-mailer", "user-agent", "x-mimeole", "x-priority", "x-msmail-priority", "importance"),
)
TELLING_BY_PRESENCE = ("in-reply-to", "references", "list-unsubscribe", "list-post", "thread-index")

# Filters stamp subjects too, in any language: [SPAM], {Spam?}, ***SPAM***, Spam: and the like.
_TAG = r"\[+[^]]*\]+|\{[^}]*\}|\*+[^*]+\*+|[(<]?(?:\w+ )?(?:spam|junk)\??[:)>]"
_SUBJECT_TAGS = re.compile(rf"^(?:\s*(?:{_TAG}):?)+|\[[^]]*\]$", re.IGNORECASE)

# The sending program writes these, and servers on the way leave them in their order.
INITIALS = {"date": "d", "from": "f", "subject": "s", "message-id": "i", "mime-version": "m"}
LONGEST_ID = 100
FIXED_LENGTH = 8  # A shorter run is often a counter, whose length changes.

_PIECE = re.compile("([0-9A-Za-z]+)|[^-.]")


def family_of(features: Features) -> NDArray[np.uint32]:
    """The `Family` id of each feature."""
    return features >> np.uint32(HASH_BITS)


def by_family(features: Features) -> list[Features]:
    """A message's features, with those of each `Family` at its id."""
    edges = features.searchsorted(FAMILY_EDGES).tolist()
    return [features[start:end] for start, end in pairwise(edges)]


def extract(raw: bytes) -> Features:
    return extract_many([raw])[0]


def extract_many(raws: Sequence[bytes]) -> list[Features]:
    """The features of each message. Any bytes will do; only the first `READ_LIMIT` are read."""
    return features_of(map(read, raws))


def features_of(messages: Iterable[Content]) -> list[Features]:
    """The features of messages that have been read already."""
    found = []
    for batch in batched(map(fields_of, messages), BATCH):
        columns = [_by_message(family, tokens) for _, family, tokens in tokens_of(batch)]
        found += [_distinct(np.concatenate(row)) for row in zip(*columns, strict=True)]
    return found


def fields_of(message: Content) -> Fields:
    headers = message.headers
    subject = _SUBJECT_TAGS.sub("", folded(headers.text("subject")[:HEADER_LENGTH])).strip()
    present = headers.topmost
    described = [f"{h}: {headers.text(h)[:100]}" for h in DESCRIBING_HEADERS if h in present]
    described += filter(present.__contains__, TELLING_BY_PRESENCE)
    message_id = headers.text("message-id")[:HEADER_LENGTH]
    if host := message_id.partition("@")[2]:
        described.append(f"message-id: {host}")
    # What follows a hop's hosts is an id and a date. The last hops are the nearest to the sender.
    hops = [hop.partition(" id ")[0].partition(";")[0] for hop in headers.every_text("received")]
    opening = " ".join([subject, *message.text[:OPENING_LENGTH].split()])
    sender, reply_to = _values(headers, ("from",)), _values(headers, ("reply-to",))
    return Fields(
        sender=folded(_values(headers, SENDER_HEADERS)),
        recipients=_values(headers, RECIPIENT_HEADERS),
        subject=subject,
        header="\n".join(described),
        route=" ".join(hops)[-2 * HEADER_LENGTH :],
        link=" ".join(message.attachments + message.hosts)[:HEADER_LENGTH],
        making=making_of(headers, sender, message_id, reply_to, message.hosts),
        opening="" if message.is_unreadable else opening,
        text="" if message.is_unreadable else f"{subject} {message.text or '(empty)'}",
    )


def tokens_of(messages: Sequence[Fields]) -> Iterator[tuple[str, Family, Tokens]]:
    """What each family takes from which of the fields."""
    texts = dict(zip(Fields._fields, zip(*messages, strict=True), strict=True))
    for field, family, joiners in (
        ("sender", Family.SENDER, ADDRESS_SIGNS),
        ("recipients", Family.RECIPIENTS, ADDRESS_SIGNS),
        ("header", Family.HEADERS, ""),
        ("route", Family.ROUTE, ""),
        ("link", Family.MARKUP, ""),
    ):
        yield field, family, words(texts[field], joiners).with_pairs()
    yield "sender", Family.SENDER, words(texts["sender"])
    # Its few words would be drowned in a heading. Counting them three times only tied.
    yield "making", Family.MAKING, words(texts["making"], ADDRESS_SIGNS).doubled()
    yield "subject", Family.SUBJECT, words(texts["subject"])
    yield "subject", Family.SUBJECT_GRAMS, grams(texts["subject"])
    yield "opening", Family.GRAMS, grams(texts["opening"])
    text = words(texts["text"], loners=string.punctuation)
    yield "text", Family.WORDS, text
    yield "text", Family.STEMS, text.stems()
    yield "text", Family.PAIRS, text.pairs()


def as_features(family: Family, tokens: Tokens) -> NDArray[np.uint32]:
    """The feature that each token stands for."""
    marked = scrambled(tokens.hashes + np.uint32(family))
    marked >>= FAMILY_BITS
    marked |= np.uint32(family << HASH_BITS)
    return marked


def _by_message(family: Family, tokens: Tokens) -> list[NDArray[np.uint32]]:
    features = as_features(family, tokens)
    spans = zip(tokens.firsts.tolist(), tokens.lasts.tolist(), strict=True)
    return [features[first:last] for first, last in spans]


def _distinct(features: NDArray[np.uint32]) -> Features:
    """As `np.unique`, which takes many times as long."""
    features.sort()
    fresh = np.empty(len(features), np.bool_)
    fresh[:1] = True
    np.not_equal(features[1:], features[:-1], out=fresh[1:])
    return features.compress(fresh)


def _values(headers: HeaderBlock, names: Sequence[str]) -> str:
    return " ".join([headers.text(one)[:HEADER_LENGTH] for one in names if one in headers.topmost])


def making_of(
    header_names: Iterable[str], sender: str, message_id: str, reply_to: str, hosts: Sequence[str]
) -> str:
    """How it was made: a word for each trait, such as `id-n14.u16 links-to-other-domain`.

    Spam changes its words and its sender far more often than its software. It can copy a brand's
    name and text, but seldom the way in which the brand's mail is put together.
    """
    if "@" not in sender:
        return ""
    own = "." + organisation(_domain(sender))
    traits = ["header-order-" + "".join([INITIALS[one] for one in header_names if one in INITIALS])]
    if message_id:
        unique = message_id.partition("@")[0].lstrip("<")[:LONGEST_ID]
        traits.append("id-" + _PIECE.sub(_shape, unique))
        traits.append(_agreement("id-at", [_domain(message_id)], own))
    if hosts:
        traits.append(_agreement("links-to", hosts, own))
    if reply_to:
        traits.append(_agreement("replies-to", [_domain(reply_to)], own))
    return " ".join(traits)


def _shape(piece: re.Match[str]) -> str:
    """A run is a number, lower or upper hexadecimal, alphabetic or mixed. Odd signs are alike."""
    if not (run := piece[1]):
        return "_"
    if run.isdigit():
        kind = "n"
    elif not run.strip("0123456789abcdef"):
        kind = "l"
    elif not run.strip("0123456789ABCDEF"):
        kind = "u"
    else:
        kind = "a" if run.isalpha() else "m"
    return kind if len(run) < FIXED_LENGTH else f"{kind}{len(run)}"


def _agreement(what: str, hosts: Sequence[str], own: str) -> str:
    is_own = any(f".{respelt(host)}".endswith(own) for host in hosts)
    return f"{what}-own-domain" if is_own else f"{what}-other-domain"


def _domain(address: str) -> str:
    return address.rpartition("@")[2].partition(">")[0].strip().partition(" ")[0]
