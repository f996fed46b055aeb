"""A spot at which the server hangs up costs that spot alone, and is tried again only rarely."""

import time
from unittest import mock

import pytest

from mailsorter.imap.link import Faults, Spot
from mailsorter.imap.replies import among
from tests.servers import on_dovecot

pytestmark = on_dovecot(mail_format="sdbox")

HANG_UP = b"* BYE Internal error\r\nNO Internal error"


def next_uid(owner, folder):
    return owner.imap.select_folder(folder, readonly=True)[b"UIDNEXT"]


def put_damaged(owner, folder, count, **details):
    first = next_uid(owner, folder)
    owner.put(folder, *owner.samples.spam(count), **details)
    return damage(owner, folder, range(first, first + count))


def damage(owner, folder, uids):
    """Returns the files, which Dovecot can then not open."""
    home = owner.server.folder / "mail" / owner.user.login / "mail/mailboxes" / folder
    files = [home / f"dbox-Mails/u.{uid}" for uid in uids]
    for file in files:
        file.chmod(0)
    return files


def junks(sorter, *, exit_code=0):
    """Whether a new spam is sorted. The owner's client cannot search a damaged folder either."""
    before = next_uid(sorter.owner, "Junk")
    sorter.owner.receive("lottery")
    sorter.once(exit_code=exit_code)
    return next_uid(sorter.owner, "Junk") == before + 1


def logins_in_a_run(sorter, proxy, *, exit_code=0):
    proxy.reset_counts()
    assert junks(sorter, exit_code=exit_code)
    return proxy.connections


def later(seconds):
    return mock.patch("time.time", lambda now=time.time: now() + seconds)


@pytest.mark.parametrize("count", [11, 150])
def test_unreadable_files_are_passed_over_and_remembered(owner, trained, proxy, count):
    put_damaged(owner, "Archive", count)
    assert junks(trained)
    assert logins_in_a_run(trained, proxy) == 1
    assert f"cannot read {count} messages in Archive" in trained.command("status").output


def test_drags_that_cannot_be_read_do_not_close_junk(owner, trained, proxy):
    first = next_uid(owner, "Junk")
    owner.imap.select_folder("INBOX")
    owner.imap.move(owner.imap.search()[:25], "Junk")
    damage(owner, "Junk", range(first, first + 25))
    assert junks(trained)
    assert logins_in_a_run(trained, proxy) == 1
    assert "cannot read 25 messages in Junk" in trained.command("status").output


def test_unreadable_history_does_not_hold_up_a_first_run(owner, sorter, proxy):
    put_damaged(owner, "Archive", 11)
    owner.put_history(kept="Archive")
    assert len(sorter.learns()) == 72
    assert logins_in_a_run(sorter, proxy) == 1


@pytest.mark.parametrize("count", [25, 100])
def test_mail_on_either_side_of_unreadable_files_in_the_inbox_is_judged(owner, trained, count):
    junked = next_uid(owner, "Junk")
    owner.receive("pills")
    put_damaged(owner, "INBOX", count, flags=[], date=owner.stored(owner.receive("work")).date)
    owner.receive("lottery")
    trained.once()
    assert next_uid(owner, "Junk") == junked + 2
    assert junks(trained)


def test_mail_after_many_refused_messages_is_judged(owner, trained, proxy):
    bad = range(first := next_uid(owner, "INBOX"), first + 25)
    owner.deliver(*owner.samples.spam(25))
    proxy.on_command = lambda c: (
        b"BODY" in c.arguments and c.folder == "INBOX" and among(bad, c.arguments.split()[0])
    ) and b"NO Cannot open the file"  # fmt: skip
    assert junks(trained)
    assert junks(trained)


def test_a_file_that_is_mended_is_judged_after_the_pause(owner, trained):
    (file,) = put_damaged(
        owner, "INBOX", 1, flags=[], date=owner.stored(owner.receive("work")).date
    )
    junked = next_uid(owner, "Junk")
    trained.once()
    file.chmod(0o600)
    with later(90):
        trained.once()
    assert next_uid(owner, "Junk") == junked + 1


@pytest.mark.parametrize(
    "hangs_up",
    [
        lambda c: c.name == "EXAMINE" and c.folder == "Archive",
        lambda c: c.name == "UID SEARCH" and c.folder == "Archive",
        lambda c: c.name == "UID FETCH" and c.folder == "Archive",
        lambda c: b"Archive" in c.arguments or b"RETURN" in c.arguments,
    ],
    ids=["open", "search", "fetch", "any mention"],
)
def test_a_folder_at_which_it_hangs_up_is_passed_over(owner, trained, proxy, make, hangs_up):
    owner.drag(trained.puts_in("Junk", make("pills")), "Archive")
    proxy.on_command = lambda c: hangs_up(c) and HANG_UP
    assert junks(trained)
    assert logins_in_a_run(trained, proxy) == 1
    assert "Archive" in trained.command("status").output
    del proxy.on_command
    with later(90):
        assert trained.learns() == ["good by drag"]
    assert "Archive" not in trained.command("status").output


def test_one_hang_up_is_taken_for_chance(owner, trained, proxy, make):
    owner.drag(trained.puts_in("Junk", make("pills")), "Archive")
    answers = iter([HANG_UP])
    proxy.on_command = lambda c: c.folder == "Archive" and next(answers, None)
    assert trained.learns() == ["good by drag"]


def test_a_move_at_which_it_hangs_up_holds_up_no_other(owner, trained, proxy):
    uid = next_uid(owner, "INBOX")
    proxy.on_command = lambda c: (
        c.name == "UID MOVE" and among([uid], c.arguments.split()[0]) and HANG_UP
    )
    stuck, other = owner.receive("pills"), owner.receive("lottery")
    trained.once(exit_code=1)
    with later(1200):  # An unanswered move is not sent again at once.
        trained.once(exit_code=None)
        assert [owner.where(stuck), owner.where(other)] == ["INBOX", "Junk"]
        assert logins_in_a_run(trained, proxy, exit_code=None) == 1
    del proxy.on_command
    with later(3600):
        trained.once()
    assert owner.where(stuck) == "Junk"


def test_a_lasting_fault_is_tried_a_few_times_a_day(server):
    spot, saved, tries = Spot("SELECT", "Archive"), [], 0
    for minute in range(24 * 60):
        faults = Faults(60.0 * minute, saved)
        if not faults.is_paused(spot):
            faults.note(spot, hung_up=True)
            tries += 1
        saved = faults.to_save()
    assert 4 <= tries <= 10
    assert not Faults(0, saved).is_paused(spot)  # The clock was put back.
