"""The owner names a folder's role, or renames a folder that has one."""

import json

import pytest

from tests.servers import on_dovecot, on_every_server
from tests.sorter import OUT_OF_REACH


def roles(sorter):
    return json.loads(sorter.command("check", "--json").stdout)["pat"]["folders"]


def test_check_shows_the_roles_that_are_given(owner, sorter):
    owner.create("Recoverable/Junk", "Out/2025", "Out/Family", "Bulk", "Quarantine")
    given = {"recoverable": "trash", "Out/*": "sent", "Out/Family": "kept", "Bulk": "kept"}
    sorter.configure(roles=given | {"Quarantine": "spam", "Recovrable": "trash"})
    expected = {"Recoverable/Junk": "trash", "Out/2025": "sent", "Out/Family": "kept"}
    assert (expected | {"Bulk": "kept", "Quarantine": "spam"}).items() <= roles(sorter).items()
    assert "roles: no folder matches Recovrable" in sorter.command("check").stdout


@pytest.mark.parametrize("setting", [{"roles": {"Gone": "trash"}}, {"ignore": ["Gone"]}])
def test_what_a_folder_taught_under_a_wrong_role_is_forgotten(owner, sorter, make, setting):
    owner.put("Gone", *owner.samples.spam(5))
    owner.put_history()
    sorter.once()
    sorter.configure(**setting)
    assert sorter.learns() == ["forgot good by history"] * 5
    owner.drag(sorter.puts_in("Junk", make("pills")), "Gone")
    assert sorter.learns() == []


def test_a_known_folder_that_turns_out_to_hold_sent_mail_gives_trust(owner, sorter, make):
    owner.put("Out", make("personal", sender="me@alias.example", headers={"To": "kim@a.example"}))
    owner.put_history()
    sorter.once()
    sorter.configure(roles={"Out": "sent"})
    assert sorter.learns() == ["forgot good by history"]
    assert sorter.sorts(make("pills", sender="kim@a.example")) == "INBOX"


def test_a_folder_that_was_taken_for_spam_can_be_kept(owner, sorter, make):
    owner.put("Bulk", *owner.samples.many("newsletter", 3))
    owner.put_history()
    sorter.once()
    sorter.configure(roles={"Bulk": "kept"})
    assert sorter.learns() == ["forgot spam by history"] * 3
    owner.drag(sorter.puts_in("Junk", make("coupon")), "Bulk")
    assert sorter.learns() == ["good by drag"]


@pytest.fixture
def filing(owner, sorter):
    owner.put("Receipts", *owner.samples.many("receipt", 25))
    owner.put("INBOX", *owner.samples.many("work", 25))
    sorter.configure(file_into=["Receipts"])
    sorter.once()
    return sorter


@on_every_server
def test_filing_follows_a_rename_until_the_config_does(owner, filing, make):
    for old, new in ("Receipts", "Bills"), ("Bills", "Money"):
        owner.rename(old, new)
        assert filing.sorts(make("receipt")) == new
        assert len(filing.lessons(folder=new)) == 25
        for command in "status", "check":
            assert f"Receipts was renamed to {new}" in filing.command(command).output
    filing.configure(file_into=["Money"])
    assert filing.sorts(make("receipt")) == "Money"
    assert "renamed" not in filing.command("status").output


def test_a_threshold_follows_a_rename(owner, filing, make):
    filing.configure(thresholds={"Receipts": OUT_OF_REACH})
    owner.rename("Receipts", "Bills")
    assert filing.sorts(make("receipt")) == "INBOX"


@on_dovecot()
def test_a_folder_that_is_moved_into_trash_is_not_followed(owner, filing, make):
    owner.rename("Receipts", "Trash/Receipts")
    assert filing.sorts(make("receipt")) == "INBOX"


def test_a_new_folder_is_not_taken_for_a_deleted_one(owner, filing, make):
    owner.remove("Receipts")
    owner.put("Taxes", *owner.samples.many("receipt", 30))
    assert filing.sorts(make("receipt")) == "INBOX"


@on_every_server
def test_the_unknown_folder_follows_a_rename_and_teaches_nothing(owner, trained, make):
    trained.configure(thresholds={"spam": OUT_OF_REACH}, settle_time=0)
    unsure = trained.puts_in("Unsure", make("pills"))
    owner.rename("Unsure", "Maybe")
    assert trained.sorts(make("lottery")) == "Maybe"
    assert "Unsure" not in owner.folders()
    owner.read(unsure)
    trained.once()
    owner.read(trained.puts_in("Maybe", make("russian")))
    assert trained.learns() == []
    owner.rename("Maybe", "Unsure")
    assert trained.sorts(make("lottery")) == "Unsure"
    assert "renamed" not in trained.command("status").output


@on_dovecot(folders={})
@pytest.mark.parametrize("setting", [None, "Junk"])
def test_the_spam_folder_follows_a_rename(owner, trained, make, setting):
    trained.configure(spam_folder=setting)
    owner.rename("Junk", "Rubbish")
    assert trained.sorts(make("pills")) == "Rubbish"
    assert len(trained.lessons(spam=True)) == 30
