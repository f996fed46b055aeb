"""Requests to the authorization server, and what its refusals mean."""

import json
import ssl
from base64 import b64encode
from http.client import HTTPException
from typing import Any
from urllib import request
from urllib.parse import parse_qsl, quote_plus, urlencode, urlsplit

from mailsorter.config import Account, OAuth2
from mailsorter.config.kinds import is_loopback
from mailsorter.config.passwords import read_secret_file
from mailsorter.errors import ConnectionLost, LoginRefused, UsageError
from mailsorter.imap.connection import trust_also

TIMEOUT = 30  # seconds
LONGEST_REPLY = 1_000_000
SECRET_FIELDS = ("client_secret", "code", "code_verifier", "device_code", "refresh_token")
PASSING_ERRORS = ("server_error", "temporarily_unavailable")

Reply = dict[str, Any]


class Refusal(LoginRefused):
    def __init__(self, code: str, description: str) -> None:
        super().__init__(f"the OAuth2 server answered {code}{description and f' ({description})'}")
        self.code = code


def settings_of(account: Account) -> OAuth2:
    if not account.oauth2:
        raise UsageError(f"{account.name} has no oauth2 block, so there is no need to sign in.")
    return account.oauth2


def client_secret(account: Account) -> str | None:
    settings = settings_of(account)
    if settings.client_secret_file:
        return read_secret_file(settings.client_secret_file, account.config_path)
    return settings.client_secret


def post(account: Account, url: str, form: str) -> Reply:
    """A client secret goes in the form, and if that is refused, by HTTP Basic (RFC 6749 2.3.1)."""
    fields = dict(parse_qsl(form))
    try:
        return _post(account, url, form, {})
    except Refusal as refusal:
        if refusal.code != "invalid_client" or "client_secret" not in fields:
            raise
        login = ":".join(map(quote_plus, (fields["client_id"], fields.pop("client_secret"))))
        basic = {"Authorization": f"Basic {b64encode(login.encode()).decode()}"}
        return _post(account, url, urlencode(fields), basic)


def _post(account: Account, url: str, form: str, headers: dict[str, str]) -> Reply:
    """Only a refusal in OAuth2's own words is final. A proxy's error page is worth a retry."""
    host = urlsplit(url).hostname or ""
    call = request.Request(url, form.encode(), {"Accept": "application/json", **headers})
    try:
        with _opener(account, host).open(call, timeout=TIMEOUT) as response:
            reply = _json_object(response.read(LONGEST_REPLY))
    except (OSError, HTTPException) as error:
        reason = error if isinstance(error, OSError) else "its reply is broken"
        raise ConnectionLost(f"cannot reach the OAuth2 server {host}: {reason}") from None

    code = reply.get("error") or ("invalid_client" if response.status == 401 else None)
    busy = response.status >= 500 or response.status == 429 or code in PASSING_ERRORS
    if code and not busy:
        description = str(reply.get("error_description") or "")
        description = _without_secrets(description, form, client_secret(account), *headers.values())
        raise Refusal(str(code), description.partition("\n")[0].strip()[:300])
    if busy or response.status != 200 or not reply:
        pause = response.headers.get("Retry-After", "")
        raise ConnectionLost(
            f"the OAuth2 server {host} gave no usable answer (HTTP {response.status})",
            retry_after=min(float(pause), 3600) if pause.isdecimal() else 0,
        )
    return reply


def _opener(account: Account, host: str) -> request.OpenerDirector:
    trust = ssl.create_default_context()
    if account.ca_file:
        trust_also(trust, account.ca_file)
    # A loopback address may be plain HTTP, which must not leave the machine through a proxy.
    proxies = request.ProxyHandler({} if is_loopback(host) else None)
    # Unlike the default opener, this one follows no redirect and returns the reply to a refusal.
    opener = request.OpenerDirector()
    for handler in proxies, request.HTTPHandler(), request.HTTPSHandler(context=trust):
        opener.add_handler(handler)
    return opener


def _json_object(body: bytes) -> Reply:
    try:
        value = json.loads(body)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _without_secrets(text: str, form: str, *others: str | None) -> str:
    """Some servers quote the token that they refuse."""
    in_form = (value for name, value in parse_qsl(form) if name in SECRET_FIELDS)
    for secret in filter(None, (*in_form, *others)):
        text = text.replace(secret, "...")
    return text
