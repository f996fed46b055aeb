"""What `Authentication-Results` headers (RFC 8601) prove about the address in From."""

import re
from itertools import takewhile

from mailsorter.mail.addresses import organisation
from mailsorter.mail.headers import Headers

# Any other proof is the name of the server that has verified the sender's domain.
UNPROVEN, FAILING = "", "(failing)"

MOST_RESULTS = 20  # headers, from the top. The owner's server writes its own above any others.

# Quoted text and comments say nothing. One that is never closed runs to the end, so that no
# character is read twice.
_ASIDE = re.compile(r'"(?:[^"\\]++|\\.?)*+"?|\([^()]*+\)')
_METHOD = re.compile(r"\s*+(\w++)\s*+=\s*+(\w++)")
_SIGNER = re.compile(r"header\.[di]\s*+=\s*+(\S+)")
_ENFORCED = re.compile(r"policy\.dmarc\s*+=\s*+(?:reject|quarantine)")
_NAMELESS = "server"  # Microsoft's header does not say who wrote it.


def proof_of(headers: Headers) -> str:
    if len({mailbox.address for mailbox in headers.from_mailboxes}) != 1:
        return FAILING
    fields = headers.every("authentication-results")[:MOST_RESULTS]
    results = [_ASIDE.sub("", field).lower() for field in fields]
    if not results:
        return UNPROVEN
    # Some providers write a header for each check, so a failure counts in any of them.
    if any(_is_failure(*outcome) for outcome in _outcomes("dmarc", results)):
        return FAILING
    # A forger can write a pass too, but only below the results of the owner's server. If that
    # server writes none, the forger's name a verifier that the real sender's mail never has.
    server = _author_of(results[0])
    own = list(takewhile(lambda result: _author_of(result) == server, results))
    return server if _passes(own, organisation(headers.sender)) else UNPROVEN


def _is_failure(result: str, details: str) -> bool:
    """Stalwart says `none` of mail that nothing vouches for, whatever its domain demands."""
    return result == "fail" or (result == "none" and bool(_ENFORCED.search(details)))


def _passes(results: list[str], domain: str) -> bool:
    if any(result in ("pass", "bestguesspass") for result, _ in _outcomes("dmarc", results)):
        return True
    signed = " ".join(details for result, details in _outcomes("dkim", results) if result == "pass")
    return domain in map(organisation, _SIGNER.findall(signed))


def _outcomes(method: str, results: list[str]) -> list[tuple[str, str]]:
    """The result and the whole text of each check by this method."""
    checks = (_METHOD.match(check) for check in ";".join(results).split(";"))
    return [(check[2], check.string) for check in checks if check and check[1] == method]


def _author_of(result: str) -> str:
    first = result.partition(";")[0].split()
    return organisation(first[0]) if first and "=" not in first[0] else _NAMELESS
