"""Good mail goes to the `file_into` folders where the owner keeps its like."""

import pytest

from tests.owner import header
from tests.servers import on_every_server
from tests.sorter import OUT_OF_REACH

SHELVES = {"receipt": "Receipts", "list": "Lists/Dev/Parser", "personal": "INBOX", "work": "INBOX"}


@pytest.fixture
def shelved(owner):
    for kind, folder in SHELVES.items():
        owner.put(folder, *owner.samples.many(kind, 25))


@pytest.fixture
def filer(owner, sorter, shelved):
    owner.put("Junk", *owner.samples.spam(30))
    sorter.configure(file_into=["Receipts", "Lists/*"])
    sorter.once()
    return sorter


def reply_to(message):
    return dict.fromkeys(["In-Reply-To", "References"], header(message, "Message-ID"))


@on_every_server
def test_mail_goes_where_its_like_is_kept(filer, make):
    assert filer.sorts(*map(make, SHELVES), make("pills")) == [*SHELVES.values(), "Junk"]
    assert filer.learns() == []


def test_filing_does_not_wait_for_spam_sorting(sorter, shelved, make):
    sorter.configure(file_into=["Receipts"])
    sorter.once()
    assert sorter.sorts(make("receipt"), make("work")) == ["Receipts", "INBOX"]


def test_a_folder_added_to_file_into_is_learned_then(owner, shelved, trained, make):
    owner.put("Choir", *owner.samples.many("german", 25))
    assert trained.sorts(make("german")) == "INBOX"
    trained.configure(file_into=["Choir"])
    assert trained.learns().count("Choir by history") == 25
    assert trained.sorts(make("german")) == "Choir"


def test_a_folder_taken_out_of_file_into_gets_no_more_mail(filer, make):
    filer.configure(file_into=["Lists/*"])
    assert filer.sorts(make("receipt")) != "Receipts"


def test_a_drag_to_a_folder_or_back_teaches_where_mail_belongs(owner, filer, make):
    message = filer.puts_in("INBOX", make("work"))
    owner.drag(message, "Receipts")
    assert filer.learns() == ["Receipts by drag"]
    owner.drag(message, "INBOX")
    assert filer.learns() == ["good by drag"]
    assert [lesson.folder for lesson in filer.lessons(source="drag")] == ["INBOX"]


def test_filed_mail_that_is_dragged_back_stays_back(owner, filer, make):
    message = filer.puts_in("Receipts", make("receipt"))
    owner.drag(message, "INBOX")
    assert filer.learns() == ["good by drag"]
    assert owner.where(message) == "INBOX"


def test_tidying_filed_mail_away_changes_nothing(owner, filer, make):
    message = filer.puts_in("INBOX", make("work"))
    owner.drag(message, "Receipts")
    filer.once()
    owner.drag(message, "Archive")
    assert filer.learns() == []


def test_a_folder_made_today_attracts_mail_after_a_few_drags(owner, filer, make):
    for _ in range(5):
        filer.sorts(message := make("german"))
        if owner.where(message) != "Lists/Choir":
            owner.drag(message, "Lists/Choir")
    assert filer.sorts(make("german")) == "Lists/Choir"


def test_a_message_follows_its_thread(owner, filer, make):
    first = filer.puts_in("Receipts", make("receipt"))
    assert filer.sorts(make("work", headers=reply_to(first))) == "Receipts"


def test_spam_does_not_follow_a_thread(owner, filer, make):
    first = filer.puts_in("Lists/Dev/Parser", make("list"))
    assert filer.sorts(make("pills", headers=reply_to(first))) in ("Junk", "Unsure")


def test_a_reply_to_the_owner_stays_in_the_inbox(owner, filer, make):
    first = filer.puts_in("Lists/Dev/Parser", make("list"))
    answer = owner.answer(first)
    thread = " ".join(header(message, "Message-ID") for message in (first, answer))
    assert filer.sorts(make("list", headers=reply_to(answer) | {"References": thread})) == "INBOX"


def test_each_folder_has_a_threshold_of_its_own(filer, make):
    filer.configure(thresholds={"Receipts": OUT_OF_REACH})
    assert filer.sorts(make("receipt"), make("list")) == ["INBOX", "Lists/Dev/Parser"]
    filer.configure(unfiled_is_unknown=True)
    assert filer.sorts(make("receipt"), make("work")) == ["Unsure", "INBOX"]


def test_a_renamed_folder_keeps_its_lessons(owner, filer, make):
    count = len(filer.lessons())
    owner.rename("Lists/Dev/Parser", "Lists/Compilers")
    assert filer.sorts(make("list")) == "Lists/Compilers"
    assert (len(filer.lessons()), filer.lessons(source="drag")) == (count, [])
    assert "Lists/Dev/Parser" not in owner.folders()
