"""Who a message is from, whatever the spelling of the address and behind whatever list."""

from typing import NamedTuple

from mailsorter.mail.addresses import canonical
from mailsorter.mail.authenticity import may_be_forged, verifier
from mailsorter.mail.headers import Headers

# Where Google Groups, Sympa and Mailman put the author when they rewrite From, best first.
_AUTHOR_HEADERS = ("x-original-from", "x-original-sender", "x-mailfrom", "reply-to")


class Origin(NamedTuple):
    sender: str  # a canonical address
    via: str  # the list's address, if a list has put that in From
    forged: bool  # whether there is a reason to doubt that the sender wrote it
    verifier: str  # the server that vouches for it, if one does

    @property
    def senders(self) -> list[str]:
        """Whose history the message is a part of."""
        return [] if self.forged else [sender for sender in (self.sender, self.via) if sender]


def origin_of(headers: Headers) -> Origin:
    shown = canonical(headers.sender)
    sender, via = (_author(headers, shown), shown) if _list_rewrote_from(headers) else (shown, "")
    return Origin(sender, via, may_be_forged(headers), verifier(headers))


def is_list_mail(headers: Headers) -> bool:
    return "list-id" in headers or "list-post" in headers


def _list_rewrote_from(headers: Headers) -> bool:
    if not headers.from_mailboxes:
        return False
    name, address = headers.from_mailboxes[0]
    if f"mailto:{address}" in headers.text("list-post").lower():
        return True
    says_via = " via " in name.replace("_", " ")  # An encoded word writes a space as "_".
    return says_via and (is_list_mail(headers) or address in headers.addresses("to", "cc"))


def _author(headers: Headers, list_address: str) -> str:
    named = map(canonical, headers.addresses(*_AUTHOR_HEADERS))
    # If the list hides the address, the name still keeps its authors apart.
    by_name = f"{headers.from_mailboxes[0].name.lower()} <{list_address}>"
    return next((address for address in named if address != list_address), by_name)
