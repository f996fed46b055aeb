"""`mailsorter run` as a real process. Polls are an hour apart, unless a test says otherwise."""

import signal
import sqlite3
from contextlib import closing

import pytest

from tests.owner import Owner
from tests.servers import Dovecot, Pymap, on_dovecot, on_every_server
from tests.sorter import Sorter


@pytest.fixture(autouse=True)
def rare_polls(sorter):
    sorter.configure(poll_interval="1h")


@on_every_server
def test_idle_wakes_it_for_new_mail_and_drags_and_sigterm_stops_it(server, owner, trained, proxy):
    if isinstance(server, Pymap):  # Its IDLE does not tell of what happened just before it began.
        trained.configure(poll_interval="3s")
    with trained.daemon() as daemon:
        daemon.wait_until(proxy.idling)
        good = owner.receive("newsletter")
        daemon.junks(owner)
        daemon.wait_until(proxy.idling)
        owner.drag(good, "Junk")
        daemon.wait_until(lambda: "pat: learned spam" in daemon.log())
        assert proxy.open_connections <= 2
        assert daemon.stop(signal.SIGTERM) == 0
    assert daemon.log().count("pat: moved to Junk") == 1
    assert "Traceback" not in daemon.log()


@on_dovecot(hide="IDLE")
def test_polling_alone_works_on_a_server_with_no_idle(owner, trained, proxy):
    trained.configure(poll_interval="1s")
    with trained.daemon() as daemon:
        daemon.junks(owner)
        daemon.junks(owner)
    assert proxy.count("IDLE") == 0


def test_with_idle_off_it_hangs_up_between_polls(owner, trained, proxy):
    trained.configure(poll_interval="1s", idle=False)
    with trained.daemon() as daemon:
        daemon.junks(owner)
        daemon.wait_until(lambda: proxy.open_connections == 0)
        daemon.junks(owner)
    assert proxy.count("IDLE") == 0


def test_a_rescued_message_stays_rescued_after_a_restart(owner, trained):
    trained.configure(block=["pest.example"])
    with trained.daemon() as daemon:
        message = owner.receive("coupon", sender="ads@pest.example")
        daemon.wait_until(lambda: owner.where(message) == "Junk")
        owner.drag(message, "INBOX")
        daemon.wait_until(lambda: "pat: learned good" in daemon.log())
        daemon.stop(signal.SIGKILL)
    with trained.daemon() as daemon:
        daemon.junks(owner)
    assert owner.where(message) == "INBOX"


def test_a_second_daemon_on_the_same_store_is_refused(owner, trained, proxy):
    with trained.daemon() as daemon:
        daemon.wait_until(proxy.idling)
        assert "already" in trained.once(exit_code=1).output
        assert trained.process("run").returncode == 1
        daemon.junks(owner)


def test_mail_that_arrives_between_a_pass_and_the_next_idle_is_sorted(owner, trained, proxy):
    late = [owner.samples.make("pills") for _ in range(2)]
    waiting = list(late)

    def deliver_just_before_idle(command):
        if command.name == "IDLE" and waiting:
            owner.deliver(waiting.pop())

    proxy.on_command = deliver_just_before_idle
    with trained.daemon() as daemon:
        daemon.wait_until(lambda: daemon.log().count("moved to Junk") == 2)
    assert [owner.where(message) for message in late] == ["Junk", "Junk"]


def test_mail_that_arrives_during_a_pass_is_sorted(owner, trained, proxy):
    waiting = [owner.samples.make("pills")]

    def deliver_during_the_move(command):
        if command.name == "UID MOVE" and waiting:
            owner.deliver(waiting.pop())

    proxy.on_command = deliver_during_the_move
    with trained.daemon() as daemon:
        daemon.wait_until(proxy.idling)
        owner.receive("lottery")
        daemon.wait_until(lambda: daemon.log().count("moved to Junk") == 2)


def test_it_reconnects_after_a_server_restart(tmp_path):
    with Dovecot() as server, closing(Owner(server)) as owner:
        sorter = Sorter(tmp_path, owner, poll_interval="1h")
        owner.put_history()
        sorter.once()
        with sorter.daemon() as daemon:
            daemon.junks(owner)
            server.restart()
            owner.connect()
            daemon.junks(owner)


def test_sigterm_stops_it_while_the_server_is_silent(owner, trained, proxy):
    proxy.on_reply = lambda command, reply: b"" if command and command.name == "UID MOVE" else reply
    spam = owner.receive("pills")
    with trained.daemon() as daemon:
        daemon.wait_until(lambda: owner.where(spam) == "Junk")
        assert daemon.stop(signal.SIGTERM) == 0
    del proxy.on_reply
    assert trained.learns() == []


def test_killed_while_learning_it_carries_on_with_a_whole_store(owner, sorter, proxy):
    owner.put_history(good=210, spam=100)
    proxy.delay = 0.02
    with sorter.daemon() as daemon:
        daemon.wait_until(lambda: proxy.bytes_down > 100_000)
        daemon.stop(signal.SIGKILL)
    proxy.delay = 0
    sorter.once()
    assert len(sorter.lessons()) == 310
    assert sorter.sorts(owner.samples.make("pills")) == "Junk"


def test_a_command_can_teach_while_it_runs(owner, trained, proxy, tmp_path):
    (examples := tmp_path / "examples").mkdir()
    for number, message in enumerate(owner.samples.many("german", 40)):
        (examples / f"{number}.eml").write_bytes(message)
    with trained.daemon() as daemon:
        daemon.junks(owner)
        trained.command("train", "--spam", examples)
        message = owner.receive("german")
        daemon.wait_until(lambda: owner.where(message) in ("Junk", "Unsure"))
    assert len(trained.lessons(source="train")) == 40
    with closing(sqlite3.connect(trained.state_dir / "pat.sqlite3")) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
