"""An account's tokens: kept in a private file beside its store, and renewed when they run out."""

import fcntl
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from oauthlib.oauth2 import OAuth2Error, WebApplicationClient

from mailsorter.config import Account, private
from mailsorter.config.places import command_line
from mailsorter.errors import AccountError, ConnectionLost, LoginRefused
from mailsorter.imap.oauth.endpoint import Refusal, Reply, client_secret, post, settings_of

MARGIN = 120  # seconds: a token with less left than this is not worth a login
USUAL_LIFETIME = 3600  # for a server that does not say


@dataclass(frozen=True)
class Grant:
    issued_for: list[str]  # After a change of config, a token must not go to another server.
    access_token: str = field(repr=False)
    refresh_token: str = field(repr=False)
    expires_at: float


def access_token(account: Account, *, renew: bool = False) -> str:
    """A token to log in with. `renew` is for when the IMAP server has refused the last one."""
    with _locked(account):
        grant = _read(account)
        if renew or grant.expires_at < time.time() + MARGIN:
            # A refresh token may work only once, so first see that the next can be written down.
            _write(account, grant)
            grant = _refresh(account, grant)
            _write(account, grant)
        return grant.access_token


def keep(account: Account, reply: Reply) -> None:
    """Store the tokens that the owner's consent has just brought."""
    if not reply.get("refresh_token"):
        raise AccountError(
            "the OAuth2 server gave no refresh token, so the sign-in would not last. "
            "Most servers want offline_access in the scope."
        )
    with _locked(account):
        _write(account, _grant_from(account, reply))


def token_path(account: Account) -> Path:
    return account.state_dir / f"{account.name}.tokens"


def _refresh(account: Account, grant: Grant) -> Grant:
    settings = settings_of(account)
    form = WebApplicationClient(settings.client_id).prepare_refresh_body(
        refresh_token=grant.refresh_token,
        client_id=settings.client_id,
        client_secret=client_secret(account),
    )
    try:
        reply = post(account, settings.token_url, form)
    except Refusal as refusal:
        if refusal.code == "invalid_grant":
            raise _sign_in(account, f"the sign-in has expired or was revoked: {refusal}") from None
        raise _sign_in(account, f"{refusal}. Check the oauth2 block in the config") from None
    reply["refresh_token"] = reply.get("refresh_token") or grant.refresh_token
    return _grant_from(account, reply)


def _grant_from(account: Account, reply: Reply) -> Grant:
    client = WebApplicationClient(settings_of(account).client_id)
    try:
        token = client.parse_request_body_response(json.dumps(reply))
        usable = re.fullmatch(r"[!-~]+", token["access_token"])  # It goes into an IMAP command.
    except OAuth2Error, TypeError, ValueError:
        usable = None
    if not usable:
        raise ConnectionLost("the OAuth2 server's answer holds no usable token")
    expires_at = time.time() + token.get("expires_in", USUAL_LIFETIME)
    return Grant(_identity(account), token["access_token"], str(token["refresh_token"]), expires_at)


def _identity(account: Account) -> list[str]:
    settings = settings_of(account)
    return [account.username, settings.client_id, settings.token_url]


def _sign_in(account: Account, why: str) -> LoginRefused:
    return LoginRefused(f"{why}. Run: {command_line(account.config_path, 'login', account.name)}")


def _read(account: Account) -> Grant:
    try:
        grant = Grant(**json.loads(token_path(account).read_bytes()))
    except FileNotFoundError:
        raise _sign_in(account, "nobody has signed in to this account yet") from None
    except TypeError, ValueError:
        raise _sign_in(account, f"{token_path(account)} is damaged") from None
    if grant.issued_for != _identity(account):
        raise _sign_in(account, "the username or the oauth2 block has changed since the sign-in")
    return grant


def _write(account: Account, grant: Grant) -> None:
    private.replace_file(token_path(account), json.dumps(asdict(grant)))


@contextmanager
def _locked(account: Account) -> Iterator[None]:
    """The daemon and a command must not both spend the same refresh token."""
    try:
        with os.fdopen(private.open_file(Path(f"{token_path(account)}.lock"))) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except OSError as error:
        raise AccountError(f"cannot use {token_path(account)}: {error.strerror}.") from None
