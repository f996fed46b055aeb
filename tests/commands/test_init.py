"""`init`, as a new user meets it. Every host typed here is a test server on loopback."""

import os
import re

import pytest
from click.testing import CliRunner

from mailsorter import config
from mailsorter.cli import cli
from mailsorter.config import places, settings
from mailsorter.config.providers import provider_of_address, provider_of_host
from tests.commands.authorization import CLIENT_ID, CLIENT_SECRET, AuthorizationServer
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
    mailings = [make("newsletter", sender=f"news@{name}.example") for name in "abc"]
    owner.put("INBOX", *mailings[:2], make("personal"), flags=[])
    owner.put("INBOX", mailings[2], flags=[], date=ago(days=60))
    said = mailsorter(
        "init", "pat@example.org", *server_flags, typed=[owner.user.password, "", answer]
    )
    assert "Of last month's 3 messages, 2 would have gone there." in said
    assert config.load(path).accounts["pat"].bulk_folder == folder
    assert "Later" not in owner.folders()


def test_a_script_gets_a_bulk_folder_only_by_asking(flags, path):
    mailsorter("init", *flags)
    assert config.load(path).accounts["pat"].bulk_folder is None
    mailsorter("init", *flags, "--bulk-folder", "Some day", "--force")
    assert config.load(path).accounts["pat"].bulk_folder == "Some day"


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
