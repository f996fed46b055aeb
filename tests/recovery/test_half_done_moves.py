"""The link is cut in the middle of a move, and the owner acts before the next pass."""

from itertools import takewhile

import pytest
from imapclient import DELETED, FLAGGED

from tests.servers import on_dovecot

without_move = on_dovecot(hide="MOVE")


def cut_short(owner, sorter, cut, command):
    spam = owner.receive("pills")
    cut(command)
    sorter.once(exit_code=1)
    return spam


@pytest.mark.parametrize("folder", ["Archive", "Trash"])
def test_a_move_that_never_happened_is_not_logged_or_learned_from(owner, trained, proxy, folder):
    spam = cut_short(owner, trained, proxy.cut_before, "UID MOVE")
    owner.drag(spam, folder)
    assert trained.learns() == []
    assert "moved" not in trained.command("log").output
    assert owner.where(spam) == folder


def test_a_move_that_did_happen_can_be_overruled_before_it_is_confirmed(owner, trained, proxy):
    spam = cut_short(owner, trained, proxy.cut_after, "UID MOVE")
    owner.drag(spam, "INBOX")
    assert trained.learns() == ["good by drag"]
    assert owner.where(spam) == "INBOX"


@without_move
def test_the_source_is_not_expunged_for_a_copy_that_is_only_remembered(owner, trained, proxy):
    spam = cut_short(owner, trained, proxy.cut_before, "UID STORE")
    owner._expunge(owner._find(spam, "Junk"))
    proxy.on_command = lambda c: c.name == "EXAMINE" and c.folder == "Junk" and b"NO Try later"
    trained.once(exit_code=None)
    assert owner.where(spam) == "INBOX"


@on_dovecot(hide="MOVE CONDSTORE QRESYNC")
def test_the_source_is_not_expunged_for_a_copy_that_is_flagged_deleted(owner, trained, proxy):
    spam = cut_short(owner, trained, proxy.cut_before, "UID STORE")
    copy = owner._find(spam, "Junk")
    owner._select("Junk").add_flags([copy.uid], [DELETED])
    trained.once()
    assert owner.where(spam) == "INBOX"


@without_move
def test_a_flag_put_on_the_source_goes_with_it(owner, trained, proxy):
    spam = cut_short(owner, trained, proxy.cut_after, "UID COPY")
    source = owner._find(spam, "INBOX")
    owner._select("INBOX").add_flags([source.uid], [FLAGGED])
    trained.once()
    assert (owner.where(spam), owner.stored(spam).flags) == ("Junk", {FLAGGED})


@without_move
def test_a_rescue_of_the_copy_to_the_inbox_leaves_one_message(owner, trained, proxy):
    spam = cut_short(owner, trained, proxy.cut_after, "UID COPY")
    owner.drag(spam, "INBOX", source="Junk")
    assert trained.learns() == ["good by drag"]
    assert owner.where(spam) == "INBOX"


@without_move
def test_the_source_stays_if_the_copy_was_thrown_away(owner, trained, proxy):
    spam = cut_short(owner, trained, proxy.cut_before, "UID STORE")
    owner.drag(spam, "Trash", source="Junk")
    assert trained.learns() == []
    assert owner._find(spam, "INBOX")


@without_move
@pytest.mark.parametrize("how", ["trashed", "purged"])
def test_a_later_copy_is_not_taken_for_one_that_was_thrown_away(owner, trained, proxy, how):
    spam = cut_short(owner, trained, proxy.cut_before, "UID STORE")
    if how == "trashed":
        owner.drag(spam, "Trash", source="Junk")
        trained.once()
    owner._expunge(owner._find(spam, "Trash" if how == "trashed" else "Junk"))
    trained.once()
    owner.copy(spam, "Archive")
    assert trained.learns() == []
    assert sorted(owner.where(spam).split(" + ")) == ["Archive", "INBOX"]


@without_move
def test_a_copy_of_the_owners_is_not_taken_for_one_that_was_never_made(owner, trained, proxy, make):
    spam = cut_short(owner, trained, proxy.cut_before, "UID COPY")
    owner.file_on_arrival("Junk", make("lottery"))
    owner.copy(spam, "Archive")
    trained.once()
    assert sorted(owner.where(spam).split(" + ")) == ["Archive", "INBOX"]


@without_move
def test_no_learning_comes_between_seeing_the_copy_and_expunging(owner, trained, proxy, make):
    dragged = trained.puts_in("INBOX", make("work"))
    cut_short(owner, trained, proxy.cut_before, "UID STORE")
    owner.drag(dragged, "Junk")
    proxy.reset_counts()
    assert trained.learns() == ["spam by drag"]
    before = takewhile(lambda command: command.name != "UID EXPUNGE", proxy.commands)
    assert not any(b"BODY.PEEK[]" in command.arguments for command in before)


@without_move
@pytest.mark.parametrize(
    ("source", "folder", "left"),
    [
        ("Junk", "Archive", "Archive + INBOX"),
        ("INBOX", "Archive", "Archive + Junk"),
        ("INBOX", "Junk", "Junk + Junk"),
    ],
)
@pytest.mark.parametrize(
    ("cut", "command"), [("cut_after", "UID COPY"), ("cut_before", "UID STORE")]
)
def test_any_other_drag_leaves_a_double(owner, trained, proxy, cut, command, source, folder, left):
    spam = cut_short(owner, trained, getattr(proxy, cut), command)
    owner.drag(spam, folder, source=source)
    assert trained.learns() == []
    assert owner.where(spam) == left
