"""A slow server, an owner who gets in the way, or a missing right leaves a double at worst."""

import socket
from threading import Timer

import pytest

from mailsorter.sorting import move as sending
from mailsorter.tracking import moves
from tests.behaviour.test_acts import clock_ahead
from tests.servers import on_dovecot
from tests.servers.dovecot import CAPABILITIES

without_move = on_dovecot(hide="MOVE")


def once_at(proxy, name, act):
    """Do something just before the first command of that name reaches the server."""

    def on_command(command):
        if command.name == name:
            del proxy.on_command
            act()

    proxy.on_command = on_command


def count_in(owner, folder):
    return owner.imap.folder_status(folder)[b"MESSAGES"]


@pytest.mark.parametrize(
    "server",
    [{"mail_format": "maildir"}, {"mail_format": "maildir", "hide": "MOVE"}],
    indirect=True,
    ids=["MOVE", "COPY"],
)
def test_a_move_that_waits_for_a_lock_is_not_sent_again(owner, trained, proxy, monkeypatch):
    monkeypatch.setattr(moves, "FIRST_HOLD", 30)
    monkeypatch.setattr(sending, "BETWEEN_LOOKS", 0.1)
    lock = owner.server.folder / "mail" / owner.user.login / "mail/Junk/dovecot-uidlist.lock"
    spam = owner.receive("pills")

    def lock_and_drop_the_link(command):
        if command.name in ("UID MOVE", "UID COPY"):
            lock.write_text(f"1:elsewhere.{socket.gethostname()}")
            Timer(0.3, proxy.hang_up).start()
            Timer(1.5, lock.unlink).start()

    proxy.on_command = lock_and_drop_the_link
    trained.once(exit_code=1)
    del proxy.on_command
    trained.once()
    assert proxy.count("UID MOVE", "UID COPY") == 1
    assert owner.where(spam) == "Junk"
    assert trained.lessons(source="drag") == []


def test_a_move_that_never_reached_the_server_is_sent_after_the_hold(
    owner, trained, proxy, monkeypatch
):
    monkeypatch.setattr(moves, "FIRST_HOLD", 0.3)
    spam = owner.receive("pills")
    proxy.cut_before("UID MOVE")
    trained.once(exit_code=1)
    trained.once()
    assert owner.where(spam) == "Junk"


@pytest.mark.parametrize("server", ["default", {"hide": "MOVE"}], indirect=True)
@pytest.mark.parametrize("when", ["with the second", "after the second"])
def test_an_attempt_that_outlasts_the_hold_leaves_a_double(owner, trained, proxy, when):
    spam = owner.receive("pills")
    content, _, date = owner.stored(spam)
    command = "UID MOVE" if owner.imap.has_capability("MOVE") else "UID COPY"

    def first_attempt_ends():
        owner.put("Junk", content, flags=[], date=date)

    proxy.cut_before(command)
    trained.once(exit_code=1)
    if when == "with the second":
        once_at(proxy, command, first_attempt_ends)
    trained.once()
    if when == "after the second":
        first_attempt_ends()
    assert trained.learns() == []
    assert owner.where(spam) == "Junk + Junk"
    assert trained.lessons(source="drag") == []


@without_move
@pytest.mark.parametrize("moment", ["LIST", "UID STORE"])
@pytest.mark.parametrize("style", ["copy-delete", "copy-flag"])
@pytest.mark.parametrize("folder", ["Archive", "Trash", "Junk"])
def test_a_drag_in_mid_move_leaves_both_copies(owner, trained, proxy, moment, style, folder):
    spam = owner.receive("pills")

    def drag():
        owner.drag(spam, folder, style, source="INBOX")

    once_at(proxy, "UID COPY", lambda: once_at(proxy, moment, drag))
    assert trained.learns() == trained.learns() == []
    assert owner.where(spam) == " + ".join(sorted([folder, "Junk"]))


@without_move
def test_the_servers_copy_of_the_expunged_source_is_no_drag(owner, trained, proxy):
    spam = owner.receive("pills")
    content, _, date = owner.stored(spam)
    once_at(proxy, "UID EXPUNGE", lambda: owner.put("Limbo", content, flags=[], date=date))
    assert trained.learns() == []
    assert owner.where(spam) == "Junk + Limbo"


@without_move
@pytest.mark.parametrize(
    ("command", "answer"),
    [("UID EXPUNGE", b"OK Ignored"), ("UID EXPUNGE", b"NO [NOPERM] No"), ("UID STORE", b"NO No")],
)
def test_with_no_right_to_expunge_it_stops_at_one_double(owner, trained, proxy, command, answer):
    proxy.on_command = lambda c: c.name == command and c.folder == "INBOX" and answer
    mail, before = [], count_in(owner, "Junk")
    for _ in range(2):
        mail += [owner.receive("pills"), owner.receive("lottery")]
        trained.once(exit_code=1)
        assert count_in(owner, "Junk") == before + 1
    assert [owner.where(message) for message in mail[1:]] == ["INBOX"] * 3
    assert "right" in trained.command("status", exit_code=None).output
    del proxy.on_command
    trained.once()
    assert [owner.where(message) for message in mail] == ["Junk"] * 4


@on_dovecot(capabilities=CAPABILITIES.replace("MOVE", "ACL RIGHTS=texk"))
def test_a_server_that_tells_of_the_missing_right_is_asked_for_no_copy(owner, trained, proxy):
    rights = b"lrwstip"
    proxy.on_command = lambda c: c.name == "MYRIGHTS" and b"* MYRIGHTS INBOX %s\r\nOK Done" % rights
    spam = owner.receive("pills")
    assert "expunge" in trained.once(exit_code=1).output
    assert proxy.writes() == []
    rights += b"e"
    trained.once()
    assert owner.where(spam) == "Junk"


def test_a_move_that_is_always_refused_is_given_up(owner, trained, proxy):
    proxy.on_command = lambda command: command.name == "UID MOVE" and b"NO Never"
    spam = owner.receive("pills")
    for day in range(moves.MOST_SETBACKS):
        with clock_ahead(day * 24 * 60):
            trained.once(exit_code=None)
    assert proxy.count("UID MOVE") == moves.MOST_SETBACKS + 1
    assert owner.where(spam) == "INBOX"
