"""A mistake gets its file, its line and advice: all at once, with no traceback and no secret."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailsorter.config.loading import parse
from mailsorter.errors import UsageError

EXAMPLE = (Path(__file__).parents[2] / "config.example.yaml").read_bytes()


def test_all_mistakes_come_at_once(file):
    assert file.mistakes(
        "pol_interval: 60\n"
        "accounts:\n"
        "  pat:\n"
        "    hots: imap.example.org\n"
        "    username: pat\n"
        "    username: pam\n"
        "\tport: many\n"
        "    password: hunter2\n"
        "    security: startls\n"
    ) == [
        "1: pol_interval: unknown key. Did you mean poll_interval?",
        "4: accounts.pat.hots: unknown key. Did you mean host?",
        "6: accounts.pat.username: is already set on line 5. Keep one of the two.",
        "7: YAML does not allow a tab here. Indent with spaces.",
        "7: accounts.pat.port: must be a port number from 1 to 65535.",
        "9: accounts.pat.security: must be one of tls, starttls, none. Did you mean starttls?",
    ]


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ({"host": None}, "needs a host"),
        ({"password": None}, "needs one of password, password_file"),
        ({"password": "''"}, "needs one of password, password_file"),
        ({"password_env": "X"}, "cannot be used with password"),
        ({"host": "imap.example.org:993"}, "The port is given separately"),
        ({"port": "70000"}, "from 1 to 65535"),
        ({"security": "none"}, "unencrypted"),
        ({"security": "none", "host": "127.0.0.1.example.org"}, "unencrypted"),
        ({"security": "ssl"}, "one of tls, starttls, none"),
        ({"ssl": "true"}, "Did you mean security?"),
        ({"Spam-Folder": "Junk"}, "Did you mean spam_folder?"),
        ({"<<": "{port: 1}"}, "under defaults"),
        ({"colour": "red"}, "The keys here are"),
        ({"poll_interval": "0"}, "more than 0"),
        ({"settle_time": "2 months"}, "such as 90s or 2d"),
        ({"poll_interval": "500ms"}, "such as 90s or 2d"),
        ({"idle": "maybe"}, "one of true, false"),
        ({"spam_folder": "inbox"}, "must differ from the inbox"),
        ({"spam_folder": "Unsure"}, "must differ"),
        ({"bulk_folder": "Off"}, "To turn it off, write INBOX"),
        ({"bulk_folder": "true"}, "must name a folder"),
        ({"allow": "a@example.org, b@example.org"}, "round a list"),
        ({"unknown_folder": '"a\\r\\nb LOGOUT"'}, "one line"),
        ({"spam_folder": "[Gmail]/Spam"}, "quotes"),
        ({"allow": "[a@example.org b@example.org]"}, "one address"),
        ({"block": '["*"]'}, "one address"),
        ({"block": "[*@example.org]"}, "quotes"),
        ({"thresholds": "{spam: 0.9}"}, "1 or more"),
        ({"thresholds": "{spam: nan}"}, "1 or more"),
        ({"roles": "{Gone: trsh}"}, "Did you mean trash?"),
        ({"roles": "[Gone]"}, "`key: value`"),
        ({"roles": "{inbox: trash}"}, "is the inbox"),
        ({"roles": "{unsure: spam}"}, "is unknown_folder"),
        ({"roles": "{Bin: trash}", "spam_folder": "Bin"}, "is spam_folder"),
        ({"thresholds": "9"}, "`key: value`"),
        ({"thresholds": "{spma: 9}"}, "Did you mean spam?"),
        ({"thresholds": "{Reciepts: 9}", "file_into": "Receipts"}, "Did you mean Receipts?"),
        ({"password": None, "oauth2": "{provider: google}"}, "needs a client_id"),
        ({"password": None, "oauth2": "{client_id: app}"}, "needs a provider"),
        ({"password": None, "oauth2": "{}"}, "needs one of"),
        (
            {"password": None, "oauth2": "{provider: google, client_id: a, token_url: http://b.c}"},
            "https://",
        ),
    ],
)
def test_a_mistake_gets_advice(file, typed, advice):
    assert advice in file.mistakes(**typed)[0]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "1: accounts: there are none"),
        ("accounts:\n  - host: a\n", "1: accounts: expected indented `key: value` lines"),
        ("accounts:\nhost: a\n", "2: host: unknown key. Indent it under an account"),
        ("accounts:\n  ../pat: {}\n", "2: accounts: an account's name"),
        ("accounts:\n  pat:\n    host: a\n   port: 1\n", "4: this is not valid YAML"),
        ("accounts:\n  pat:\n    host: 'a\n    port: 1\n", "3: this is not valid YAML"),
        ("accounts:\n  pat:\n    host:\N{NO-BREAK SPACE}a\n", "3: this has a no-break space"),
        ("```yaml\naccounts:\n```\n", "1: this is a Markdown fence"),
        ("#\n# Entwürfe\n".encode("latin-1"), "2: this is not plain text. Save the file as UTF-8"),
    ],
)
def test_a_file_of_the_wrong_shape(file, text, complaint):
    assert any(mistake.startswith(complaint) for mistake in file.mistakes(text))


def test_two_accounts_cannot_share_a_store(file):
    text = "defaults: {host: a, username: b, password: c}\naccounts:\n  pat:\n  Pat:\n"
    assert file.mistakes(text) == ["4: accounts.Pat: differs from pat only in case. Rename one."]


def test_a_mistake_in_the_defaults_is_told_once(file):
    text = "defaults: {host: a, username: b, password: c, security: none}\naccounts: {x: , y: }"
    (mistake,) = file.mistakes(text)
    assert mistake.startswith("1: defaults.security")


@pytest.mark.parametrize(
    "line",
    [
        *(f"password: {start}hunter2" for start in "*!@`%{['\"|>&"),
        "password: {hunter2}",
        "password: hunter2: x",
        "password:hunter2",
        "password hunter2: x",
        "hunter2: x",
        "port: hunter2",
        "security: hunter2",
        "host: imaps://pat:hunter2@example.org",
    ],
)
def test_no_complaint_shows_a_password(file, line):
    mistakes = file.mistakes(f"accounts:\n  pat:\n    host: a\n    username: b\n    {line}\n")
    assert mistakes
    assert "hunter2" not in str(mistakes)


def test_a_command_exits_with_2_and_no_traceback(file):
    file.path.write_text('accounts: {pat: {"hots\\e[2J": a}}')
    call = [sys.executable, "-m", "mailsorter", "login", "--config", file.path]
    done = subprocess.run(call, capture_output=True, text=True)
    assert done.returncode == 2
    assert (
        done.stderr == f"Error: {file.path}:1: accounts.pat.hots: unknown key. Did you mean host?\n"
    )


PIECES = [*(bytes([byte]) for byte in b"\n\t :-#[]{}&*!|'\"~$0\xff"), b"", b"null", b"<<: "]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, len(EXAMPLE)), st.integers(0, 30), st.sampled_from(PIECES)))
)
def test_no_slip_of_the_hand_gives_a_traceback(edits):
    source = EXAMPLE
    for place, length, piece in edits:
        source = source[:place] + piece + source[place + length :]
    with suppress(UsageError):
        parse(source, Path("/config.yaml"))
