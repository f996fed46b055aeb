"""The two ways to ask for the owner's consent. Both work on a machine with no browser."""

import select
import sys
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from oauthlib.common import add_params_to_uri, generate_token
from oauthlib.oauth2 import (
    DeviceClient,
    MismatchingStateError,
    MissingCodeError,
    OAuth2Error,
    WebApplicationClient,
)

from mailsorter.config import Account
from mailsorter.errors import AccountError, ConnectionLost, UsageError
from mailsorter.imap.oauth.endpoint import Refusal, Reply, client_secret, post, settings_of

PATIENCE = 15 * 60  # seconds to wait for the owner
TOO_LATE = "nobody signed in in time. Try again."
# oauthlib takes only https addresses, which loopback ones are not. So it is given queries alone.
ANY_HTTPS = "https://localhost/"

Say = Callable[[str], None]


def by_device_code(account: Account, say: Say) -> Reply:
    """RFC 8628: the owner types a short code on any device, while this polls."""
    settings = settings_of(account)
    secret = client_secret(account)
    fields = {"client_id": settings.client_id, "client_secret": secret, "scope": settings.scope}
    form = urlencode({name: value for name, value in fields.items() if value})
    offer = post(account, settings.device_url or "", form)
    try:
        say(f"On any device, open {offer['verification_uri']}")
        say(f"and sign in as {account.username} with the code {offer['user_code']}")
        pause = float(offer.get("interval", 5))
        deadline = time.monotonic() + float(offer.get("expires_in", PATIENCE))
        form = DeviceClient(settings.client_id).prepare_request_body(
            offer["device_code"], include_client_id=True, client_secret=secret
        )
    except KeyError, TypeError, ValueError:
        raise AccountError("device_url did not offer a device code. Check it.") from None

    while time.monotonic() < deadline:
        time.sleep(pause)
        try:
            return post(account, settings.token_url, form)
        except ConnectionLost as error:
            say(f"Still waiting: {error}")
            pause *= 2
        except Refusal as refusal:
            if refusal.code not in ("authorization_pending", "slow_down"):
                raise
            pause += 5 if refusal.code == "slow_down" else 0
    raise AccountError(TOO_LATE)


def by_redirect(account: Account, say: Say, port: int = 0) -> Reply:
    """RFC 8252, with PKCE: the browser brings a code back, or the owner pastes its address."""
    settings = settings_of(account)
    if not settings.authorize_url:
        raise UsageError(f"{account.name} has no authorize_url, so a browser cannot sign in.")
    client = WebApplicationClient(settings.client_id)
    state, verifier = generate_token(), client.create_code_verifier(96)
    # Google gives a refresh token only when asked, and only with its consent page shown.
    extras = {"access_type": "offline", "prompt": "consent"}

    with _Listener(port) as listener:
        # Microsoft's portal lets an app register localhost, but not 127.0.0.1.
        host = "localhost" if settings.provider == "microsoft" else "127.0.0.1"
        redirect_uri = f"http://{host}:{listener.server_address[1]}/"
        question = client.prepare_request_uri(
            ANY_HTTPS,
            redirect_uri,
            settings.scope,
            state,
            client.create_code_challenge(verifier, "S256"),
            "S256",
            login_hint=account.username,
            **(extras if settings.provider == "google" else {}),
        )
        say(f"Open this address in a browser, and sign in as {account.username}:")
        say(add_params_to_uri(settings.authorize_url, parse_qsl(urlsplit(question).query)))
        say("A browser on another machine will end at a page that does not load.")
        say("If so, paste that page's address here and press Enter.")
        code = _wait_for_code(listener, client, state, say)

    form = client.prepare_request_body(
        code, redirect_uri, code_verifier=verifier, client_secret=client_secret(account)
    )
    return post(account, settings.token_url, form)


def _wait_for_code(listener: _Listener, client: WebApplicationClient, state: str, say: Say) -> str:
    deadline = time.monotonic() + PATIENCE
    sources: list[Any] = [listener, sys.stdin]
    while ready := select.select(sources, [], [], max(0, deadline - time.monotonic()))[0]:
        address = listener.next_address() if listener in ready else sys.stdin.readline()
        if not address and listener not in ready:
            sources.remove(sys.stdin)  # Nobody is typing, but a browser may yet come.
            continue
        query = address.strip().partition("?")[2]
        try:
            return str(client.parse_request_uri_response(f"{ANY_HTTPS}?{query}", state)["code"])
        except MismatchingStateError, MissingCodeError:
            if query or listener not in ready:  # A browser also asks for an icon.
                say("That is not where this sign-in ended. Paste the whole address, with ?...")
        except OAuth2Error as error:
            raise Refusal(error.error, error.description) from None
    raise AccountError(TOO_LATE)


class _Listener(TCPServer):
    allow_reuse_address = True
    visited = ""

    def __init__(self, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Page)
        except OSError as error:
            raise UsageError(f"cannot listen on port {port}: {error.strerror}.") from None

    def next_address(self) -> str:
        self.visited = ""
        self.handle_request()
        return self.visited


class _Page(BaseHTTPRequestHandler):
    server: _Listener
    timeout = 2  # Browsers open spare connections, and say nothing on them.

    def do_GET(self) -> None:
        self.server.visited = self.path
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"You can close this page, and go back to mailsorter in the terminal.\n")

    def log_message(self, format: str, *args: object) -> None:
        """The address holds the code."""
