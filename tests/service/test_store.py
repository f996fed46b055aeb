"""The store's file: damage, versions, and who can read it."""

import fcntl
import os
import sqlite3
import stat
import subprocess
from contextlib import closing

import pytest

from mailsorter.store import database


@pytest.fixture
def store(trained):
    return trained.state_dir / "pat.sqlite3"


def sql(store, statement):
    with closing(sqlite3.connect(store, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


DAMAGE = {
    "overwritten": lambda whole: b"not a database" * 500,
    "cut short": lambda whole: whole[: len(whole) // 2],
    "a hole": lambda whole: whole[:8192] + bytes(16384) + whole[8192 + 16384 :],
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_store_is_left_as_it_is_until_retrain_sets_it_aside(
    owner, trained, store, make, damage
):
    store.write_bytes(damaged := damage(store.read_bytes()))
    spam = owner.receive("pills")
    assert "mailsorter retrain" in trained.once(exit_code=1).output
    assert "damaged" in trained.command("status", exit_code=1).stdout
    assert store.read_bytes() == damaged

    assert "set aside" in trained.command("retrain").stdout
    assert damaged in [path.read_bytes() for path in store.parent.glob("pat.sqlite3.damaged-*")]
    assert trained.sorts(make("lottery")) == "Junk"
    assert owner.where(spam) == "INBOX"  # It was there before this first run.
    trained.command("status")


def test_a_store_from_a_newer_version_is_refused_and_left_as_it_is(trained, store):
    sql(store, "PRAGMA user_version = 999")
    before = store.read_bytes()
    for call in ["run", "--once"], ["retrain"], ["status"], ["log"], ["forget", "robin"]:
        assert "newer mailsorter" in trained.command(*call, exit_code=1).output
    assert store.read_bytes() == before


def test_an_added_migration_runs_once_and_keeps_the_lessons(trained, store, make, monkeypatch):
    added = "CREATE TABLE added (n);\nINSERT INTO added SELECT count(*) FROM lessons"
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, added])
    assert trained.learns() == []
    assert trained.sorts(make("pills")) == "Junk"
    assert sql(store, "SELECT n FROM added") == [(72,)]
    assert sql(store, "PRAGMA user_version") == [(len(database.MIGRATIONS),)]


def test_a_migration_that_fails_changes_nothing(trained, store, make, monkeypatch):
    with monkeypatch.context() as upgrade:
        broken = "DELETE FROM lessons;\nDROP TABLE missing"
        upgrade.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, broken])
        trained.once(exit_code=1)
    assert len(trained.lessons()) == 72
    assert trained.sorts(make("pills")) == "Junk"


@pytest.fixture
def older(owner, trained, store, monkeypatch):
    """The store has a move in its log, and this release has a migration that it lacks."""
    assert trained.sorts(owner.samples.make("pills", subject="From before")) == "Junk"
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, "CREATE TABLE added (n)"])
    return store


def test_looking_shows_an_older_store_and_changes_nothing(owner, trained, older, make):
    def files():
        return {path: (path.read_bytes(), path.stat().st_mtime) for path in older.parent.iterdir()}

    (spam := trained.folder / "spam.eml").write_bytes(make("lottery"))
    owner.receive("russian")
    before = files()
    for call, shown in [
        (["status"], "42 good and 30 spam"),
        (["log"], "From before"),
        (["check"], "Junk"),
        (["explain", "From before"], "Junk"),
        (["senders"], "@"),
        (["classify", spam], "spam"),
        (["report", "--output", trained.folder / "report.html"], "report.html"),
        (["evaluate"], "spam"),
        (["undo", "--since", "1h", "--dry-run"], "From before"),
        (["run", "--once", "--dry-run"], "would move 1"),
    ]:
        assert shown in trained.command(*call).output, call
        assert files() == before, call


def test_an_older_store_is_migrated_only_once_its_daemon_has_gone(owner, trained, older, make):
    (spam := trained.folder / "spam.eml").write_bytes(make("lottery"))
    before, mail = older.read_bytes(), owner.snapshot()
    with older.with_suffix(".lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Every release's daemon holds this.
        for call in [
            ["train", "--spam", spam],
            ["forget", "From before"],
            ["senders", "--forget", "robin@friends.example"],
            ["retrain"],
            ["undo", "--since", "1h", "--yes"],
            ["run", "--once"],
            ["run", "--once", "--backlog"],
        ]:
            assert "restart the service" in trained.command(*call, exit_code=1).output.lower(), call
        assert "FAILING" not in trained.command("status").stdout
        assert (older.read_bytes(), owner.snapshot()) == (before, mail)
    trained.command("train", "--spam", spam)
    assert sql(older, "PRAGMA user_version") == [(len(database.MIGRATIONS),)]


@pytest.mark.parametrize("call", ["run", "run --once", "status", "check", "log", "retrain"])
def test_an_old_sqlite_gets_one_clear_line(sorter, call):
    old = "import sqlite3 as s; s.sqlite_version, s.sqlite_version_info = '3.34.1', (3, 34, 1)"
    command = sorter.call(*call.split())
    command[1:3] = "-c", f"{old}; from mailsorter import cli; cli.main()"
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    (line,) = (done.stdout + done.stderr).splitlines()
    assert done.returncode and "needs SQLite 3.35 or later, and this Python has 3.34.1" in line


def test_the_state_is_private_whatever_the_umask(sorter):
    usual = os.umask(0)
    try:
        sorter.once()
        with closing(sqlite3.connect(sorter.state_dir / "pat.sqlite3")) as reader:
            reader.execute("SELECT * FROM facts")  # While it is open, there is a write-ahead log.
            modes = {stat.S_IMODE(path.stat().st_mode) for path in sorter.state_dir.iterdir()}
    finally:
        os.umask(usual)
    assert modes == {0o600}
    assert stat.S_IMODE(sorter.state_dir.stat().st_mode) == 0o700


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can work in another user's folder.")
def test_an_administrators_commands_leave_only_files_of_the_services_user(owner, sorter, make):
    def owners():
        return {(path.stat().st_uid, path.stat().st_gid) for path in sorter.state_dir.iterdir()}

    service = 4242, 4243
    sorter.state_dir.mkdir(mode=0o700)
    os.chown(sorter.state_dir, *service)
    owner.put_history()
    (spam := sorter.folder / "spam.eml").write_bytes(make("pills"))
    sorter.command("train", "--spam", spam)
    with sorter.daemon() as daemon:
        daemon.wait_until(lambda: "learned history" in daemon.log())
        daemon.junks(owner)
        for call in ["status"], ["log"], ["undo", "--since", "1h", "--yes"], ["retrain"]:
            sorter.command(*call)
    with database.viewed(sorter.state_dir / "pat.sqlite3"):
        assert owners() == {service}
    (sorter.state_dir / "pat.sqlite3").write_bytes(b"damaged" * 500)
    sorter.command("retrain")
    assert owners() == {service}
