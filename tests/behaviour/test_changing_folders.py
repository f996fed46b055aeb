"""Folders get renamed, restored and lost. Nothing is forgotten, learned twice or sorted again."""

import pytest

from tests.servers import on_dovecot, on_every_server


@pytest.fixture
def settled(owner, sorter, make):
    """A sorter with a drag each way behind it, and a folder of the owner's own."""
    owner.put("Taxes", *owner.samples.many("receipt", 5))
    owner.put_history()
    owner.put("INBOX", make("lottery"), flags=[])  # From before the first run.
    sorter.configure(block=["pest.example"])
    sorter.once()
    rescued, dragged = make("coupon", sender="ads@pest.example"), make("newsletter")
    assert sorter.sorts(rescued, dragged) == ["Junk", "INBOX"]
    owner.drag(rescued, "INBOX")
    owner.drag(dragged, "Junk")
    assert sorter.learns() == ["good by drag", "spam by drag"]
    return sorter


@on_dovecot()
@pytest.mark.parametrize("folder", ["INBOX", "Junk", "Taxes"])
def test_a_new_uidvalidity_changes_nothing(owner, settled, folder):
    owner.renumber(folder)
    before = owner.snapshot()
    assert settled.learns() == []
    assert owner.snapshot() == before


@on_dovecot()
def test_a_new_uidvalidity_hides_neither_new_mail_nor_a_drag(owner, settled, make):
    dragged = settled.puts_in("INBOX", make("work"))
    owner.drag(dragged, "Junk")
    spam = owner.receive("russian")
    owner.renumber("INBOX")
    owner.renumber("Junk")
    assert settled.learns() == ["spam by drag"]
    assert owner.where(spam) == "Junk"


@on_every_server
def test_a_renamed_or_recreated_folder_changes_nothing(owner, settled):
    owner.rename("Taxes", "Money")
    assert settled.learns() == []
    owner.recreate("Money")
    assert settled.learns() == []


@pytest.mark.parametrize("folder", [b"Junk", b"Taxes"])
def test_a_folder_missing_for_a_while_changes_nothing(owner, settled, proxy, folder):
    lessons, mail = settled.lessons(), owner.snapshot()
    proxy.on_reply = lambda _, reply: b"" if reply.startswith(b"* L") and folder in reply else reply
    settled.once(exit_code=None)
    del proxy.on_reply
    settled.once()
    assert (settled.lessons(), owner.snapshot()) == (lessons, mail)


def test_a_folder_that_cannot_be_opened_does_not_stop_the_sorting(owner, settled, proxy, make):
    owner.put("Taxes", make("receipt"))
    spam = owner.receive("russian")
    proxy.on_command = lambda command: b"Taxes" in command.arguments and b"NO Mailbox is damaged"
    settled.once(exit_code=None)
    assert owner.where(spam) == "Junk"
