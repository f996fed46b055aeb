"""Wanted mail that is left unread in the inbox is learned, and spam that lies among it is not."""

import sqlite3
from contextlib import closing

import pytest

from tests.urgent import URGENT


@pytest.fixture
def hasty(trained):
    trained.configure(settle_time=0)
    return trained


def unread_lessons(sorter):
    return sorted(one.subject for one in sorter.lessons(source="unread"))


def look_in(sorter):
    """The owner reads one new message, and so passes over the rest."""
    sorter.owner.read(sorter.puts_in("INBOX", sorter.owner.samples.make("personal")))
    sorter.once()


def test_a_first_run_learns_it_but_not_the_spam_among_it(owner, sorter, make):
    owner.put_history()
    wanted, spam = [make("webinar", subject="Webinar") for _ in range(20)], owner.samples.spam(5)
    owner.put("INBOX", *wanted, *spam, flags=())
    before = owner.snapshot()
    sorter.once()
    assert unread_lessons(sorter) == ["Webinar"] * 20
    assert owner.snapshot() == before
    assert sorter.sorts(make("webinar"), *owner.samples.spam(5)) == ["INBOX"] + ["Junk"] * 5

    sorter.once("--backlog")
    assert {owner.where(one) for one in spam} == {"Junk"}
    assert {owner.where(one) for one in wanted} == {"INBOX"}


def test_spam_that_was_learned_while_junk_was_empty_is_left_out_later(owner, sorter, make):
    owner.put("INBOX", *owner.samples.good(28))
    owner.put("INBOX", *(spam := owner.samples.many("pills", 30)), flags=())
    sorter.once()
    assert len(unread_lessons(sorter)) == 30
    for one in spam[:10]:
        owner.drag(one, "Junk")
        sorter.once()
    assert unread_lessons(sorter) == []
    assert sorter.sorts(make("pills")) == "Junk"


def test_new_mail_is_learned_once_the_owner_has_passed_it_over(hasty, make):
    hasty.puts_in("INBOX", make("newsletter", subject="News"))
    assert hasty.learns() == []
    look_in(hasty)
    assert unread_lessons(hasty) == ["News"]


def test_it_waits_for_the_settle_time(trained, make):
    trained.puts_in("INBOX", make("newsletter", subject="News"))
    look_in(trained)
    assert unread_lessons(trained) == []
    trained.configure(settle_time=0)
    trained.once()
    assert unread_lessons(trained) == ["News"]


def test_what_was_held_back_is_learned_only_if_its_sender_keeps_writing(owner, hasty):
    def receipt(number):
        urgent = next(one for one in URGENT if (one.language, one.kind) == ("zh", "receipt"))
        return urgent._replace(subject=f"{urgent.subject} {number}").raw()

    hasty.puts_in("INBOX", receipt(1))
    assert "Held back" in hasty.command("explain", "bailu").output
    look_in(hasty)
    assert unread_lessons(hasty) == []
    assert hasty.sorts(receipt(2), receipt(3)) == ["INBOX"] * 2
    look_in(hasty)
    assert len(unread_lessons(hasty)) == 2


def test_a_read_a_flag_or_a_drag_replaces_the_lesson(owner, sorter, make):
    sorter.configure(settle_time=0)
    owner.put_history()
    read, flagged, dragged = owner.samples.many("newsletter", 3)
    owner.put("INBOX", read, flagged, dragged, flags=())
    sorter.once()
    owner.read(read)
    sorter.once()
    owner.flag(flagged)
    assert sorter.learns() == ["good by flag", "good by silence"]
    owner.drag(dragged, "Junk")
    assert sorter.learns() == ["spam by drag"]
    assert unread_lessons(sorter) == []


def test_it_teaches_filing_nothing_and_leaves_out_blocked_senders(owner, sorter, make):
    sorter.configure(block=["pest.example"])
    owner.put("INBOX", make("receipt"), make("work", sender="a@pest.example"), flags=())
    sorter.once()
    assert [(one.source, one.folder) for one in sorter.lessons()] == [("unread", None)]


def test_a_store_that_never_learned_it_catches_up_once(owner, sorter, make):
    owner.put_history()
    owner.put("INBOX", *owner.samples.many("newsletter", 3), make("pills"), flags=())
    sorter.once()
    with closing(sqlite3.connect(sorter.state_dir / "pat.sqlite3")) as store, store:
        store.execute("DELETE FROM lessons WHERE source = 'unread'")
        store.execute("DELETE FROM facts WHERE name LIKE 'unread%' OR name = 'revision'")
    before = owner.snapshot()
    assert sorter.learns() == ["good by unread"] * 3
    assert (sorter.learns(), owner.snapshot()) == ([], before)
