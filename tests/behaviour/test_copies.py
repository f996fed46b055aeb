"""Mail that is in several places, or that looks like other mail."""

from tests.owner import ago
from tests.servers import on_dovecot

deletes_junk = on_dovecot()  # Cyrus does not let the owner do that.

FRIEND = "robin@friends.example"


def test_an_old_copy_in_the_archive_does_not_turn_a_purge_into_a_rescue(owner, trained, make):
    message = trained.puts_in("INBOX", make("work"))
    owner.copy(message, "Archive")
    trained.once()
    owner.drag(message, "Junk", source="INBOX")
    assert trained.learns() == ["spam by drag"]
    owner.drag(message, "Trash", source="Junk")
    assert trained.learns() == []


def test_nor_does_a_copy_that_the_server_made_on_delivery(owner, trained):
    owner.copy(spam := owner.receive("pills"), "Archive")
    trained.once()
    assert owner.where(spam) == "Archive + Junk"
    owner.drag(spam, "Trash", source="Junk")
    assert trained.learns() == []


def test_exact_twins_are_both_moved(owner, trained, make):
    spam = make("pills")
    owner.put("INBOX", spam, spam, flags=(), date=ago(seconds=0))
    assert trained.learns() == []
    assert owner.where(spam) == "Junk + Junk"


def test_appended_messages_with_the_same_headers_are_told_apart(owner, trained):
    headers = b"From: a@b.example\r\nSubject: Hello\r\nMessage-ID: <1@b.example>\r\n\r\n"
    pair = headers + b"One text.\r\n", headers + b"Quite another text.\r\n"
    owner.put("INBOX", *pair, date=ago(seconds=0))
    trained.once()
    for message in pair:
        owner.drag(message, "Junk")
        assert trained.learns() == ["spam by drag"]


def test_new_mail_that_comes_back_from_trash_is_left_alone(owner, trained):
    owner.drag(spam := owner.receive("pills"), "Trash")
    trained.once()
    owner.drag(spam, "INBOX")
    trained.once()
    assert owner.where(spam) == "INBOX"


@deletes_junk
def test_junk_can_be_renamed_twice_to_the_same_name(owner, trained, make):
    for _ in range(2):
        trained.puts_in("Junk", make("pills"))
        owner.rename("Junk", "Old")
        owner.create("Junk")
        assert trained.learns() == []
        owner.remove("Old")
        trained.once()


@deletes_junk
def test_a_rescue_counts_if_junk_is_renumbered_half_way_through_it(owner, trained, make):
    spam = trained.puts_in("Junk", make("pills"))
    owner.drag(spam, "INBOX", "copy-delete", between=trained.once)
    owner.recreate("Junk")
    assert trained.learns() == ["good by drag"]


def test_filing_a_message_does_not_restore_trust(owner, trained, make):
    owner.create("Receipts")
    trained.configure(file_into=["Receipts"])
    owner.write_to(FRIEND)
    kinds = "pills", "lottery", "work"
    *spam, old = (trained.puts_in("INBOX", make(kind, sender=FRIEND)) for kind in kinds)
    for message in spam:
        owner.drag(message, "Junk")
    trained.once()
    owner.drag(old, "Receipts")
    assert trained.sorts(make("pills", sender=FRIEND)) in ("Junk", "Unsure")


def test_received_mail_in_sent_does_not_make_its_sender_the_owner(owner, trained, make):
    owner.write_to(FRIEND)
    owner.drag(trained.puts_in("INBOX", make("personal", sender=FRIEND)), "Sent")
    assert trained.sorts(make("pills", sender=FRIEND)) == "INBOX"
