"""OAuth2, from consent to revocation, against Dovecot's XOAUTH2 and a token server on loopback."""

import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import trustme

from mailsorter import config
from mailsorter.cli.login import sign_in
from mailsorter.config import private
from mailsorter.errors import AccountError, ConnectionLost, LoginRefused
from mailsorter.imap import oauth
from mailsorter.imap.oauth import consent
from tests.commands.authorization import AuthorizationServer
from tests.servers import Dovecot
from tests.servers.process import free_port


@pytest.fixture(scope="module")
def authorization_server():
    with AuthorizationServer() as server:
        yield server


@pytest.fixture
def server(start_server, authorization_server):
    return start_server(Dovecot, introspection_url=f"{authorization_server.url}/introspect")


@pytest.fixture(autouse=True)
def provider(authorization_server, owner, sorter):
    authorization_server.reset(owner.user.login)
    sorter.configure(password=None, oauth2=authorization_server.block(device=True))
    return authorization_server


def token(sorter, **options):
    return oauth.access_token(config.load(sorter.config_file).accounts["pat"], **options)


def visit(url):
    """Fetch one page as a browser would, and return where it redirects to."""
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc, timeout=60)) as connection:
        connection.request("GET", f"{parts.path}?{parts.query}")
        return connection.getresponse().getheader("Location")


@contextmanager
def browser_login(sorter, stdin=subprocess.PIPE):
    """Yields the process, and the address at which the browser ends."""
    call = [sys.executable, "-m", "mailsorter", "login", "pat", "--browser"]
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*call, "--config", sorter.config_file], text=True, **pipes) as process:
        try:
            yield process, visit(next(x for x in process.stdout if x.startswith("http")).strip())
        finally:
            process.kill()


def test_by_device_code(sorter, provider):
    said = sorter.command("login", "pat").output
    assert "WDJB-MJHT" in said
    assert "Signed in" in said
    assert token(sorter) in provider.access_tokens
    assert (sorter.state_dir / "pat.tokens").stat().st_mode & 0o777 == 0o600


def test_a_server_may_take_the_client_secret_only_by_http_basic(sorter, provider):
    provider.basic_only = True
    sorter.command("login", "pat")
    assert token(sorter, renew=True) in provider.access_tokens


def test_by_a_browser_on_this_machine(sorter, provider):
    with browser_login(sorter, stdin=subprocess.DEVNULL) as (process, address):
        visit(address.partition("?")[0] + "favicon.ico")
        visit(address)
        said = process.stdout.read()
        assert process.wait(60) == 0, said
    assert token(sorter) in provider.access_tokens
    assert not any(secret in said for secret in provider.issued)


def test_by_pasting_the_address_from_a_browser_elsewhere(sorter, provider):
    with browser_login(sorter) as (process, address):
        of_another_sign_in = address.replace("state=", "state=x").replace("code=", "code=x")
        print(of_another_sign_in, file=process.stdin, flush=True)
        assert any("not where this sign-in ended" in line for line in process.stdout)
        print(f" {address} ", file=process.stdin, flush=True)
        assert process.wait(60) == 0
    assert token(sorter) in provider.access_tokens


def test_google_is_asked_for_a_grant_that_lasts(sorter, provider):
    sorter.configure(oauth2=provider.block() | {"provider": "google"})
    with browser_login(sorter):
        assert (provider.asked["access_type"], provider.asked["prompt"]) == ("offline", "consent")


def test_waiting_for_a_device_code_outlasts_a_hiccup_and_slows_down_when_told(
    sorter, provider, monkeypatch
):
    pauses = []
    clock = SimpleNamespace(sleep=pauses.append, monotonic=lambda: sum(pauses))
    monkeypatch.setattr(consent, "time", clock)
    provider.next_answers = [(503, ""), (400, {"error": "slow_down"})]
    sorter.command("login")
    assert pauses == pytest.approx([0.01, 0.02, 5.02, 5.02])

    provider.next_answers = [(400, {"error": "slow_down"})] * 20
    assert "in time" in sorter.command("login", exit_code=1).output


def test_an_owner_who_says_no(sorter, provider):
    provider.consents = False
    assert "access_denied" in sorter.command("login", exit_code=1).output
    with browser_login(sorter) as (process, address):
        assert "access_denied" in process.communicate(address, timeout=60)[0]
    assert process.returncode == 1
    with pytest.raises(LoginRefused, match="Run: mailsorter login pat --config /"):
        token(sorter)


def test_signing_in_as_somebody_else_is_noticed(sorter, provider):
    provider.user = "somebody-else"
    assert "refused the login" in sorter.command("login", exit_code=1).output


def test_a_sign_in_that_would_not_last_is_refused(sorter, provider):
    provider.next_answers = [(200, {"access_token": "abc"})]
    assert "offline_access" in sorter.command("login", exit_code=1).output


def test_an_account_with_a_password_needs_no_sign_in(sorter):
    sorter.configure(password="secret", oauth2=None)
    assert "no oauth2 block" in sorter.command("login", exit_code=2).output


@pytest.mark.parametrize("rotates", [True, False])
def test_a_token_is_renewed_only_when_it_runs_out(sorter, provider, rotates):
    provider.lifetime, provider.rotates = 1, rotates
    sorter.command("login")
    assert token(sorter) != token(sorter)
    provider.lifetime = "3600"  # Some servers quote the number.
    assert token(sorter) == token(sorter) != token(sorter, renew=True)


def test_renewals_at_the_same_moment_do_not_spend_one_refresh_token_twice(sorter, provider):
    sorter.command("login")
    provider.delay = 0.05
    with ThreadPoolExecutor(4) as pool:
        tokens = list(pool.map(lambda _: token(sorter, renew=True), range(4)))
    assert set(tokens) < provider.access_tokens


@pytest.mark.parametrize(
    "answer",
    [
        (503, "<html>Try later</html>"),
        (429, {"error": "slow_down"}),
        (400, {"error": "temporarily_unavailable"}),
        (200, "<html>Log in to the hotel's network</html>"),
        (200, {"access_token": "a\r\nb"}),
        (200, {"access_token": "abc", "expires_in": "soon"}),
        (200, {"token_type": "Bearer"}),
        (307, "/token"),
    ],
)
def test_a_passing_failure_keeps_the_grant(sorter, provider, answer):
    sorter.command("login")
    provider.next_answers = [answer]
    with pytest.raises(ConnectionLost):
        token(sorter, renew=True)
    assert token(sorter, renew=True) in provider.access_tokens


def test_a_token_server_that_is_down(sorter, provider):
    sorter.configure(oauth2=provider.block() | {"device_url": f"http://127.0.0.1:{free_port()}/"})
    assert "cannot reach the OAuth2 server" in sorter.command("login", exit_code=1).output


def test_a_token_servers_certificate_is_verified(sorter, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with AuthorizationServer(tls) as provider:
        sorter.configure(oauth2=provider.block(device=True))
        assert "CERTIFICATE_VERIFY_FAILED" in sorter.command("login", exit_code=1).output
        sorter.configure(ca_file="ca.pem")
        sign_in(config.load(sorter.config_file).accounts["pat"])
        assert token(sorter, renew=True) in provider.access_tokens


def test_a_full_disk_does_not_cost_the_refresh_token(sorter, provider, monkeypatch):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    sorter.command("login")
    with monkeypatch.context() as patch:
        patch.setattr(private.os, "fsync", disk_full)
        with pytest.raises(AccountError, match="No space"):
            token(sorter, renew=True)
    assert token(sorter, renew=True) in provider.access_tokens


def test_tokens_never_go_to_a_server_that_did_not_issue_them(sorter, provider):
    sorter.command("login")
    sorter.configure(oauth2=provider.block() | {"token_url": f"{provider.url}/token?other"})
    with pytest.raises(LoginRefused, match="has changed"):
        token(sorter, renew=True)
    assert provider.refreshes == 0


def test_a_damaged_token_file_asks_for_a_sign_in(sorter):
    sorter.command("login")
    (sorter.state_dir / "pat.tokens").write_text('{"access_')
    with pytest.raises(LoginRefused, match=r"damaged\. Run: mailsorter login pat"):
        token(sorter)


def test_a_revoked_grant_gives_one_message_and_signing_in_again_mends_it(owner, sorter, provider):
    owner.put_history()
    sorter.command("login")
    sorter.once()
    provider.revoke()
    spam = owner.samples.spam(1)[0]
    owner.deliver(spam)

    said = sorter.once(exit_code=1).output
    assert said.count("was revoked") == said.count("Run: mailsorter login pat") == 1
    assert not any(secret in said for secret in provider.issued)
    assert owner.where(spam) == "INBOX"

    sorter.command("login")
    sorter.once()
    assert owner.where(spam) == "Junk"


def test_the_token_expires_during_idle(owner, sorter, provider, proxy):
    owner.put_history()
    sorter.command("login")
    sorter.once()
    with sorter.daemon("--verbose") as daemon:
        daemon.wait_until(proxy.idling)
        provider.access_tokens.clear()
        proxy.say(b"* BYE Session invalidated - AccessTokenExpired")
        proxy.hang_up()
        spam = owner.samples.spam(1)[0]
        owner.deliver(spam)
        daemon.wait_until(lambda: owner.where(spam) == "Junk")
    assert provider.refreshes >= 1

    others = [path for path in sorter.state_dir.iterdir() if path.name != "pat.tokens"]
    written = daemon.log().encode() + b"".join(path.read_bytes() for path in others)
    assert not any(secret.encode() in written for secret in provider.issued)
