"""A config means what the person who typed it meant."""

import pytest

PLAIN = """\
accounts:
  pat:
    host: imap.example.org
    username: pat
    password: hunter2
    spam_folder: Entwürfe
"""


def test_three_settings_are_enough(file, home):
    account = file.account()
    assert (account.security, account.port, account.unknown_folder) == ("tls", 993, "Unsure")
    assert account.store_path == home / ".local/state/mailsorter/pat.sqlite3"


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("\n", "  \n").encode(),
        f"---\n{PLAIN}".rstrip().encode(),
    ],
    ids=["bom", "utf-16", "crlf", "trailing spaces", "document start"],
)
def test_how_the_file_is_saved_does_not_matter(file, saved):
    assert file.load(saved) == file.load(PLAIN)


@pytest.mark.parametrize("text", ["0123", "no", "2024", "1e3", "1.10", "12:30", "2024-01-02", "On"])
def test_text_stays_text(file, text):
    account = file.account(username=text, password=text, spam_folder=text, file_into=f"[{text}]")
    assert {account.username, account.password, account.spam_folder, *account.file_into} == {text}
    assert list(file.load(PLAIN.replace("pat:", f"{text.replace(':', '')}:")).accounts) == [
        text.replace(":", "")
    ]


@pytest.mark.parametrize(
    ("key", "typed", "meant"),
    [
        ("security", "STARTTLS", "starttls"),
        ("port", '"1143"', 1143),
        ("port", "0143", 143),
        ("host", "IMAP.Example.ORG", "imap.example.org"),
        ("host", '"[::1]"', "::1"),
        ("password", "null", "null"),
        ("password", "' two  spaces '", " two  spaces "),
        ("idle", "No", False),
        ("idle", '"TRUE"', True),
        ("poll_interval", "90", 90),
        ("poll_interval", "1.5 M", 90),
        ("settle_time", "2 weeks", 14 * 86400),
        ("settle_time", "0", 0),
        ("settle_time", "3d", 259200),
        ("digest", "Weekly", "weekly"),
        ("digest", "no", None),
        ("digest", "false", None),
        ("spam_folder", "null", None),
        ("unknown_folder", "Inbox", "INBOX"),
        ("unknown_folder", "", "Unsure"),
        ("file_into", "Receipts", ("Receipts",)),
        ("file_into", '[Lists/*, "[Gmail]/Work/"]', ("Lists/*", "[Gmail]/Work")),
        ("allow", "[Boss@Example.com, example.net]", ("boss@example.com", "example.net")),
        ("block", '["@a.example", "*@b.example"]', ("a.example", "b.example")),
        ("thresholds", '{Spam: "20", inbox: 2}', {"spam": 20, "INBOX": 2}),
    ],
)
def test_a_value_as_people_type_it(file, key, typed, meant):
    assert getattr(file.account(**{key: typed}), key) == meant


def test_the_inbox_as_bulk_folder_turns_it_off_over_the_defaults(file):
    accounts = file.load("""
        defaults: {host: a, username: b, password: c, bulk_folder: Later, unknown_folder: INBOX}
        accounts: {pat: {bulk_folder: Inbox}, sam: }
    """).accounts
    assert [account.bulk_folder for account in accounts.values()] == [None, "Later"]


def test_the_port_follows_the_security(file):
    assert file.account(security="starttls").port == 143


def test_paths_start_at_the_config_or_at_home(file, home):
    account = file.account(state_dir="./state", ca_file="~/ca.pem")
    assert (account.state_dir, account.ca_file) == (file.path.parent / "state", home / "ca.pem")
    assert file.account(state_dir="$HOME/state").state_dir == home / "state"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("9713", ("127.0.0.1", 9713)), ("0.0.0.0:80", ("0.0.0.0", 80)), ('"[::1]:80"', ("::1", 80))],
)
def test_metrics_are_on_loopback_unless_set_otherwise(file, typed, meant):
    assert file.load(f"metrics: {typed}\n{PLAIN}").metrics == meant


def test_an_account_overrides_defaults_which_override_the_top(file):
    accounts = file.load("""
        poll_interval: 1m
        on_failure: ring
        defaults:
          host: imap.example.org
          poll_interval: 2m
          password_file: shared.secret
          file_into: [Receipts]
          thresholds: {spam: 20, Receipts: 3}
        accounts:
          plain: {username: a}
          own:
            username: b
            poll_interval: 3m
            password_env: OWN
            file_into:
            thresholds: {good: 2}
    """).accounts
    plain, own = accounts["plain"], accounts["own"]
    assert (plain.poll_interval, own.poll_interval, own.on_failure) == (120, 180, "ring")
    assert (plain.password_file.name, own.password_file) == ("shared.secret", None)
    assert (plain.file_into, own.file_into) == (("Receipts",), ())
    assert (
        own.policy().thresholds.spam,
        own.policy().thresholds.good,
        plain.policy().thresholds.folder("Receipts"),
    ) == (20, 2, 3)


def test_a_provider_fills_in_what_the_oauth2_block_leaves_out(file):
    block = "{provider: Microsoft, client_id: 0123, tenant: example.org, scope: mine}"
    oauth2 = file.account(password=None, oauth2=block).oauth2
    assert oauth2.token_url == "https://login.microsoftonline.com/example.org/oauth2/v2.0/token"
    assert (oauth2.client_id, oauth2.scope) == ("0123", "mine")


def test_printing_an_account_shows_no_secret(file):
    block = "{provider: google, client_id: app, client_secret: hunter2}"
    accounts = [
        file.account(),
        file.account(password=None, oauth2=block),
        file.account(password=None, password_command="echo hunter2"),
    ]
    assert "hunter2" not in repr(accounts)


def test_a_folders_own_threshold_beats_a_wildcard_and_is_not_that_of_good_mail(file):
    account = file.load("""
        accounts:
          pat:
            host: imap.example.org
            username: pat
            password: secret
            file_into: [Good, "Lists/*"]
            thresholds: {good: 2, lists/rust: 3, "Lists/*": 50}
    """).accounts["pat"]
    folders = ["Good", "Lists/Rust", "Lists/Go"]
    assert list(map(account.policy().thresholds.folder, folders)) == [12, 3, 50]


def test_roles_are_merged_key_by_key(file):
    text = """
        defaults: {host: a, username: b, password: c, roles: {Gone: trash, Out: sent}}
        accounts: {pat: {roles: {Out: , Bulk: Archive}}}
    """
    assert file.load(text).accounts["pat"].roles == {"Gone": "trash", "Bulk": "kept"}
