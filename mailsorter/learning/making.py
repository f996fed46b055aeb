"""How a message was made: the habits of the program that sent it, and how its domains agree.

Spam changes its words and its sender far more often than its software. It can copy a brand's
name and text, but seldom the way in which the brand's mail is put together.
"""

import re
from collections.abc import Iterable, Sequence

from mailsorter.mail.addresses import organisation, respelt

# The sending program writes these, and servers on the way leave them in their order.
INITIALS = {"date": "d", "from": "f", "subject": "s", "message-id": "i", "mime-version": "m"}
LONGEST_ID = 100
FIXED_LENGTH = 8  # A shorter run is often a counter, whose length changes.

_PIECE = re.compile("([0-9A-Za-z]+)|[^-.]")


def making_of(
    header_names: Iterable[str], sender: str, message_id: str, reply_to: str, hosts: Sequence[str]
) -> str:
    """A word for each trait, such as `header-order-dfsim id-n14.u16 links-to-other-domain`."""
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
