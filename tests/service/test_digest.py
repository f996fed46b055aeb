import time
from datetime import datetime
from email import message_from_bytes, policy

import pytest

from mailsorter.sorting.digest import due
from mailsorter.sorting.digest_text import Contents, Item
from mailsorter.sorting.digest_text import text_of as laid_out
from tests.sorter import OUT_OF_REACH
from tests.waiting import clock_ahead


@pytest.fixture
def unsure(trained, make):
    trained.configure(thresholds={"spam": OUT_OF_REACH})
    return trained.puts_in("Unsure", make("pills", subject="In two minds"))


def digests(owner):
    mail = (stored.content for folder in owner.snapshot().values() for stored in folder)
    return [content for content in mail if b"digest@mailsorter.invalid" in content]


def text_of(digest):
    return message_from_bytes(digest, policy=policy.default).get_content()


def test_it_lists_what_waits_and_junk_that_looks_good(owner, trained, unsure, make):
    owner.write_to("friend@home.example")
    trained.configure(block=["pest.example"])
    owner.drag(trained.puts_in("INBOX", make("german", subject="Dragged there")), "Junk")
    trained.puts_in("Junk", make("work", subject="Blocked", sender="a@pest.example"))
    owner.file_on_arrival("Junk", make("receipt", subject="A lost invoice"))
    owner.file_on_arrival("Junk", make("pills", subject="Trusted", sender="friend@home.example"))
    owner.file_on_arrival("Junk", make("lottery", subject="Plain spam"))
    trained.configure(digest="daily")
    trained.once()

    (digest,) = digests(owner)
    assert owner.where(digest) == "INBOX"
    waiting, _, junked = text_of(digest).partition("Junked, but looks good, in Junk")
    assert "in Unsure" in waiting and "In two minds" in waiting
    assert "A lost invoice" in junked and "Trusted" in junked
    assert "drag good mail to the inbox" in junked
    assert b"3 messages to look at" in digest


def test_what_was_put_away_is_listed_by_sender_and_only_once(owner, sorter, make, monkeypatch):
    def mailing(subject, sender="news@shop.example"):
        unsubscribe = {"List-Unsubscribe": "<https://shop.example/leave>"}
        return make("coupon", sender=sender, subject=subject, headers=unsubscribe)

    owner.create("Receipts")
    rules = [{"from": "books.example", "folder": "Receipts"}]
    sorter.configure(bulk_folder="Later", bulk_takes="mailings")
    sorter.configure(rules=rules, block=["pest.example"])
    sorter.once()
    sorter.sorts(mailing("Tyres"), mailing("Bells"), make("pills", sender="a@pest.example"))
    owner.drag(sorter.puts_in("Later", mailing("Taken back", "news@club.example")), "INBOX")
    owner.deliver(make("receipt", sender="a@books.example", subject="Paid"), make("personal"))
    sorter.configure(digest="daily")
    sorter.once()
    (first,) = digests(owner)
    assert b"digest: 3 messages put away" in first
    assert text_of(first).splitlines()[-12:-1] == [
        *("Moved to Receipts, 1 message:", "", "a@books.example", "  - Paid", ""),
        *("Moved to Later, 2 messages:", "", "news@shop.example", "  - Bells", "  - Tyres", ""),
    ]

    sorter.puts_in("Later", mailing("Saddles"))
    tomorrow = time.time() + 86400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    sorter.once()
    assert text_of(digests(owner)[1]).splitlines()[:-1] == [
        *("Moved to Later, 1 message:", "", "news@shop.example", "  - Saddles", ""),
    ]


def test_a_flood_is_cut_short_and_every_message_is_still_counted():
    flood = [Item("Later", f"news@{n % 500}.example", "Sale " * 99) for n in range(5000)]
    filed = [Item(f"Folder {n}", "a@works.example", "Notes") for n in range(25)]
    lines = laid_out(Contents([], [], [*flood, *filed])).splitlines()
    assert len(lines) < 450 and max(map(len, lines)) < 110
    assert lines.count("  - Notes") == 19
    assert lines.count("  and 7 more") == 41
    assert "and 4,590 more from 459 other senders" in lines
    assert "And 6 more in 6 other folders." in lines


def test_its_own_mistake_is_listed_once_it_knows_better(owner, trained, make):
    trained.puts_in("Junk", make("pills", subject="Wanted after all", sender="a@shop.example"))
    trained.configure(digest="daily", allow=["shop.example"])
    trained.once()
    assert "Wanted after all" in text_of(*digests(owner))


@pytest.mark.parametrize(("schedule", "days"), [("daily", 1), ("weekly", 7)])
def test_one_comes_in_each_period(owner, trained, unsure, schedule, days, monkeypatch):
    start = due(schedule, time.time() + days * 86400)
    trained.configure(digest=schedule)
    counts = []
    for hours in 0, 1, 24 * days - 2, 24 * days + 2:
        monkeypatch.setattr(time, "time", lambda hours=hours: start + hours * 3600)
        trained.once()
        counts.append(len(digests(owner)))
    assert counts == [1, 1, 1, 2]


def test_it_falls_due_at_seven_and_weekly_on_monday():
    def when(schedule, *now):
        return datetime.fromtimestamp(due(schedule, datetime(*now).timestamp()))

    assert when("daily", 2024, 3, 6, 6, 59) == datetime(2024, 3, 5, 7)
    assert when("daily", 2024, 3, 6, 7) == datetime(2024, 3, 6, 7)
    assert when("weekly", 2024, 3, 11, 6) == datetime(2024, 3, 4, 7)


def test_none_comes_unasked_on_a_dry_run_or_later_with_nothing_to_say(owner, trained, unsure):
    trained.configure(digest="daily")
    trained.once("--dry-run")
    assert digests(owner) == []
    owner.delete(unsure)
    trained.once()
    with clock_ahead(2 * 86400):
        trained.once()
    assert len(digests(owner)) == 1


def test_the_first_comes_at_once_and_explains_the_folders(owner, sorter):
    sorter.configure(digest="weekly", bulk_folder="Later")
    sorter.once()
    text = text_of(*digests(owner))
    assert "Later: more of what you leave unread" in text and "Unsure: mail that may be" in text
    assert "Drag a message" in text and "delete the folder" in text


def test_what_has_been_read_is_left_out(owner, trained, unsure, make):
    owner.create("Receipts")
    trained.configure(rules=[{"from": "books.example", "folder": "Receipts"}])
    for subject in "Seen already", "Still unread":
        receipt = make("receipt", sender="a@books.example", subject=subject)
        trained.puts_in("Receipts", receipt)
        owner.read(unsure if subject == "Still unread" else receipt)
    trained.configure(digest="daily")
    trained.once()
    text = text_of(*digests(owner))
    assert "Still unread" in text and "Seen already" not in text and "In two minds" not in text


def test_it_is_never_judged_or_learned(owner, trained, unsure):
    trained.configure(digest="daily", block=["mailsorter.invalid"], settle_time=0)
    trained.once()
    (digest,) = digests(owner)
    trained.once("--backlog")
    assert owner.where(digest) == "INBOX"
    owner.read(digest)
    assert trained.learns() == []
    owner.flag(digest)
    assert trained.learns() == []
    for folder in "Junk", "INBOX":
        owner.drag(digest, folder)
        assert trained.learns() == []
    trained.command("retrain")
    assert trained.lessons(sender="digest@mailsorter.invalid") == []


def test_an_old_digest_is_not_learned_by_a_new_store(owner, trained, unsure):
    trained.configure(digest="daily")
    trained.once()
    owner.read(*digests(owner))
    (trained.state_dir / "pat.sqlite3").unlink()
    trained.once()
    assert trained.lessons(sender="digest@mailsorter.invalid") == []
