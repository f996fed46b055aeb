"""What the owner's drags, flags and deletes teach."""

import pytest

from tests.owner import DRAG_STYLES, ago
from tests.servers import on_every_server
from tests.sorter import OUT_OF_REACH

ALLOTMENT = "The Allotment Post <news@allotment.example>"


@pytest.fixture
def kept(trained, make):
    """A message that was judged good."""
    return trained.puts_in("INBOX", make("work"))


@pytest.fixture
def junked(trained, make):
    return trained.puts_in("Junk", make("pills"))


@pytest.fixture
def unsure(trained, make):
    trained.configure(thresholds={"spam": OUT_OF_REACH})
    return trained.puts_in("Unsure", make("pills"))


@on_every_server
@pytest.mark.parametrize("style", DRAG_STYLES)
def test_a_drag_to_junk_teaches_spam_and_a_rescue_teaches_good(owner, trained, kept, junked, style):
    owner.drag(kept, "Junk", style)
    assert trained.learns() == ["spam by drag"]
    owner.drag(junked, "INBOX", style)
    assert trained.learns() == ["good by drag"]
    assert trained.learns() == []
    assert [owner.where(kept), owner.where(junked)] == ["Junk", "INBOX"]


@pytest.mark.parametrize("style", DRAG_STYLES[1:])
def test_a_pass_in_the_middle_of_a_drag_changes_nothing(owner, trained, kept, junked, style):
    owner.drag(kept, "Junk", style, between=trained.once)
    owner.drag(junked, "INBOX", style, between=trained.once)
    trained.once()
    assert sorted(lesson.spam for lesson in trained.lessons(source="drag")) == [False, True]
    assert [owner.where(kept), owner.where(junked)] == ["Junk", "INBOX"]


def test_a_copy_teaches_once_its_source_is_deleted(owner, trained, kept):
    owner.copy(kept, "Junk")
    assert trained.learns() == []
    owner.delete(kept)
    assert owner.where(kept) == "Junk"
    assert trained.learns() == ["spam by drag"]


@pytest.mark.parametrize("folder", ["Spam", "Junk/Old"])
def test_any_spam_folder_will_do(owner, trained, kept, folder):
    owner.drag(kept, folder)
    assert trained.learns() == ["spam by drag"]


@pytest.mark.parametrize(
    ("folder", "lessons"),
    [
        ("INBOX", ["good by drag"]),
        ("Archive", ["good by drag"]),
        ("Taxes", ["good by drag"]),
        ("Junk", ["spam by drag"]),
        ("Trash", []),
    ],
)
def test_a_drag_out_of_the_unknown_folder(owner, trained, unsure, folder, lessons):
    owner.drag(unsure, folder)
    assert trained.learns() == lessons
    assert owner.where(unsure) == folder


@pytest.mark.parametrize(
    "folder", ["Trash", "Trash/Old", "Deleted Messages", "Junk/Old", "Archive"]
)
def test_of_the_ways_out_of_junk_only_a_kept_folder_teaches_good(owner, trained, junked, folder):
    owner.drag(junked, folder)
    good = [label for label in trained.learns() if not label.startswith("spam")]
    assert good == (["good by drag"] if folder == "Archive" else [])


@pytest.mark.parametrize("how", ["trash", "purge"])
def test_a_spam_lesson_outlives_the_message(owner, trained, kept, how):
    owner.drag(kept, "Junk")
    assert trained.learns() == ["spam by drag"]
    owner.drag(kept, "Trash") if how == "trash" else owner.delete(kept)
    assert trained.learns() == []


def test_deleting_teaches_nothing(owner, trained, kept, unsure, make):
    trained.configure(settle_time=0)
    trashed = trained.puts_in("INBOX", make("list"))
    owner.drag(trashed, "Trash")
    owner.delete(kept)
    owner.delete(unsure)
    assert trained.learns() == []


def test_tidying_away_teaches_nothing(owner, trained, kept):
    owner.drag(kept, "Archive")
    assert trained.learns() == []


@pytest.mark.parametrize("folder", ["INBOX", "Archive"])
@pytest.mark.parametrize("act", ["flag", "answer"])
def test_flagging_or_answering_teaches_good(owner, trained, kept, folder, act):
    if folder != "INBOX":
        owner.drag(kept, folder)
        trained.once()
    getattr(owner, act)(kept)
    assert trained.learns() == ["good by flag"]


def test_flagging_in_junk_teaches_nothing(owner, trained, junked):
    owner.flag(junked)
    assert trained.learns() == []


def test_its_own_moves_teach_nothing(owner, trained, junked, unsure):
    trained.once()
    assert {lesson.source for lesson in trained.lessons()} == {"history"}


def test_each_drag_replaces_the_last_and_forget_leaves_no_trace(owner, trained, make, tmp_path):
    (probe := tmp_path / "probe.eml").write_bytes(make("work"))

    def opinion():
        return trained.command("classify", "--json", probe).stdout

    before, lessons = opinion(), trained.lessons()
    message = trained.puts_in("INBOX", make("work", subject="To and fro"))
    opinions = []
    for folder, label in [("Junk", "spam"), ("INBOX", "good"), ("Junk", "spam")]:
        owner.drag(message, folder)
        assert trained.learns() == [f"{label} by drag"]
        assert len(trained.lessons()) == len(lessons) + 1
        opinions.append(opinion())
    assert opinions[0] == opinions[2] != before
    trained.command("forget", "To and fro")
    trained.once()
    assert (opinion(), trained.lessons()) == (before, lessons)


def test_a_drag_of_mail_that_is_a_year_old_teaches(owner, sorter, make):
    owner.put("Archive", old := make("webinar"), date=ago(days=400))
    owner.put_history()
    sorter.once()
    owner.drag(old, "Junk")
    assert sorter.learns() == ["spam by drag"]


def test_one_rescue_overturns_a_thousand_lessons(owner, sorter, make):
    owner.put_history(good=500, spam=500)
    assert len(sorter.learns()) == 1000
    coupon = sorter.puts_in("Junk", make("coupon"))
    owner.drag(coupon, "INBOX")
    assert sorter.sorts(make("coupon")) in ("INBOX", "Unsure")
    assert sorter.sorts(make("lottery")) == "Junk"


def test_one_drag_to_junk_overturns_a_thousand_lessons(owner, sorter, make):
    owner.put_history(good=500, spam=500)
    assert len(sorter.learns()) == 1000
    bulletin = sorter.puts_in("INBOX", make("newsletter", sender=ALLOTMENT))
    owner.drag(bulletin, "Junk")
    assert sorter.sorts(make("newsletter", sender=ALLOTMENT)) in ("Junk", "Unsure")
    assert sorter.sorts(make("personal")) == "INBOX"


def test_good_history_gains_weight_as_the_first_spams_are_dragged(owner, sorter):
    def weight_of_history():
        return sum(lesson.weight for lesson in sorter.lessons(source="history", spam=0))

    owner.put("INBOX", *owner.samples.good(120))
    sorter.once()
    before = weight_of_history()
    for _ in range(2):
        owner.deliver(*(spams := owner.samples.spam(5)))
        sorter.once()
        for spam in spams:
            owner.drag(spam, "Junk")
        sorter.once()
    assert weight_of_history() > before
