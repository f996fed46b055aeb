"""The daemon as systemd sees it: through a notify socket, signals and the journal's stream."""

import os
import re
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest


class Systemd:
    def __init__(self, listener):
        self._listener = listener
        self.environment = os.environ | {"NOTIFY_SOCKET": listener.getsockname()}

    def next(self):
        return dict(line.split("=", 1) for line in self._listener.recv(4096).decode().split("\n"))

    def until(self, name, value="1"):
        """The next notice that says so."""
        for _ in range(600):
            if (notice := self.next()).get(name) == value:
                return notice
        raise AssertionError(f"No {name}={value}; the last notice was {notice}.")

    def reload(self, daemon):
        daemon.process.send_signal(signal.SIGHUP)
        assert self.until("RELOADING")["MONOTONIC_USEC"].isdigit()
        return self.until("READY")


@pytest.fixture
def systemd():
    # Not in tmp_path, which can be too long for a socket's name.
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener,
    ):
        listener.bind(str(Path(folder) / "notify"))
        listener.settimeout(60)
        yield Systemd(listener)


def test_ready_the_watchdog_and_stopping(sorter, systemd):
    with sorter.daemon(env=systemd.environment | {"WATCHDOG_USEC": "300000"}) as daemon:
        assert systemd.until("READY")["STATUS"] == "Watching 1 account"
        for _ in range(3):
            assert systemd.next()["WATCHDOG"] == "1"
        daemon.process.terminate()
        systemd.until("STOPPING")
        assert daemon.process.wait(60) == 0


def test_the_watchdog_is_not_fed_while_an_account_is_beyond_reach(sorter, systemd):
    hang = """
import time
from mailsorter.daemon import runner, watcher
watcher.STUCK = watcher.INTERRUPT_WAIT = 0.2
runner.connect = lambda *_, **__: time.sleep(1000)
"""
    environment = systemd.environment | {"WATCHDOG_USEC": "300000"}
    with sorter.daemon(env=environment, prelude=hang) as daemon:
        systemd.until("READY")
        systemd.until("WATCHDOG", None)
        assert "cannot restart pat" in daemon.log()
        daemon.process.kill()


def test_a_reload_applies_the_new_config_and_a_bad_one_leaves_the_old(owner, trained, systemd):
    def junks_the_pest():
        message = owner.receive("work", sender="a@pest.example")
        daemon.wait_until(lambda: owner.where(message) == "Junk")

    with trained.daemon(env=systemd.environment) as daemon:
        systemd.until("READY")
        trained.configure(block=["pest.example"])
        systemd.reload(daemon)
        daemon.wait_until(lambda: "reloaded" in daemon.log())
        junks_the_pest()

        trained.configure(block=None, blokc=["other.example"])
        assert "the last reload was refused" in systemd.reload(daemon)["STATUS"]
        assert "Did you mean block?" in daemon.log()
        assert "the old one is still running" in daemon.log()
        junks_the_pest()

        trained.configure(blokc=None)
        assert systemd.reload(daemon)["STATUS"] == "Watching 1 account"


def test_the_status_line_names_a_failing_account_until_a_reload_mends_it(owner, sorter, systemd):
    (secret := sorter.folder / "work.secret").write_text("wrong")
    secret.chmod(0o600)
    with sorter.daemon(env=systemd.environment | {"WATCHDOG_USEC": "300000"}) as daemon:
        systemd.until("READY")
        sorter.add_account("work", owner, password=None, password_file="work.secret")
        systemd.reload(daemon)
        notice = systemd.until("STATUS", "Watching 2 accounts; 1 failing: work")
        assert notice["WATCHDOG"] == "1"  # A restart would not mend a password.

        secret.write_text(owner.user.password)
        systemd.reload(daemon)
        systemd.until("STATUS", "Watching 2 accounts")


def test_a_bad_config_at_the_start_is_exit_code_2_and_never_ready(sorter, systemd):
    sorter.configure(port="many")
    with sorter.daemon(env=systemd.environment) as daemon:
        assert daemon.process.wait(60) == 2
    assert "READY" not in systemd.next()


def test_lines_for_the_journal_start_with_their_level_and_no_time(owner, trained, tmp_path):
    owner.deliver(owner.samples.make("pills"), owner.samples.make("work"))
    trained.configure(file_into=["Missing"])
    trained.add_account("bad", owner, password="wrong")
    with (tmp_path / "journal").open("w+") as journal:
        stream = os.fstat(journal.fileno())
        environment = os.environ | {"JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}"}
        subprocess.run(trained.call("run", "--once", "-v"), stderr=journal, env=environment)
    text = (tmp_path / "journal").read_text("utf-8")
    for start in "<3>bad: ", "<4>pat: .*Missing", "<6>pat: moved to Junk", "<7>pat: left in INBOX":
        assert re.search(f"^{start}", text, re.MULTILINE), text


def test_a_mistake_at_the_start_is_an_error_in_the_journal(sorter, tmp_path):
    sorter.configure(port="many", hots="a")
    with (tmp_path / "journal").open("w+") as journal:
        stream = os.fstat(journal.fileno())
        environment = os.environ | {"JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}"}
        assert subprocess.run(sorter.call("run"), stderr=journal, env=environment).returncode == 2
    assert [line[:3] for line in (tmp_path / "journal").read_text().splitlines()] == ["<3>"] * 3


def test_a_password_that_only_a_restart_can_renew_says_so_again_after_a_reload(sorter, systemd):
    (credentials := sorter.folder / "credentials").mkdir()
    (credentials / "mailsorter_pat.secret").write_text("stale")
    sorter.configure(password=None, password_file="pat.secret")
    environment = systemd.environment | {"CREDENTIALS_DIRECTORY": str(credentials)}
    with sorter.daemon(env=environment) as daemon:
        daemon.wait_until(lambda: "systemctl restart mailsorter" in daemon.log())
        systemd.reload(daemon)
        daemon.wait_until(lambda: daemon.log().count("systemctl restart mailsorter") == 2)
    assert "systemctl restart" in sorter.command("status", exit_code=1).stdout
