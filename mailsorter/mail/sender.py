"""Who wrote a message: the names that its sender goes by, from narrow to wide.

One address often carries many people's mail, as an alias, a form, a shop platform or a list does.
No carrier is known by name here. They all show who wrote in the tag, the display name or Reply-To.
"""

import re
from typing import NamedTuple

from mailsorter.mail.addresses import canonical, organisation, respelt
from mailsorter.mail.decoding import decoded_header
from mailsorter.mail.headers import Headers
from mailsorter.mail.proof import FAILING, proof_of

LONGEST_NAME = 200  # characters of a display name or a List-Id

_MAILTO = re.compile(r"mailto:([^\s>?,]+)")
_OLD_STYLE_LIST = re.compile(r"(?:list )?([^\s@]++@[^\s;]+)")
_IN_THE_TAG = re.compile(r"[^+]*+\+([^=@]++)=([^=@]+\.[^=@]++)@")  # alias+kim=home.example@
_SIGNED_ENVELOPE = re.compile(r"\Aprvs=\w+=")
_VIA = re.compile(r"\bvia\b", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_PIECE = re.compile(r"[^\W_]+")


class Sender(NamedTuple):
    address: str  # in From, with its tag
    name: str  # the display name
    reply_to: str  # where an answer is to go, without any one-time token; empty if to `address`
    author: str  # the address of whoever the message claims has really written it, if another's
    proof: str  # see `mail/proof.py`
    relayed: bool  # whether it shows that `address` passes on other people's mail
    list_id: str
    posts_to: str  # the address at which its list takes posts
    is_post: bool  # whether it is part of a discussion on that list
    unsubscribe: str  # its List-Unsubscribe header

    # Names. Mail that fails its proof has its own, so that it spoils nothing for the rest.

    @property
    def exact(self) -> str:
        """The narrowest name, which is the one that a drag settles."""
        return self._name(f"{self.name.casefold()} <{self.address}> {self.reply_to}")

    @property
    def nameless(self) -> str:
        """The same with any display name."""
        return self._name(f"<{self.address}> {self.reply_to}")

    @property
    def carrier(self) -> str:
        """All that comes from the address, with any tag and by any author."""
        return self._name(canonical(self.address))

    @property
    def brand(self) -> str:
        """The display name at its domain, for a newsletter that varies its address."""
        local, _, host = self.address.rpartition("@")
        if not self.name or self.author or "+" in local:
            return ""
        # A platform gives each customer a subdomain, and each of them the same plain address.
        domain = organisation(host) if _DIGIT.search(local) else host
        return self._name(f"{self.name.casefold()} from {domain}")

    @property
    def newsletter(self) -> str:
        """Anyone can copy a List-Id, so it counts only together with the domain."""
        if not self.list_id or self.posts_to:
            return ""
        return self._name(f"list {self.list_id} from {organisation(self.address)}")

    @property
    def discussion(self) -> str:
        return f"list {self.list_id}" if self.is_post else ""

    @property
    def is_plain(self) -> bool:
        """Whether nothing shows that others write from the same address."""
        return not (self.relayed or self.author or self.address != canonical(self.address))

    @property
    def main_name(self) -> str:
        """The name under which `senders` counts the mail."""
        if self.posts_to:
            return self.discussion
        return (self._varying_brand or self.carrier) if self.is_plain else self.exact

    @property
    def histories(self) -> list[str]:
        """The names under which the message is remembered."""
        own = (self.exact, self.carrier, self._varying_brand) if self.address else ()
        return [name for name in (*own, self.discussion) if name]

    @property
    def leave_by(self) -> list[str]:
        """The addresses at which it takes requests to unsubscribe."""
        return list(map(respelt, _MAILTO.findall(self.unsubscribe.lower())))

    # For the owner to read

    @property
    def label(self) -> str:
        """The author, as briefly as tells them from others."""
        if self.author:
            return f"{self.author} via {self.address}"
        return self.in_full if self.relayed else self.address

    @property
    def main_label(self) -> str:
        return self.list_id if self.posts_to else self.label

    @property
    def in_full(self) -> str:
        """The narrowest name."""
        shown = f"{self.name} <{self.address}>" if self.name else self.address
        return f"{self.author} via {shown}" if self.author else shown

    @property
    def _varying_brand(self) -> str:
        return self.brand if self.unsubscribe and _DIGIT.search(self.address) else ""

    def _name(self, text: str) -> str:
        return f"{FAILING} {text}" if self.proof == FAILING else text


def sender_of(headers: Headers) -> Sender:
    encoded, shown = headers.from_mailboxes[0] if headers.from_mailboxes else ("", "")
    address, name = (
        respelt(shown),
        " ".join(decoded_header(encoded.encode()).split())[:LONGEST_NAME],
    )
    posts_to = _posting_address(headers)
    list_id = headers.text("list-id").rpartition("<")[2].strip("> ").lower()[:LONGEST_NAME]
    asked = _reply_to(headers, address, posts_to)
    reply_to = _without_token(asked, address)
    has_token = reply_to != asked

    is_rewritten = bool(_VIA.search(name)) or (bool(posts_to) and canonical(address) == posts_to)
    stated = _stated_author(headers, address, is_rewritten)
    # A company's mail often asks for answers at another of its own addresses.
    is_anothers = bool(asked) and (is_rewritten or organisation(asked) != organisation(address))
    is_a_desk = has_token and (is_rewritten or canonical(asked) != asked)
    author = stated or (canonical(asked) if is_anothers and not has_token else "")
    if is_rewritten and not author:
        author = _envelope_sender(headers, address, posts_to)

    answers = is_rewritten or is_a_desk or "in-reply-to" in headers
    is_post = bool(posts_to or (list_id and answers))
    is_grouped = bool(list_id) and headers.text("precedence").lower() == "list"
    is_grouped &= organisation(list_id) != organisation(address)
    return Sender(
        address,
        name,
        author or reply_to,
        author,
        proof_of(headers),
        relayed=bool(stated) or is_rewritten or is_a_desk or (is_grouped and not posts_to),
        list_id=list_id or posts_to,
        posts_to=posts_to,
        is_post=is_post,
        unsubscribe=headers.text("list-unsubscribe"),
    )


def _posting_address(headers: Headers) -> str:
    """Older list servers say so in headers of their own."""
    if "list-post" in headers:
        found = _MAILTO.search(headers.text("list-post").lower())
    else:
        found = _OLD_STYLE_LIST.match(headers.text("x-beenthere") or headers.text("mailing-list"))
    return canonical(found[1]) if found else ""


def _reply_to(headers: Headers, address: str, posts_to: str) -> str:
    """A list that asks for the answers itself says nothing of who wrote."""
    if "reply-to" not in headers:
        return ""
    the_lists = headers.addresses("to") if "list-id" in headers else []
    others = (respelt(one) for one in headers.addresses("reply-to") if one not in the_lists)
    return next((one for one in others if one not in (address, posts_to)), "")


def _without_token(reply_to: str, address: str) -> str:
    """A forum or a help desk takes each answer at an address of its own: `reply+1f3a@`."""
    if not reply_to:
        return ""
    local, _, domain = reply_to.rpartition("@")
    is_its_own = organisation(domain) == organisation(address)
    base, _, tag = local.partition("+")
    if is_its_own or _DIGIT.search(tag):
        local = base or local

    def masked(piece: re.Match[str]) -> str:
        # People have numbers in their addresses too, but seldom such long ones.
        longest = 15 if piece.start() == 0 else 0 if is_its_own else 7
        return "*" if len(piece[0]) > longest and _DIGIT.search(piece[0]) else piece[0]

    return f"{_PIECE.sub(masked, local)}@{domain}"


def _stated_author(headers: Headers, address: str, is_rewritten: bool) -> str:
    """Where From has not been rewritten, Resent-From names whoever passed the message on."""
    if tagged := _IN_THE_TAG.match(address):
        return f"{tagged[1]}@{tagged[2]}"
    fields = ["x-original-from", "x-original-sender", *["resent-from"] * is_rewritten]
    author = next(map(respelt, headers.addresses(*fields)), "")
    return "" if canonical(author) == canonical(address) else author


def _envelope_sender(headers: Headers, address: str, posts_to: str) -> str:
    """Mailman 3 notes it. It may bear a signature that changes daily."""
    found = (canonical(_SIGNED_ENVELOPE.sub("", one)) for one in headers.addresses("x-mailfrom"))
    return next((one for one in found if one not in (canonical(address), posts_to)), "")


class Sent(NamedTuple):
    """What a message that the owner sent says about them."""

    message_id: str
    sent_from: str  # the owner's address, canonical
    recipients: list[str]  # with their tags
    is_personal: bool  # An automatic reply is not, and nor is a request to unsubscribe.


def as_sent(headers: Headers) -> Sent:
    """A forwarded invitation or a redirected message still has its first author in From."""
    author = canonical(headers.sender)
    fields = ("resent-to",) if "resent-from" in headers else ("to", "cc", "bcc")
    return Sent(
        headers.message_id or headers.fingerprint.hex(),
        next(map(canonical, headers.addresses("resent-from", "sender")), author),
        list(map(respelt, headers.addresses(*fields))),
        not (headers.is_automatic or headers.subject.lower().startswith("unsubscribe")),
    )
