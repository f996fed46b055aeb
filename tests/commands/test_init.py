"""`init`, as a new user meets it. Every host typed here is a test server on loopback,
and so is the only resolver that is asked.
"""

import os
import re

import pytest
from click.testing import CliRunner

from mailsorter import config
from mailsorter.cli import cli, interview
from mailsorter.config import places, providers, settings
from mailsorter.config.providers import provider_of_address, provider_of_host
from tests.commands.authorization import CLIENT_ID, CLIENT_SECRET, AuthorizationServer
from tests.commands.name_server import NameServer
from tests.owner import Owner, ago
from tests.servers import Dovecot


@pytest.fixture
def server(start_server):
    return start_server(Dovecot, tls=True)


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    """Where the config goes by default."""
    for name in "XDG_CONFIG_HOME", "XDG_STATE_HOME", "STATE_DIRECTORY", "MAILSORTER_CONFIG":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(places, "SYSTEM_CONFIG", tmp_path / "etc-mailsorter/config.yaml")
    monkeypatch.setattr(places, "SYSTEM_STATE", tmp_path / "var-lib-mailsorter")
    return tmp_path / ".config/mailsorter/config.yaml"


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    with NameServer() as server:
        monkeypatch.setattr("dns.resolver.default_resolver", server.resolver())
        yield server


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(interview, "_has_terminal", lambda: True)


@pytest.fixture
def server_flags(server, owner):
    where = ["--host", server.host, "--port", server.tls_port, "--security", "TLS"]
    return [*where, "--ca-file", server.ca_file, "--username", owner.user.login]


@pytest.fixture
def flags(server_flags, owner, tmp_path):
    (secret := tmp_path / "password").write_text(owner.user.password)
    return ["pat@example.org", *server_flags, "--password-file", secret]


def mailsorter(*call, typed=(), exit_code=0):
    lines = "".join(f"{line}\n" for line in typed)
    result = CliRunner().invoke(cli, list(map(str, call)), input=lines, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def mode(path):
    return path.stat().st_mode & 0o777


@pytest.mark.parametrize(("answer", "folder"), [("", "Later"), ("n", None)])
def test_it_offers_a_bulk_folder_with_last_months_count(
    owner, make, server_flags, path, answer, folder
):
    mailings = [make("offer", sender=f"news@{name}.example") for name in "aba"]
    owner.put("INBOX", *mailings[:2], make("personal"), flags=[])
    owner.put("INBOX", mailings[2], flags=[], date=ago(days=60))
    said = mailsorter(
        "init", "pat@example.org", *server_flags, typed=[owner.user.password, "", answer]
    )
    assert "Of last month's 3 messages, 1 would have gone there." in said
    assert "which takes every newsletter, 2 would." in said
    assert config.load(path).accounts["pat"].bulk_folder == folder
    assert "Later" not in owner.folders()


def test_a_script_gets_a_bulk_folder_only_by_asking(flags, path):
    mailsorter("init", *flags)
    assert config.load(path).accounts["pat"].bulk_folder is None
    mailsorter("init", *flags, "--bulk-folder", "Some day", "--force")
    assert config.load(path).accounts["pat"].bulk_folder == "Some day"


@pytest.mark.parametrize(
    ("answers", "digest"), [(["y", ""], "weekly"), (["y", "n"], None), (["n", "y"], None)]
)
def test_the_digest_is_offered_with_the_bulk_folder(owner, server_flags, path, answers, digest):
    mailsorter("init", "pat@example.org", *server_flags, typed=[owner.user.password, "", *answers])
    assert config.load(path).accounts["pat"].digest == digest


def test_a_script_gets_a_digest_only_by_asking(flags, path):
    assert "`digest: weekly`" in mailsorter("init", *flags, "--bulk-folder", "Later")
    assert config.load(path).accounts["pat"].digest is None
    mailsorter("init", *flags, "--digest", "Daily", "--force")
    assert config.load(path).accounts["pat"].digest == "daily"


@pytest.fixture
def no_host(flags):
    """The flags for all but the address and the server."""
    return flags[flags.index("--ca-file") :]


def where(path):
    account = config.load(path).accounts["pat"]
    return account.host, account.port, account.security


@pytest.mark.parametrize(("service", "security"), [("imaps", "tls"), ("imap", "starttls")])
def test_a_server_in_the_domain_is_found_by_srv(server, dns, no_host, path, service, security):
    port = server.tls_port if security == "tls" else server.port
    dns.records[f"_{service}._tcp.localhost SRV"] = [f"0 1 {port} localhost."]
    assert f"is localhost, port {port}, by its SRV" in mailsorter("init", "pat@localhost", *no_host)
    assert where(path) == ("localhost", port, security)


@pytest.fixture
def outside(server, dns):
    dns.records["_imaps._tcp.example.org SRV"] = [f"0 1 {server.tls_port} localhost."]


def test_a_server_outside_the_domain_needs_a_yes(server, outside, terminal, no_host, path):
    said = mailsorter("init", *no_host, typed=["pat@example.org", "y", *[""] * 6])
    assert "localhost is outside example.org. Send your password there?" in said
    assert where(path) == ("localhost", server.tls_port, "tls")


def test_enter_is_no_yes(outside, terminal, no_host):
    said = mailsorter("init", *no_host, typed=["pat@example.org", ""], exit_code=1)
    assert "IMAP server [imap.example.org]" in said
    assert "Logging in" not in said


@pytest.mark.parametrize("asks", [False, True])
def test_without_a_terminal_no_password_leaves_the_domain(outside, no_host, path, asks):
    call, typed = ([], ["pat@example.org"]) if asks else (["pat@example.org"], [])
    said = mailsorter("init", *call, *no_host, typed=typed, exit_code=1 if asks else 2)
    assert "give --host localhost" in said
    assert ("IMAP server [imap.example.org]" if asks else "--host is needed") in said
    assert "Logging in" not in said
    assert not path.exists()


def test_a_provider_is_found_by_mx(dns, terminal):
    dns.records["example.org MX"] = ["1 smtp.google.com."]
    said = mailsorter("init", "pat@example.org", typed=["y"], exit_code=1)
    assert "by its MX record, smtp.google.com" in said
    assert "That is Gmail" in said
    assert "IMAP server [imap.gmail.com]" in said


def test_another_host_is_not_taken_for_the_provider_in_dns(server, owner, dns, terminal, path):
    dns.records["example.org MX"] = ["0 example-org.mail.protection.outlook.com."]
    login = [server.host, server.tls_port, "", owner.user.login, owner.user.password]
    call = "init", "pat@example.org", "--ca-file", server.ca_file
    mailsorter(*call, typed=["y", *login, "", "n"])
    assert config.load(path).accounts["pat"].oauth2 is None


def test_it_asks_when_dns_is_silent(dns, outside, monkeypatch):
    monkeypatch.setattr(providers, "DNS_TIMEOUT", 0.2)
    dns.is_silent = True
    said = mailsorter("init", "pat@example.org", exit_code=1)
    assert "IMAP server [imap.example.org]" in said
    assert dns.asked and "SRV" not in said


def test_dns_is_not_asked_when_the_host_is_given(dns, flags):
    mailsorter("init", *flags)
    assert not dns.asked


@pytest.mark.parametrize(
    ("imaps", "imap", "mx", "found"),
    [
        (["9 0 993 b.example.", "1 0 993 A.example."], ["1 0 143 c.example."], [], "a.example"),
        (["2 0 993 a.example."], ["1 0 143 c.example."], ["1 smtp.google.com."], "c.example"),
        (["0 0 0 ."], ["5 0 143 c.example."], [], "c.example"),
        (
            ["0 0 993 a\\027b.example."],
            [],
            ["0 a.mail.protection.outlook.com."],
            "outlook.office365.com",
        ),
        ([], [], ["20 smtp.google.com.", "10 mail.example.org."], None),
        ([], [], ["1 notgoogle.com."], None),
        ([], [], ["0 ."], None),
    ],
)
def test_which_record_counts(dns, imaps, imap, mx, found):
    names = "_imaps._tcp.example.org SRV", "_imap._tcp.example.org SRV", "example.org MX"
    dns.records.update(zip(names, (imaps, imap, mx), strict=True))
    assert getattr(providers.server_in_dns("example.org"), "host", None) == found


@pytest.mark.parametrize(
    "domain", ["a..example", "a" * 70 + ".example", "ü\\.example", "[::1]", "a b"]
)
def test_a_domain_that_cannot_be_one_has_no_server(domain):
    assert providers.server_in_dns(domain) is None


def test_from_questions_to_sorted_mail(server, path):
    owner = Owner(server, server.add_user(password="0123 #pä ss"))
    owner.put_history()
    owner.create("2024", "Entwürfe, alt", "Receipts")
    before = owner.folders(), owner.snapshot()
    login = [server.host, server.tls_port, "", owner.user.login, owner.user.password]
    said = mailsorter("init", typed=["pat@example.org", *login, server.ca_file, "9", "1, 3"])

    assert "cannot be trusted" in said
    assert re.search(r"Junk +spam", said)
    assert (owner.folders(), owner.snapshot()) == before
    assert owner.user.password not in said + path.read_text()
    assert mode(path.with_name("pat.secret")) == 0o600
    assert config.load(path).accounts["pat"].file_into == ("2024", "Entwürfe, alt")

    mailsorter("run", "--once")
    owner.deliver(spam := owner.samples.spam(1)[0])
    mailsorter("run", "--once")
    assert owner.where(spam) == "Junk"
    owner.close()


def test_a_wrong_password_can_be_corrected(server_flags, owner, path):
    again = ["y", "", "", "", "", owner.user.password]
    said = mailsorter("init", "pat@example.org", *server_flags, typed=["wrong", *again, ""])
    assert "refused the login" in said
    assert config.read_password(config.load(path).accounts["pat"]) == owner.user.password


def test_giving_up_writes_nothing(server_flags, path):
    mailsorter("init", "pat@example.org", *server_flags, typed=["wrong", "n"], exit_code=1)
    assert not path.parent.exists()


def test_flags_alone(flags, owner, path):
    owner.create("Lists/Python")
    mailsorter("init", *flags, "--account", "no", "--file-into", "Lists/*")
    assert config.load(path).accounts["no"].file_into == ("Lists/*",)
    mailsorter("check")


def test_the_suggestions_in_the_comments_are_valid_settings(flags, path):
    mailsorter("init", *flags)
    path.write_text(path.read_text().replace("\n    # ", "\n    "))
    assert config.load(path).accounts["pat"].digest == "weekly"


@pytest.mark.parametrize(
    ("more", "advice"),
    [
        (["--file-into", "Archiv"], "Did you mean Archive?"),
        (["--port", "imaps"], "--port: must be a port number"),
        (["--account", "../pat"], "--account"),
        (["--password-env", "HOME"], "Keep one of the two"),
    ],
)
def test_a_mistake_in_the_flags_writes_nothing(flags, path, more, advice):
    assert advice in mailsorter("init", *flags, *more, exit_code=2)
    assert not path.parent.exists()


def test_a_host_is_not_guessed_when_nobody_would_see_the_guess():
    call = ["init", "pat@example.invalid", "--password-env", "NOT_SET"]
    assert "--host is needed" in mailsorter(*call, exit_code=2)


@pytest.mark.parametrize("name", ["config.yaml", "pat.secret"])
def test_nothing_is_overwritten_unasked(server_flags, owner, path, name):
    path.parent.mkdir(parents=True)
    (old := path.with_name(name)).write_text("mine")
    answers = [] if old == path else [owner.user.password, ""]
    mailsorter("init", "pat@example.org", *server_flags, typed=[*answers, ""], exit_code=2)
    assert [file.read_text() for file in path.parent.iterdir()] == ["mine"]


def test_force_replaces_a_config(flags, path):
    mailsorter("init", *flags)
    assert "--force" in mailsorter("init", *flags, "--account", "new", exit_code=2)
    mailsorter("init", *flags, "--account", "new", "--force")
    assert list(config.load(path).accounts) == ["new"]


def test_for_the_system_service_all_is_in_one_folder_and_only_the_secret_is_private(flags):
    umask = os.umask(0o077)
    try:
        said = mailsorter("init", "--system", *flags)
    finally:
        os.umask(umask)
    folder = places.SYSTEM_CONFIG.parent
    modes = {file.name: mode(file) for file in folder.iterdir()}
    assert modes == {"config.yaml": 0o644, "pat.pem": 0o644, "pat.secret": 0o600}
    assert mode(folder) == 0o755
    assert "sudo systemctl enable --now mailsorter" in said
    mailsorter("check")


def test_microsoft_is_led_to_oauth2(path, monkeypatch, tmp_path):
    with (
        AuthorizationServer() as provider,
        Dovecot(introspection_url=f"{provider.url}/introspect") as server,
    ):
        provider.reset(server.add_user().login)
        addresses = provider.block(device=True)
        del addresses["client_id"], addresses["client_secret"]
        monkeypatch.setitem(settings.OAUTH2_PROVIDERS, "microsoft", addresses)
        (secret := tmp_path / "app").write_text(CLIENT_SECRET)
        answers = [server.host, server.port, "none", provider.user, CLIENT_ID, ""]
        said = mailsorter(
            "init", "pat@hotmail.co.uk", "--client-secret-file", secret, typed=answers
        )
        assert "only OAuth2" in said
        assert "[outlook.office365.com]" in said
        assert config.load(path).accounts["pat"].oauth2.provider == "microsoft"
        mailsorter("check")


@pytest.mark.parametrize(
    ("address", "host"),
    [
        ("Pat@GMail.com", "imap.gmail.com"),
        ("pat@yahoo.com.br", "imap.mail.yahoo.com"),
        ("pat@gmx.de", "imap.gmx.net"),
        ("pat@yahoo.co.jp", "imap.mail.yahoo.co.jp"),
        ("pat@gmx.eu", "imap.gmx.net"),
        ("pat@gmx.fr", "imap.gmx.com"),
        ("pat@live.example.com", None),
        ("pat", None),
    ],
)
def test_the_host_suggested_for_an_address(address, host):
    assert getattr(provider_of_address(address), "host", None) == host


def test_a_provider_is_also_known_by_its_host():
    assert provider_of_host("imap.gmail.com").oauth2 == "google"
    assert provider_of_host("127.0.0.1") is None
