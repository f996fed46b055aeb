"""Mail addresses: reading them from a header, and telling when two spellings are one address."""

import unicodedata
from collections.abc import Collection
from contextlib import suppress
from email import utils
from functools import cache, lru_cache
from typing import NamedTuple

lazy from publicsuffixlist import PublicSuffixList

LONGEST_ADDRESS = 320


class Mailbox(NamedTuple):
    name: str  # the display name, still encoded
    address: str  # in lower case


def mailboxes(header: str) -> tuple[Mailbox, ...]:
    """Pass the header undecoded, since a decoded display name could pass for an address."""
    return _recent_mailboxes(header) if len(header) < LONGEST_ADDRESS else _read_mailboxes(header)


def _read_mailboxes(header: str) -> tuple[Mailbox, ...]:
    try:
        found = utils.getaddresses([header], strict=False)  # or one slip drops them all
    except RecursionError:  # Comments or groups are nested hundreds deep.
        return ()
    return tuple(Mailbox(name, address.lower()) for name, address in found if _is_address(address))


# Most mail is from someone who has written before, and to the same few addresses.
_recent_mailboxes = lru_cache(maxsize=2048)(_read_mailboxes)


@lru_cache(maxsize=4096)
def canonical(address: str) -> str:
    """One spelling for each address: lower case, with no +tag, and its domain in Unicode."""
    local, at, domain = respelt(address).rpartition("@")
    return (local.partition("+")[0] or local) + at + domain


def respelt(address: str) -> str:
    """An address or a domain in lower case, with each xn-- label in Unicode."""
    local, at, domain = address.lower().rpartition("@")
    if "xn--" in domain:
        domain = ".".join(map(_unicode_label, domain.split(".")))
    return unicodedata.normalize("NFC", local + at + domain.rstrip("."))


def is_on(entries: Collection[str], address: str) -> bool:
    """Whether a list of `respelt` addresses and domains covers an address.

    A domain covers its subdomains, and an address with no +tag covers all its tags.
    """
    return any(entry in entries for entry in entries_covering(address))


def entries_covering(address: str) -> list[str]:
    exact = respelt(address)
    labels = exact.rpartition("@")[2].split(".")[-8:]
    return [exact, canonical(exact), *(".".join(labels[n:]) for n in range(len(labels)))]


@lru_cache(maxsize=4096)
def organisation(host: str) -> str:
    """The domain that was registered: `shop.co.uk` for `news@mail.shop.co.uk`."""
    domain = respelt(host).rpartition("@")[2]
    if domain.count(".") < 2:  # This spares loading the list.
        return domain
    return _public_suffixes().privatesuffix(domain) or domain


@cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList(accept_encoded_idn=False)  # `respelt` has decoded the domain.


def _is_address(text: str) -> bool:
    local, _, domain = text.rpartition("@")
    return bool(local and domain) and len(text) <= LONGEST_ADDRESS


def _unicode_label(label: str) -> str:
    with suppress(UnicodeError):
        if label.startswith("xn--"):
            decoded = label[4:].encode().decode("punycode")
            # Without these checks, `xn--shop-` would pass for `shop`.
            return decoded if decoded.isprintable() and not decoded.isascii() else label
    return label
