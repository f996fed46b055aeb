"""The promises about mail, and what happens when a move cannot be made."""

import pytest
from imapclient import DELETED, SEEN

from tests.owner import header
from tests.servers import on_dovecot, on_every_server
from tests.sorter import OUT_OF_REACH

with_and_without_move = pytest.mark.parametrize(
    "server", ["default", {"hide": "MOVE"}], indirect=True, ids=["MOVE", "COPY"]
)


@pytest.mark.parametrize(
    "server", ["default", "pymap", "greenmail", {"hide": "MOVE"}], indirect=True
)
def test_a_move_keeps_bytes_flags_and_date_and_touches_nothing_else(owner, trained):
    owner.receive("work")
    spam = owner.receive("russian")
    owner.add_flag(spam, b"\\Draft")
    expected = owner.snapshot()
    expected["Junk"].append(expected["INBOX"].pop())
    trained.once()
    assert owner.snapshot() == expected
    assert SEEN not in owner.stored(spam).flags


@with_and_without_move
def test_a_second_pass_writes_nothing(owner, trained, proxy, make):
    assert trained.sorts(make("pills"), make("work")) == ["Junk", "INBOX"]
    proxy.reset_counts()
    trained.once()
    assert proxy.writes() == []


@on_every_server
def test_the_unknown_folder_is_made_and_subscribed(owner, trained, make):
    trained.configure(thresholds={"spam": OUT_OF_REACH})
    assert trained.sorts(make("pills"), make("work")) == ["Unsure", "INBOX"]
    assert owner.subscribed("Unsure")


def test_the_unknown_folder_can_be_turned_off(owner, sorter, make):
    sorter.configure(thresholds={"spam": OUT_OF_REACH}, unknown_folder="INBOX")
    owner.put_history()
    sorter.once()
    assert sorter.sorts(make("pills")) == "INBOX"
    assert "Unsure" not in owner.folders()


def test_spam_folder_picks_the_destination(owner, trained, make):
    owner.create("Rubbish/Auto")
    trained.configure(spam_folder="Rubbish/Auto")
    assert trained.sorts(make("pills")) == "Rubbish/Auto"
    assert trained.learns() == []


def test_each_move_and_lesson_gets_one_log_line(owner, trained):
    owner.receive("pills", subject="Pills once")
    good = owner.receive("work", subject="Rota once")
    (moved,) = [line for line in trained.once().stderr.splitlines() if "Pills once" in line]
    owner.drag(good, "Junk")
    (learned,) = [line for line in trained.once().stderr.splitlines() if "Rota once" in line]
    assert "pat: moved to Junk" in moved
    assert "pat: learned spam" in learned


@on_dovecot(hide="MOVE")
@pytest.mark.parametrize("command", ["UID COPY", "UID STORE", "UID EXPUNGE"])
def test_a_cut_during_a_copy_leaves_one_copy_and_spares_other_deleted_mail(
    owner, trained, proxy, command
):
    owner.add_flag(owner.receive("work"), DELETED, SEEN)
    owner.receive("pills")
    expected = owner.snapshot()
    expected["Junk"].append(expected["INBOX"].pop())
    proxy.cut_after(command)
    trained.once(exit_code=None)
    trained.once()
    assert (proxy.cuts, owner.snapshot()) == (1, expected)
    assert proxy.count("EXPUNGE", "CLOSE") == 0
    assert trained.lessons(source="drag") == []


@on_dovecot(hide="MOVE UIDPLUS")
def test_with_neither_move_nor_uidplus_it_refuses_and_says_why(owner, sorter):
    owner.put_history()
    said = sorter.once(exit_code=None).output
    owner.receive("pills")
    before = owner.snapshot()
    said += sorter.once(exit_code=1).output
    assert "UIDPLUS" in said
    assert owner.snapshot() == before


@on_dovecot(hide="MOVE", quota=74)
def test_over_quota_the_message_stays_and_is_tried_again(owner, trained):
    good, spam = owner.receive("work"), owner.receive("pills")
    assert "quota" in trained.once(exit_code=None).output.lower()
    assert owner.where(spam) == "INBOX"
    owner.delete(good)
    trained.once()
    assert owner.where(spam) == "Junk"


@with_and_without_move
def test_while_the_target_is_gone_the_message_stays_and_is_tried_again(owner, trained, proxy):
    owner.create("Rubbish")
    trained.configure(spam_folder="Rubbish")
    spam = owner.receive("pills")

    def remove_the_target(command):
        if command.name in ("UID MOVE", "UID COPY") and "Rubbish" in owner.folders():
            owner.remove("Rubbish")

    proxy.on_command = remove_the_target
    trained.once(exit_code=None)
    assert owner.where(spam) == "INBOX"
    del proxy.on_command
    owner.create("Rubbish")
    trained.once()
    assert owner.where(spam) == "Rubbish"


def test_a_folder_that_refuses_mail_does_not_hold_up_the_others(owner, trained, proxy):
    trained.configure(thresholds={"spam": OUT_OF_REACH}, block=["pest.example"])
    blocked, unsure = owner.receive("work", sender="a@pest.example"), owner.receive("pills")
    proxy.on_command = lambda c: c.name == "UID MOVE" and b"Junk" in c.arguments and b"NO Locked"
    trained.once(exit_code=None)
    assert [owner.where(blocked), owner.where(unsure)] == ["INBOX", "Unsure"]


@on_every_server
def test_two_deliveries_with_one_message_id_are_two_messages(owner, trained):
    spam = owner.receive("pills")
    trained.once()
    owner.deliver(spam)
    trained.once()
    assert owner.where(spam) == "Junk + Junk"
    assert trained.lessons(source="drag") == []


def test_messages_with_the_same_message_id_or_none_each_have_a_lesson(owner, trained, make):
    first = make("work")
    twin = make("list", headers={"Message-ID": header(first, "Message-ID")})
    nameless = [make("personal", headers={"Message-ID": None}) for _ in range(2)]
    assert set(trained.sorts(first, twin, *nameless)) == {"INBOX"}
    for message in (first, twin, *nameless):
        owner.drag(message, "Junk")
    assert trained.learns() == ["spam by drag"] * 4


def test_one_message_in_three_folders_is_one_lesson(owner, sorter, make):
    owner.put("INBOX", message := make("work"))
    owner.copy(message, "Taxes")
    owner.copy(message, "Travel")
    assert sorter.learns() == ["good by history"]
