import os

import pytest

from mailsorter.config import load, passwords, places, read_password
from mailsorter.config.draft import Draft
from mailsorter.errors import AccountError


@pytest.fixture
def password_by(file):
    return lambda **typed: read_password(file.account(**{"password": None} | typed))


@pytest.mark.parametrize("ending", ["", "\n", "\r\n", "\nurl: example.org\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_gives_its_first_line(password_by, tmp_path, ending, encoding):
    (tmp_path / "pat.secret").write_bytes(f" pä ss {ending}".encode(encoding))
    assert password_by(password_file="pat.secret") == " pä ss "


def test_the_other_kinds(password_by, tmp_path, monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", "from the environment")
    (tmp_path / "vault").write_text("from a command\n")
    assert password_by(password="0123") == "0123"
    assert password_by(password_env="MAIL_PASSWORD") == "from the environment"
    assert password_by(password_command="cat vault | head -1") == "from a command"


@pytest.mark.parametrize(
    ("typed", "credential"),
    [
        ("pat.secret", "pat.secret"),
        ("pat.secret", "mailsorter_pat.secret"),
        ("secrets/pat", "mailsorter_secrets_pat"),
        ("/nowhere/pat.secret", "pat.secret"),
    ],
)
def test_a_file_is_also_found_among_systemds_credentials(
    password_by, tmp_path, monkeypatch, typed, credential
):
    (credentials := tmp_path / "credentials").mkdir()
    (credentials / credential).write_text("from systemd")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(credentials))
    assert password_by(password_file=typed) == "from systemd"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"password_file": "missing"}, "missing: No such file"),
        ({"password_file": "/dev/null"}, "is empty"),
        ({"password_env": "hunter2"}, "password_env"),
        ({"password_command": "echo hunter2; echo hunter2 >&2; exit 3"}, "exited with 3"),
        ({"password_command": r"printf 'hunter2\377'"}, "not UTF-8"),
    ],
)
def test_a_failure_names_its_cause_and_not_the_secret(password_by, typed, cause):
    with pytest.raises(AccountError, match=cause) as caught:
        password_by(**typed)
    assert "hunter2" not in str(caught.value)


def test_an_administrators_command_decrypts_the_services_credential(
    password_by, file, tmp_path, monkeypatch
):
    (store := tmp_path / "credstore").mkdir()
    monkeypatch.setattr(passwords, "ENCRYPTED_CREDENTIALS", store)
    monkeypatch.setattr(places, "SYSTEM_CONFIG", file.path)
    (store / "pat.secret").write_text("2retnuh\n")
    # The real one needs root and the machine's key.
    (stand_in := tmp_path / "systemd-creds").write_text('#!/bin/sh\ntr 2retnuh hunter2 < "$2"')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    assert password_by(password_file="pat.secret") == "hunter2"


def test_configs_in_one_folder_never_share_a_secret(tmp_path):
    login = {"host": "imap.example.org", "username": "pat"}
    for name in "config", "east", "west", "east":
        Draft(tmp_path / f"{name}.yaml", "pat", login | {"password": name}).save()
    for name in "config", "east", "west":
        assert read_password(load(tmp_path / f"{name}.yaml").accounts["pat"]) == name
