"""Who a message is from, whatever the spelling of the address and behind whatever list."""

import re
from functools import lru_cache
from typing import NamedTuple

from mailsorter.mail.addresses import canonical, organisation
from mailsorter.mail.authenticity import may_be_forged, signer, verifier
from mailsorter.mail.encoded_words import decoded
from mailsorter.mail.headers import Headers

# Where Google Groups, Sympa and Mailman put the author when they rewrite From. Others use Reply-To.
_AUTHOR_HEADERS = ("x-original-from", "x-original-sender", "x-mailfrom")
_MAILTO = re.compile(r"mailto:([^\s>?,]+)")
_OLD_STYLE = re.compile(r"(?:list )?([^\s@]+@[^\s;]+)")
_DIGIT = re.compile(r"\d")


class Origin(NamedTuple):
    """The names under which a message's sender is known. Those that do not apply are empty."""

    sender: str  # a canonical address
    via: str  # the list's address, if a list has put that in From
    forged: bool  # whether there is a reason to doubt that the sender wrote it
    verifier: str  # the server that vouches for it, if one does
    discussion: str = ""  # the id of a list that people post to
    newsletter: str = ""  # the id of any other list
    brand: str = ""  # the display name and the sender's domain, if the address may vary
    signed_brand: str = ""  # the same with another domain that signs it; it has no history

    @property
    def main_name(self) -> str:
        """The one name under which the owner is shown this mail."""
        varies = self.brand and _DIGIT.search(self.sender)
        return self.discussion or (self.brand if varies else self.sender)

    @property
    def label(self) -> str:
        return self.discussion.removeprefix("list ") or self.sender

    @property
    def names(self) -> list[str]:
        """Each history that the message is a part of, the most telling first."""
        own = () if self.forged else (self.newsletter, self.sender, self.via, self.brand)
        return [name for name in (self.discussion, *own) if name]


@lru_cache(maxsize=1)  # Several rules ask about the same message in turn.
def origin_of(headers: Headers) -> Origin:
    shown, vouched_by = canonical(headers.sender), verifier(headers)
    sender, via = (_author(headers, shown), shown) if _list_rewrote_from(headers) else (shown, "")
    origin = Origin(sender, via, may_be_forged(headers), vouched_by)
    posted_to = posting_address(headers)
    list_name = f"list {found}" if (found := _list_id(headers) or posted_to) else ""
    if list_name and (via or posted_to or "in-reply-to" in headers):
        return origin._replace(discussion=list_name)
    domain = organisation(headers.sender)
    signed_by = domain if vouched_by else signer(headers)
    return origin._replace(
        newsletter=list_name,
        brand=_brand(headers, domain),
        signed_brand=_brand(headers, signed_by) if signed_by != domain else "",
    )


def is_list_mail(headers: Headers) -> bool:
    return "list-id" in headers or bool(posting_address(headers))


def is_mailing(headers: Headers) -> bool:
    return "list-unsubscribe" in headers or "list-id" in headers


def _list_id(headers: Headers) -> str:
    return headers.text("list-id").rpartition("<")[2].strip("> ").lower()


def posting_address(headers: Headers) -> str:
    """Where posts to its list go. Older list servers say so in headers of their own."""
    if "list-post" in headers:
        found = _MAILTO.search(headers.text("list-post").lower())
    else:
        found = _OLD_STYLE.match(headers.text("x-beenthere") or headers.text("mailing-list"))
    return canonical(found[1]) if found else ""


def _list_rewrote_from(headers: Headers) -> bool:
    if not headers.from_mailboxes:
        return False
    name, address = headers.from_mailboxes[0]
    if canonical(address) == posting_address(headers) or _is_a_forum(headers, address):
        return True
    says_via = " via " in name.replace("_", " ")  # An encoded word writes a space as "_".
    return says_via and (is_list_mail(headers) or address in headers.addresses("to", "cc"))


def _is_a_forum(headers: Headers, shown: str) -> bool:
    """A forum or a code host takes posts by tokens, and sends them all from its own address."""
    if not (posted_to := posting_address(headers)):
        return False
    replies = headers.addresses("reply-to")
    return any(_is_token(one, shown) and canonical(one) == posted_to for one in replies)


def _author(headers: Headers, list_address: str) -> str:
    replies = (one for one in headers.addresses("reply-to") if not _is_token(one, list_address))
    named = map(canonical, (*headers.addresses(*_AUTHOR_HEADERS), *replies))
    the_lists = list_address, posting_address(headers)
    # If the list hides the address, the name still keeps its authors apart.
    by_name = f"{headers.from_mailboxes[0].name.lower()} <{list_address}>"
    return next((address for address in named if address not in the_lists), by_name)


def _is_token(address: str, list_address: str) -> bool:
    """A forum takes each reply at an address of its own, such as `replies+1f3a@`."""
    return "+" in address and organisation(address) == organisation(list_address)


def _brand(headers: Headers, domain: str) -> str:
    """A shop's receipts bear the name of its newsletter, but come from a plain, fixed address."""
    if not (headers.from_mailboxes and headers.from_mailboxes[0].name):
        return ""
    name, address = headers.from_mailboxes[0]
    if not (is_mailing(headers) or _DIGIT.search(address)):
        return ""
    return f"{decoded(name.encode()).casefold()} from {domain}"
