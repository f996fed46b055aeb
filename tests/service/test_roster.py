"""`accounts_command`: what it may print, and what may and may not lead to a deleted store."""

import json
import signal
from contextlib import closing

import pytest
import yaml

from mailsorter import config
from mailsorter.actions import roster
from mailsorter.config import listing
from mailsorter.store import locks
from tests.owner import Owner
from tests.service.test_clock import DAY, clock_ahead
from tests.sorter import account_of


class Site:
    """A config whose command is a script that the test rewrites."""

    def __init__(self, sorter):
        self.sorter, self.state = sorter, sorter.state_dir
        self.configure()

    def configure(self, **top):
        defaults = account_of(self.sorter.owner, username="{name}", poll_interval=0.2)
        usual = {"state_dir": "state", "accounts_command": ". ./users", "defaults": defaults}
        self.sorter.config_file.write_text(yaml.safe_dump(usual | top))

    def runs(self, script):
        (self.sorter.folder / "users.new").write_text(script)
        (self.sorter.folder / "users.new").replace(self.sorter.folder / "users")

    def lists(self, *names):
        self.runs(f"cat <<'END'\n{chr(10).join(names)}\nEND\n")

    def census(self, days=0, keeper=None):
        """As a new `run` would take it, that many days from now. Returns the accounts' names."""
        loaded = config.load(self.sorter.config_file)
        with clock_ahead(days * DAY):
            users = roster.users_of(loaded)
            (keeper or roster.Roster()).update(loaded, users)
        return sorted(users.accounts)

    def files(self, name):
        return {path.name for path in self.state.glob(f"{name}*")}


@pytest.fixture
def site(sorter):
    return Site(sorter)


@pytest.fixture
def left(site):
    """Ben has just left. Ana and ben.lee stay."""
    site.lists("ana", "ben", "ben.lee")
    site.census()
    for name in "ben", "ben.lee":
        for ending in "sqlite3", "sqlite3-wal", "sqlite3.damaged-1", "tokens", "lock", "turn":
            (site.state / f"{name}.{ending}").touch()
    site.lists("ana", "ben.lee")
    assert site.census() == ["ana", "ben.lee"]
    return site


def has_a_store(site):
    return (site.state / "ben.sqlite3").exists()


def test_a_store_goes_after_30_days_and_no_other_with_it(left):
    others = left.files("ben.lee")
    left.census(days=29.9)
    assert has_a_store(left)
    left.census(days=30.1)
    assert left.files("ben") == others


@pytest.mark.parametrize(
    "script",
    [
        "exit 1",
        "true",
        "echo; echo ' '",
        "echo ana; exit 75",
        "echo ana; kill -9 $$",
        "echo ana; sleep 20",
        "echo ana; sleep 20 &",
        "echo 'Error: no such table'",
        "yes",
        "seq 20001",
    ],
)
def test_a_run_that_gives_no_whole_list_removes_nobody(left, script, monkeypatch):
    monkeypatch.setattr(listing, "TIMEOUT", 0.3 if "sleep" in script else 30)
    left.runs(script)
    for days in 1, 31, 62:
        assert left.census(days) == ["ana", "ben.lee"]
    assert has_a_store(left)
    assert "accounts_command" in left.sorter.command("check", exit_code=1).stderr


def test_a_user_who_comes_back_has_the_whole_time_again(left):
    left.census(days=20)
    left.lists("ana", "ben")
    left.census(days=31)
    left.lists("ana")
    for days in 32, 61:
        left.census(days)
    assert has_a_store(left)


@pytest.mark.parametrize("name", ["ben", "Ben"])
def test_a_name_that_moves_under_accounts_has_not_left(left, name):
    left.configure(accounts={name: {"idle": False}})
    for days in 1, 40:
        left.census(days)
    assert has_a_store(left)
    left.configure()
    left.census(days=71)
    assert not has_a_store(left)


def test_a_store_that_another_config_works_on_stays(left):
    with locks.sole_daemon(left.state / "ben.sqlite3"):
        for days in 1, 40:
            left.census(days)
    with locks.sole_daemon(left.state / "ben.sqlite3"):
        pass  # as `run --once` does
    left.census(days=80)
    assert has_a_store(left)


def test_a_store_that_the_command_never_named_stays(left):
    (left.state / "old.sqlite3").touch()
    for days in 31, 62:
        left.census(days)
    assert left.files("old")


@pytest.mark.parametrize("days", [[365, 0, 1], [-365 * 50, 0, 1]])
def test_a_wild_clock_deletes_nothing_and_the_count_goes_on(left, days):
    for each in days:
        left.census(each)
    assert has_a_store(left)
    left.census(days=31)
    assert not has_a_store(left)


def test_a_jump_of_the_clock_under_a_running_daemon_counts_for_nothing(left):
    keeper = roster.Roster()
    for days in 0, 31, 31:
        left.census(days, keeper)
    assert has_a_store(left)


@pytest.mark.parametrize("text", ["", "[]", '{"gone": {"../ben": [9e9, 0]}}'])
def test_a_damaged_roster_deletes_nothing(left, text):
    next(left.state.glob(".roster-*.json")).write_text(text)
    assert left.census(days=31) == ["ana", "ben.lee"]
    assert has_a_store(left)


def test_only_a_real_run_for_every_account_deletes(left, owner):
    left.lists(owner.user.login)
    with clock_ahead(31 * DAY):
        left.sorter.command("status")
        left.sorter.once("--dry-run")
        left.sorter.once("--account", owner.user.login)
        assert has_a_store(left)
        left.sorter.once()
    assert not has_a_store(left)


def test_a_store_that_was_set_aside_for_a_new_user_goes_after_30_days(left):
    (left.state / "ana.sqlite3.former-7").touch()
    for days in 1, 30:
        left.census(days)
    assert left.files("ana")
    left.census(days=32)
    assert not left.files("ana")


ODD = ["../up", "/abs", ".hidden", "-rf", "a b", "$(touch ran)", "a;b", "a*master", "x" * 201]


def test_an_odd_name_is_refused_by_itself(site, owner, tmp_path):
    name = owner.user.login
    site.lists(*ODD, "eve:hunter2", "a\x1b[2J", f"{name}\r", name, name.upper(), f"{name}.tokens")
    output = site.sorter.once().output
    assert output.count("is left out") == len(ODD) + 4
    assert "hunter2" not in output and "\x1b" not in output
    assert [path.stem for path in tmp_path.rglob("*.sqlite3")] == [name]
    assert not (tmp_path / "ran").exists()


def test_an_entry_overrides_and_the_name_fills_in_the_login(site):
    defaults = {"host": "h", "username": "{name}*master", "password_command": "pass {name}"}
    own = {"ana": {"idle": False}, "ben lee": None, "eve": {"password_file": "{name}.secret"}}
    site.configure(defaults=defaults, accounts=own)
    site.lists("ana", "kim@example.org")
    accounts = roster.users_of(config.load(site.sorter.config_file)).accounts
    assert (accounts["ana"].username, accounts["ana"].idle) == ("ana*master", False)
    assert accounts["kim@example.org"].username == "kim@example.org*master"
    assert accounts["ben lee"].password_command == "pass 'ben lee'"
    assert accounts["eve"].password_file == site.sorter.folder / "eve.secret"


@pytest.mark.parametrize(
    ("defaults", "advice"),
    [({"username": "pat"}, "must hold {name}"), ({}, "defaults: needs a username")],
)
def test_the_defaults_must_make_a_login_for_each(site, defaults, advice):
    site.configure(defaults={"host": "h", "password": "p"} | defaults)
    assert advice in site.sorter.command("status", exit_code=2).stderr


def test_bad_accounts_and_a_failing_command_stop_no_other(site, server, owner):
    owner.put_history()
    site.configure(on_failure='echo "$MAILSORTER_ACCOUNT" >> alerts')
    site.lists("busy", "stranger", owner.user.login)
    with locks.sole_daemon(site.state / "busy.sqlite3"), site.sorter.daemon() as daemon:
        daemon.wait_until(lambda: "learned history" in daemon.log())
        assert "busy: cannot start" in daemon.log()
        site.runs("exit 1")
        alerts = site.sorter.folder / "alerts"
        daemon.wait_until(lambda: alerts.exists() and "accounts_command" in alerts.read_text())
        daemon.wait_until(lambda: "stranger: " in daemon.log())
        assert "stranger" not in alerts.read_text()  # Its user may just have been removed.
        daemon.process.send_signal(signal.SIGHUP)
        daemon.wait_until(lambda: "stranger" in alerts.read_text())
        daemon.wait_until(lambda: "reloaded the config: watching 2" in daemon.log())
        daemon.junks(owner)
    assert alerts.read_text().count("accounts_command") == 1

    site.lists(owner.user.login)  # It works in a shell, but last failed for the daemon.
    assert "when `run` last tried it" in site.sorter.command("status", exit_code=1).stderr


def test_a_command_that_hangs_does_not_hold_up_a_stop(site, owner):
    site.lists(owner.user.login)
    with site.sorter.daemon() as daemon:
        daemon.wait_until(lambda: "watching" in daemon.log())
        site.runs("touch hanging; while [ -e hanging ]; do sleep 0.1; done")
        daemon.wait_until((site.sorter.folder / "hanging").exists)
        assert daemon.stop() == 0
        assert "did not end" not in daemon.log()
    (site.sorter.folder / "hanging").unlink()


def test_status_is_a_table_with_the_failing_first(site, server, owner):
    with closing(Owner(server)) as other:
        site.lists(owner.user.login, "stranger", other.user.login)
        site.sorter.once(exit_code=1)
    heading, first, *rest, summary = site.sorter.command("status", exit_code=1).stdout.splitlines()
    assert heading.split()[:2] == ["account", "state"]
    assert first.split()[:2] == ["stranger", "FAILING"]
    assert [row.split()[0] for row in rest] == [owner.user.login, other.user.login]
    assert summary.startswith("1 of 3 failing")
    assert len(json.loads(site.sorter.command("status", "--json", exit_code=1).stdout)) == 3


def test_train_teaches_all_although_one_store_is_damaged(site, make):
    site.lists("ana", "ben", "eve")
    site.state.mkdir()
    (site.state / "ben.sqlite3").write_text("no database, and long enough to have a header")
    result = site.sorter.command("train", "--all", "--spam", "-", input=make("pills"), exit_code=1)
    assert "Error: ben: " in result.stderr
    assert len(site.sorter.lessons("ana")) == len(site.sorter.lessons("eve")) == 1


def test_reset_deletes_at_once_what_a_user_has_left(left):
    others = left.files("ben.lee")
    left.sorter.command("reset", "ben", "--yes")
    assert left.files("ben") == others
