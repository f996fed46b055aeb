"""Which server `init` suggests: a common provider's, or the one that a domain's DNS names.

Nothing else decides anything by provider.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

lazy import dns.exception
lazy import dns.resolver

from mailsorter.config import kinds
from mailsorter.mail.addresses import is_on

DNS_TIMEOUT = 3  # seconds, for all the questions together


@dataclass(frozen=True)
class Provider:
    name: str
    domains: str  # with spaces between; * is .com or a country's ending, such as .co.uk
    host: str
    advice: str
    port: int = 993
    security: str = "tls"
    exchangers: str = ""  # the domains of the MX hosts that its customers' own domains use
    oauth2: str | None = None
    takes_passwords: bool = True


_APP_PASSWORD = "It needs an app password, not your usual one. Make one at "
_TURN_ON_IMAP = "First turn on IMAP access in the settings of its web mail."
_AUTHORISATION_CODE = _TURN_ON_IMAP + " The code that it then shows is the password."

PROVIDERS = (
    Provider(
        "Gmail",
        "gmail.com googlemail.com",
        "imap.gmail.com",
        "It needs OAuth2 or an app password, from https://myaccount.google.com/apppasswords",
        exchangers="google.com googlemail.com",
        oauth2="google",
    ),
    Provider(
        "Microsoft",
        "outlook.* hotmail.* live.* msn.com",
        "outlook.office365.com",
        "It takes only OAuth2. Register an app at https://entra.microsoft.com to get a client id. "
        "An app for personal accounts alone needs --tenant consumers.",
        exchangers="outlook.com mx.microsoft",
        oauth2="microsoft",
        takes_passwords=False,
    ),
    Provider(
        "iCloud",
        "icloud.com me.com mac.com",
        "imap.mail.me.com",
        _APP_PASSWORD + "https://account.apple.com",
        exchangers="mail.icloud.com",
    ),
    Provider("Yahoo! JAPAN", "yahoo.co.jp ymail.ne.jp", "imap.mail.yahoo.co.jp", _TURN_ON_IMAP),
    Provider(
        "Yahoo",
        "yahoo.* ymail.com rocketmail.com",
        "imap.mail.yahoo.com",
        _APP_PASSWORD + "https://login.yahoo.com/account/security",
    ),
    Provider(
        "AOL", "aol.com", "imap.aol.com", _APP_PASSWORD + "https://login.aol.com/account/security"
    ),
    Provider(
        "Fastmail",
        "fastmail.*",
        "imap.fastmail.com",
        _APP_PASSWORD + "Settings > Privacy & Security.",
        exchangers="messagingengine.com",
    ),
    Provider(
        "GMX",
        "gmx.de gmx.net gmx.at gmx.ch gmx.eu gmx.biz gmx.org gmx.info",
        "imap.gmx.net",
        _TURN_ON_IMAP,
    ),
    Provider("GMX", "gmx.*", "imap.gmx.com", _TURN_ON_IMAP),
    Provider("WEB.DE", "web.de", "imap.web.de", _TURN_ON_IMAP),
    Provider("NetEase", "163.com", "imap.163.com", _AUTHORISATION_CODE),
    Provider("NetEase", "126.com", "imap.126.com", _AUTHORISATION_CODE),
    Provider(
        "Proton",
        "proton.me protonmail.com protonmail.ch pm.me",
        "127.0.0.1",
        "It needs Proton Mail Bridge on this machine: use Bridge's password and its certificate.",
        port=1143,
        security="starttls",
        exchangers="protonmail.ch",
    ),
)


def provider_of_address(address: str) -> Provider | None:
    domain = address.rpartition("@")[2].lower()
    spellings = {domain, re.sub(r"(\.com?)?\.(com|[a-z]{2})$", ".*", domain)}
    return next((one for one in PROVIDERS if spellings & set(one.domains.split())), None)


def provider_of_host(host: str) -> Provider | None:
    """For an address at the owner's own domain. A loopback host could be anything."""
    return next(
        (one for one in PROVIDERS if one.host == host and not kinds.is_loopback(host)), None
    )


class Server(NamedTuple):
    host: str
    port: int
    security: str
    provider: Provider | None
    source: str = ""  # the DNS record that led to it, if one did

    @classmethod
    def of(cls, provider: Provider, source: str = "") -> Server:
        return cls(provider.host, provider.port, provider.security, provider, source)


def server_in_dns(domain: str) -> Server | None:
    """By the SRV records of RFC 6186, or else by an MX host that belongs to a known provider."""
    names = f"_imaps._tcp.{domain}", f"_imap._tcp.{domain}", domain
    with ThreadPoolExecutor() as pool:
        tls, starttls, exchangers = pool.map(_records, names, ("SRV", "SRV", "MX"))
    offers = [(one, "tls") for one in tls] + [(one, "starttls") for one in starttls]
    for record, security in sorted(offers, key=lambda offer: offer[0].priority):
        with suppress(ValueError):  # A target of "." says that there is no such service.
            host, port = kinds.host(_host_in(record.target)), kinds.port(str(record.port))
            return Server(host, port, security, provider_of_host(host), "its SRV record")
    for record in exchangers[:1]:  # A backup may be with a provider that holds no mailbox.
        host = _host_in(record.exchange)
        for provider in PROVIDERS:
            if is_on(provider.exchangers.split(), host):
                return Server.of(provider, f"its MX record, {host}")
    return None


def _records(name: str, kind: str) -> list[Any]:
    """With the preferred ones first. A failure is no answer, since `init` can always ask."""
    try:
        answer = dns.resolver.resolve(name, kind, search=False, lifetime=DNS_TIMEOUT)
    except dns.exception.DNSException:
        return []
    return answer.rrset.processing_order() if answer.rrset else []


def _host_in(name: object) -> str:
    return str(name).lower().removesuffix(".")
