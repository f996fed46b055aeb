"""What the server refuses costs that message or folder alone, and only while it lasts."""

import os
import re

import pytest

from mailsorter import config
from mailsorter.errors import ConnectionLost, LoginRefused
from mailsorter.imap.connection import sign_in
from mailsorter.imap.replies import among
from tests.servers import on_dovecot

LATER = b"NO [UNAVAILABLE] Try later"


def next_uid(owner, folder):
    return owner.imap.folder_status(folder)[b"UIDNEXT"]


def names(command, uid):
    return among([uid], command.arguments.split()[0])


@on_dovecot(mail_format="sdbox")
@pytest.mark.parametrize(
    "damage", [lambda file: file.chmod(0), lambda file: os.truncate(file, 300)]
)
def test_a_message_that_makes_dovecot_hang_up_holds_up_no_other(owner, trained, damage):
    uid, junked = next_uid(owner, "INBOX"), next_uid(owner, "Junk")
    owner.receive("pills")
    owner.receive("lottery")
    damage(next((owner.server.folder / "mail" / owner.user.login).rglob(f"INBOX/*/u.{uid}")))
    trained.once()
    assert next_uid(owner, "Junk") == junked + 1


def test_a_message_that_cannot_be_moved_holds_up_no_other(owner, trained, proxy):
    uid = next_uid(owner, "INBOX")
    proxy.on_command = lambda c: c.name == "UID MOVE" and names(c, uid) and b"NO Too large"
    stuck, other = owner.receive("pills"), owner.receive("lottery")
    assert "Too large" in trained.once(exit_code=1).output
    assert [owner.where(stuck), owner.where(other)] == ["INBOX", "Junk"]
    assert proxy.count("UID MOVE") < 10


def test_an_unreadable_message_in_junk_does_not_close_junk(owner, trained, proxy, make):
    uid = next_uid(owner, "Junk")
    owner.file_on_arrival("Junk", make("pills"))
    proxy.on_command = lambda c: (
        c.folder == "Junk" and b"BODY" in c.arguments and names(c, uid) and LATER
    )
    assert trained.sorts(make("lottery")) == "Junk"
    assert "cannot read 1 message in Junk" in trained.command("status").output


def test_a_move_that_is_answered_but_not_done_is_tried_again(owner, trained, proxy):
    spam = owner.receive("pills")
    proxy.on_command = lambda c: c.name == "UID MOVE" and b"OK No messages found"
    trained.once(exit_code=1)
    proxy.on_command = lambda c: None
    trained.once()
    assert owner.where(spam) == "Junk"


@pytest.mark.parametrize(
    "refused",
    [
        lambda c: c.name == "EXAMINE" and c.folder == "Junk",
        lambda c: c.name == "UID SEARCH" and c.folder == "INBOX",
        lambda c: b"BODY.PEEK[]" in c.arguments,
    ],
    ids=["Junk", "the inbox", "bodies"],
)
def test_a_refusal_in_the_first_run_loses_no_history(owner, sorter, proxy, refused):
    owner.put_history(good=42, spam=30)
    earlier = owner.receive("pills")
    proxy.on_command = lambda c: refused(c) and LATER
    sorter.once(exit_code=None)
    proxy.on_command = lambda c: None
    sorter.once()
    assert [len(sorter.lessons(spam=spam)) for spam in (False, True)] == [42, 30]
    assert owner.where(earlier) == "INBOX"


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (b"NO [AUTHENTICATIONFAILED] Too many login failures", LoginRefused),
        (b"* BYE Invalid login\r\nNO [AUTHENTICATIONFAILED] Invalid credentials", LoginRefused),
        (b"NO [ALERT] Too many simultaneous connections", ConnectionLost),
        (LATER, ConnectionLost),
    ],
)
def test_only_a_busy_server_is_tried_again_soon(sorter, proxy, answer, error):
    proxy.on_command = lambda c: c.name == "LOGIN" and answer
    with pytest.raises(error):
        sign_in(config.load(sorter.config_file).accounts["pat"])


@pytest.mark.parametrize("echo", [b"BAD Unknown: %s", b"* BYE Unknown: %s\r\nBAD No"])
def test_a_password_that_the_server_echoes_is_not_logged(sorter, proxy, echo):
    sorter.configure(password="s3cr\\et'")
    proxy.on_command = lambda c: c.name == "LOGIN" and echo % c.arguments
    output = sorter.once(exit_code=1).output
    assert "Unknown" in output
    assert "s3cr" not in output


@on_dovecot()  # Cyrus allows no braces in a name.
@pytest.mark.parametrize("name", ["Bills[2024", "a]b", "NIL", "007", "a{3}"])
def test_a_folder_name_that_looks_like_syntax_works(owner, trained, name):
    owner.imap.create_folder(name)
    owner.receive("pills")
    trained.once()
    owner.imap.select_folder("Junk")
    owner.imap.move(owner.imap.search()[-1:], name)
    assert trained.learns() == ["good by drag"]


def test_flags_and_text_may_come_in_separate_replies(trained, proxy, make):
    split = re.compile(rb"\A(\* \d+ FETCH \(UID \d+) (FLAGS \([^)]*\)) (?=.*BODY\[)")
    proxy.on_reply = lambda _, reply: split.sub(rb"\1 \2)\r\n\1 ", reply)
    assert trained.sorts(make("pills")) == "Junk"
