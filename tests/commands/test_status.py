import os
import time
from pathlib import Path


def test_before_a_first_run_it_says_what_it_waits_for_and_creates_nothing(sorter):
    output = sorter.command("status").stdout
    assert "the daemon is not running" in output
    assert "waiting for its first run" in output
    assert "off. Set file_into" in output
    assert not sorter.state_dir.exists()


def test_it_says_which_lessons_it_lacks(owner, sorter, ask):
    owner.put_history(spam=1)
    sorter.once()
    health = ask("status")["pat"]
    assert (health["good_lessons"], health["spam_lessons"]) == (42, 1)
    assert "more spam" in health["spam_waits_for"]


def test_it_gives_the_share_of_verdicts_that_were_corrected(owner, trained, make, ask):
    mail = [make("pills"), make("lottery"), make("work"), make("personal")]
    assert trained.sorts(*mail) == ["Junk", "Junk", "INBOX", "INBOX"]
    owner.drag(mail[0], "INBOX")
    owner.drag(mail[2], "Archive")  # Tidying away is no correction.
    trained.once()
    assert "2 good, 2 spam; you corrected 1 (25.0%)" in trained.command("status").stdout

    owner.drag(mail[0], "Junk")
    trained.once()
    assert ask("status")["pat"]["corrected_share"] == 0


def test_it_fails_while_any_account_does(owner, trained):
    trained.add_account("bad", owner, password="wrong")
    trained.once(exit_code=1)
    output = trained.command("status", exit_code=1).stdout
    assert "bad: FAILING" in output
    assert "pat: FAILING" not in output
    trained.command("status", "--account", "pat")

    trained.configure("bad", password=owner.user.password)
    trained.once()
    trained.command("status")


def test_it_sees_a_daemon_connect_fall_behind_and_stop(owner, trained, ask, monkeypatch):
    with trained.daemon() as daemon:
        daemon.junks(owner)
        daemon.wait_until(lambda: ask("status")["pat"]["connected"])
        daemon.wait_until(lambda: ask("log", "--action", "moved"))
        with monkeypatch.context() as later:
            later.setattr(time, "time", lambda now=time.time: now() + 86400)
            assert "No pass has finished" in trained.command("status", exit_code=1).stdout
    assert not ask("status")["pat"]["running"]


def test_from_outside_the_state_folder_it_says_that_it_cannot_tell(trained, monkeypatch):
    def access(path, mode, allowed=os.access):  # as for another user; the tests may run as root
        if path == trained.state_dir:
            return mode == os.F_OK
        return trained.state_dir not in Path(path).parents and allowed(path, mode)

    monkeypatch.setattr(os, "access", access)
    result = trained.command("status", exit_code=2)
    assert "belongs to another user" in result.stderr
    assert "not running" not in result.output


def test_it_says_whether_bulk_is_on(sorter):
    assert "off. Set bulk_folder" in sorter.command("status").stdout
    sorter.configure(bulk_folder="Later")
    assert "on, to Later" in sorter.command("status").stdout
