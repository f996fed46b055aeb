"""Folders get renamed, restored and lost. Nothing is forgotten, learned twice or sorted again."""

import json

import pytest

from tests.servers import on_dovecot, on_every_server
from tests.sorter import OUT_OF_REACH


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


@pytest.fixture(params=["with a pass between", "at once"])
def start_afresh(request, owner, sorter):
    """The owner archives a folder, and makes a new one under its name."""

    def start_afresh(folder):
        owner.rename(folder, archive := f"Archive/{folder}-2026")
        if request.param != "at once":
            sorter.once()
        owner.create(folder)
        return archive

    return start_afresh


def roles(sorter):
    return json.loads(sorter.command("check", "--json").stdout)["pat"]["folders"]


@on_dovecot()
def test_a_new_later_takes_the_senders_that_were_settled(owner, sorter, make, start_afresh):
    def mailing():
        unsubscribe = {"List-Unsubscribe": "<https://shop.example/leave>"}
        return make("coupon", sender="news@shop.example", headers=unsubscribe)

    owner.put("INBOX", *(mailing() for _ in range(5)))
    sorter.configure(bulk_folder="Later")
    sorter.once()
    owner.drag(sorter.puts_in("INBOX", mailing()), "Later")
    old = sorter.puts_in("Later", mailing())
    archive = start_afresh("Later")
    assert roles(sorter)["Later"] == "bulk"
    assert sorter.sorts(mailing()) == "Later"
    assert owner.where(old) == archive
    assert "renamed" not in sorter.command("status").output


@on_dovecot()
def test_a_new_folder_takes_over_the_filing(owner, sorter, make, start_afresh):
    owner.put("Receipts", *owner.samples.many("receipt", 25))
    owner.put("INBOX", *owner.samples.many("work", 25))
    sorter.configure(file_into=["Receipts"])
    sorter.once()
    start_afresh("Receipts")
    for _ in range(2):
        assert sorter.sorts(make("receipt"), make("work")) == ["Receipts", "INBOX"]


@on_dovecot()
def test_a_new_unknown_folder_takes_over(trained, make, start_afresh):
    trained.configure(thresholds={"spam": OUT_OF_REACH})
    trained.puts_in("Unsure", make("pills"))
    start_afresh("Unsure")
    assert trained.learns() == []
    assert trained.sorts(make("lottery")) == "Unsure"


@on_dovecot(folders={})
@pytest.mark.parametrize(("folder", "setting"), [("Spam", None), ("Rubbish", "Rubbish")])
def test_a_new_spam_folder_takes_over_and_old_spam_stays_spam(
    owner, sorter, make, start_afresh, folder, setting
):
    owner.put_history(junk=folder)
    sorter.configure(spam_folder=setting)
    sorter.once()
    archive = start_afresh(folder)
    assert sorter.learns() == []
    assert sorter.sorts(make("pills")) == folder
    assert roles(sorter)[archive] == "spam"


@on_dovecot()
def test_both_folders_have_a_role_that_was_given(owner, sorter, start_afresh):
    owner.put("Gone", *owner.samples.spam(5))
    sorter.configure(roles={"Gone": "trash"})
    sorter.once()
    archive = start_afresh("Gone")
    assert sorter.learns() == []
    assert roles(sorter).items() >= {"Gone": "trash", archive: "trash"}.items()
