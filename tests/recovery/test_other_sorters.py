"""Moves that the store knows nothing of: another mailsorter's, or its own from before a restore."""

import shutil
from contextlib import contextmanager

import pytest

from tests.recovery.test_doubles import once_at
from tests.servers import on_dovecot
from tests.sorter import OUT_OF_REACH, Sorter

SHOP = "news@shop.example"
with_and_without_move = pytest.mark.parametrize(
    "server", ["default", {"hide": "MOVE"}], indirect=True, ids=["MOVE", "COPY"]
)


@pytest.fixture
def rival(owner, trained, tmp_path):
    rival = Sorter(tmp_path / "rival", owner)
    rival.once()
    return rival


@contextmanager
def forgetting(sorter):
    """The store is backed up before the block, and restored after it."""
    backup = shutil.copytree(sorter.state_dir, sorter.folder / "backup")
    yield
    shutil.rmtree(sorter.state_dir)
    shutil.move(backup, sorter.state_dir)


def bring(back, how, sorter):
    if how == "drag":
        sorter.owner.drag(back, "INBOX")
    else:
        sorter.command("undo", "--since", "1h", "--yes")
    sorter.once()


@with_and_without_move
@pytest.mark.parametrize("verdict", ["Junk", "Unsure"])
def test_a_quicker_rivals_move_is_no_drag(owner, trained, proxy, rival, verdict):
    if verdict == "Unsure":
        trained.configure(thresholds={"spam": OUT_OF_REACH})
    spam = owner.receive("pills")
    once_at(proxy, "UID MOVE" if owner.imap.has_capability("MOVE") else "UID COPY", rival.once)
    assert trained.learns() == rival.learns() == []
    assert owner.where(spam) == "Junk"


@on_dovecot(hide="MOVE")
def test_when_both_have_copied_the_source_goes_and_both_copies_stay(owner, trained, proxy, rival):
    spam = owner.receive("pills")
    content, _, date = owner.stored(spam)
    once_at(proxy, "UID COPY", lambda: owner.put("Junk", content, flags=[], date=date))
    assert trained.learns() == rival.learns() == []
    assert owner.where(spam) == "Junk + Junk"


@pytest.mark.parametrize("folder", ["Later", "Bills", "Junk"])
@pytest.mark.parametrize("how", ["drag", "undo"])
def test_mail_that_came_back_since_the_back_up_stays(owner, trained, make, folder, how):
    owner.create("Later", "Bills")
    trained.configure(bulk_folder="Later", rules=[{"from": SHOP, "folder": folder}])
    trained.once()
    with forgetting(trained):
        back, left = (trained.puts_in(folder, make("newsletter", sender=SHOP)) for _ in range(2))
        bring(back, how, trained)
    assert trained.learns() == []
    assert (owner.where(back), owner.where(left)) == ("INBOX", folder if how == "drag" else "INBOX")
    assert trained.sorts(make("newsletter", sender=SHOP)) == folder


@pytest.mark.parametrize("how", ["drag", "undo"])
def test_mail_that_was_in_later_at_the_back_up_and_came_back_stays(owner, trained, make, how):
    trained.configure(bulk_folder="Later", rules=[{"from": SHOP, "folder": "Later"}])
    trained.once()
    back = trained.puts_in("Later", make("newsletter", sender=SHOP))
    with forgetting(trained):
        bring(back, how, trained)
    trained.once("--backlog")
    assert owner.where(back) == "INBOX"


@pytest.mark.parametrize("how", ["drag", "undo"])
@pytest.mark.parametrize("backed_up", ["before it came", "while it waited"])
def test_mail_that_was_filed_once_read_and_came_back_stays(owner, sorter, make, how, backed_up):
    owner.put("INBOX", *owner.samples.many("work", 15))
    owner.put("Receipts", *owner.samples.many("receipt", 15))
    sorter.configure(file_into=["Receipts"], file_when="read", settle_time=0)
    sorter.once()
    back = make("receipt")
    if backed_up == "while it waited":
        sorter.puts_in("INBOX", back)
    with forgetting(sorter):
        if backed_up == "before it came":
            sorter.puts_in("INBOX", back)
        owner.read(back)
        sorter.once()
        assert owner.where(back) == "Receipts"
        bring(back, how, sorter)
    sorter.once()
    sorter.once()
    assert owner.where(back) == "INBOX"


def test_mail_that_came_back_stays_on_a_busy_day_too(owner, trained, make):
    trained.configure(bulk_folder="Later", rules=[{"from": SHOP, "folder": "Later"}])
    trained.once()
    with forgetting(trained):
        back = trained.puts_in("Later", make("newsletter", sender=SHOP))
        bring(back, "drag", trained)
        owner.drag(trained.puts_in("INBOX", make("work")), "Trash")
        owner.drag(trained.puts_in("Junk", make("pills")), "Trash")
        owner.drag(owner.write_to("kim@example.net"), "Trash")
    trained.once()
    assert owner.where(back) == "INBOX"


def test_a_move_that_was_waiting_at_the_back_up_is_no_drag(owner, trained, proxy):
    spam = owner.receive("pills")
    proxy.on_command = lambda command: command.name == "UID MOVE" and b"NO Try later"
    trained.once(exit_code=1)
    del proxy.on_command
    with forgetting(trained):
        trained.once()
    assert trained.learns() == []
    assert owner.where(spam) == "Junk"
