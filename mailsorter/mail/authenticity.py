"""What `Authentication-Results` headers (RFC 8601) say about the address in From."""

import re
from itertools import takewhile

from mailsorter.mail.addresses import canonical, organisation
from mailsorter.mail.headers import Headers

_ASIDE = re.compile(r'"(?:[^"\\]|\\.)*"|\([^()]*\)')  # Quoted text and comments say nothing.
_DMARC = re.compile(r"(?:^|;)\s*dmarc\s*=\s*(\w+)")
_SIGNED_BY = re.compile(r"(?:^|;)\s*dkim\s*=\s*pass\b[^;]*?header\.[di]\s*=\s*([^\s;]+)")
_SIGNING_DOMAIN = re.compile(r"(?:^|;)\s*d\s*=\s*([^\s;]+)")
_NAMELESS = "server"  # Microsoft's header does not say who wrote it.


def fails_dmarc(headers: Headers) -> bool:
    """Every result is read, since some providers write a header for each check."""
    return any("fail" in _DMARC.findall(result) for result in _results(headers))


def may_be_forged(headers: Headers) -> bool:
    senders = {mailbox.address for mailbox in headers.from_mailboxes}
    return (
        len(senders) != 1
        or fails_dmarc(headers)
        or canonical(headers.sender) == canonical(headers.text("delivered-to").strip("<>"))
    )


def verifier(headers: Headers) -> str:
    """The domain of the server which says that the sender's domain sent it. Empty if none does.

    A forger can write results too, but only below those of the owner's server. If that server
    writes none, the forger's name a verifier that the real sender's mail never has.
    """
    results = _results(headers)
    if not results:
        return ""
    server, domain = _author_of(results[0]), organisation(headers.sender)
    own = ";".join(takewhile(lambda result: _author_of(result) == server, results))
    if dmarc := [found for found in _DMARC.findall(own)[:1] if found != "none"]:
        return server if dmarc == ["pass"] else ""
    return server if domain in map(organisation, _SIGNED_BY.findall(own)) else ""


def signer(headers: Headers) -> str:
    """The domain that claims to have signed it: the sender's own, if that is among them."""
    domain = organisation(headers.sender)
    claims = map(_SIGNING_DOMAIN.search, headers.every("dkim-signature"))
    signers = [organisation(claim[1]) for claim in claims if claim]
    return domain if domain in signers or not signers else signers[0]


def _results(headers: Headers) -> list[str]:
    return [_ASIDE.sub("", result).lower() for result in headers.every("authentication-results")]


def _author_of(result: str) -> str:
    first = result.partition(";")[0].split()
    return organisation(first[0]) if first and "=" not in first[0] else _NAMELESS
