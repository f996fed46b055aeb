"""What `init` suggests for the common providers. Nothing else decides anything by provider."""

import re
from dataclasses import dataclass

from mailsorter.config.kinds import is_loopback


@dataclass(frozen=True)
class Provider:
    name: str
    domains: str  # with spaces between; * is .com or a country's ending, such as .co.uk
    host: str
    advice: str
    port: int = 993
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
        oauth2="google",
    ),
    Provider(
        "Microsoft",
        "outlook.* hotmail.* live.* msn.com",
        "outlook.office365.com",
        "It takes only OAuth2. Register an app at https://entra.microsoft.com to get a client id. "
        "An app for personal accounts alone needs --tenant consumers.",
        oauth2="microsoft",
        takes_passwords=False,
    ),
    Provider(
        "iCloud",
        "icloud.com me.com mac.com",
        "imap.mail.me.com",
        _APP_PASSWORD + "https://account.apple.com",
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
    ),
)


def provider_of_address(address: str) -> Provider | None:
    domain = address.rpartition("@")[2].lower()
    spellings = {domain, re.sub(r"(\.com?)?\.(com|[a-z]{2})$", ".*", domain)}
    return next((one for one in PROVIDERS if spellings & set(one.domains.split())), None)


def provider_of_host(host: str) -> Provider | None:
    """For an address at the owner's own domain. A loopback host could be anything."""
    return next((one for one in PROVIDERS if one.host == host and not is_loopback(host)), None)
