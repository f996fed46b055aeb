"""What each of the owner's acts says about more mail of the same kind."""

import pytest

from tests.behaviour.test_settling import move_all
from tests.owner import ago
from tests.sorter import OUT_OF_REACH

SHOP = "Shop <news@shop.example>"
LIKED = {"subject": "Kim liked your photo", "text": "See who else has been looking at your photos."}
FAILED = {"subject": "Your payment failed", "text": "We could not charge your card. Please pay."}


@pytest.fixture
def later(sorter):
    sorter.configure(bulk_folder="Later")
    sorter.once()
    return sorter


@pytest.fixture
def mailing(make):
    return lambda: make("offer", sender=SHOP)


@pytest.fixture
def notice(make):
    return lambda words=LIKED: make("notification", sender=SHOP, **words)


@pytest.fixture
def put_off(owner, later, mailing):
    """A mailing that has gone to Later, because the one before it was left unread."""
    owner.drag(later.puts_in("INBOX", mailing()), "Trash")
    later.once()
    return later.puts_in("Later", mailing())


@pytest.mark.parametrize("taken_to", [None, "Trash", "Archive"])
def test_to_leave_delete_or_archive_it_unread_is_to_ignore_it(owner, later, mailing, taken_to):
    first = later.puts_in("INBOX", mailing())
    if taken_to:
        owner.drag(first, taken_to)
    else:
        later.configure(settle_time=0)
    later.once()
    assert later.sorts(mailing()) == "Later"


@pytest.mark.parametrize("taken_to", [None, "Trash", "Archive"])
def test_to_open_it_in_the_inbox_is_to_read_it(owner, later, mailing, taken_to):
    owner.read(first := later.puts_in("INBOX", mailing()))
    if taken_to:
        owner.drag(first, taken_to)
    later.configure(settle_time=0)
    later.once()
    assert later.sorts(mailing()) == "INBOX"


def test_to_mark_many_as_read_at_once_says_nothing(owner, sorter, mailing, make):
    owner.put("INBOX", mailing(), mailing(), *(make("work") for _ in range(30)), flags=[])
    sorter.configure(bulk_folder="Later")
    sorter.once()
    owner.imap.select_folder("INBOX")
    owner.imap.add_flags(owner.imap.search(), ["\\Seen"])
    sorter.once()
    assert sorter.sorts(mailing()) == "Later"


@pytest.mark.parametrize("route", [[], ["Archive"], ["Trash"], ["Snoozed", "INBOX"], None])
def test_to_read_archive_snooze_or_purge_it_in_later_says_nothing(
    owner, later, put_off, mailing, route
):
    owner.read(put_off)
    later.once()
    if route is None:
        owner.delete(put_off)
    for folder in route or ():
        owner.drag(put_off, folder)
        later.once()
    assert later.sorts(mailing()) == "Later"


def test_reading_and_archiving_later_gives_no_trust(owner, trained, make, mailing):
    trained.configure(bulk_folder="Later")
    trained.once()
    owner.put("Later", *(mailing() for _ in range(4)), flags=[], date=ago(days=90))
    trained.once()
    owner.create("Archive")
    move_all(owner, "Later", "Archive")
    trained.configure(thresholds={"spam": OUT_OF_REACH, "good": OUT_OF_REACH})
    assert trained.sorts(make("pills", sender=SHOP)) == "Unsure"


@pytest.mark.parametrize("act", ["flag", "answer", "drag"])
def test_to_flag_answer_or_fetch_it_from_later_brings_its_kind_back(
    owner, later, put_off, mailing, act
):
    owner.drag(put_off, "INBOX") if act == "drag" else getattr(owner, act)(put_off)
    later.once()
    assert later.sorts(mailing()) == "INBOX"


def test_to_archive_it_from_unsure_says_that_it_is_good_and_settles_nobody(owner, trained, make):
    trained.configure(thresholds={"spam": OUT_OF_REACH, "good": OUT_OF_REACH})
    owner.drag(trained.puts_in("Unsure", make("coupon")), "Archive")
    assert trained.learns() == ["good by drag"]
    assert trained.sorts(make("coupon")) == "Unsure"


def test_to_delete_later_stops_its_use_until_it_exists_again(owner, later, put_off, mailing):
    owner.remove("Later")
    assert later.sorts(mailing()) == "INBOX"
    assert "Later" not in owner.folders()
    owner.create("Later")
    assert later.sorts(mailing()) == "Later"


def test_to_delete_unsure_stops_its_use_until_it_exists_again(owner, trained, make):
    trained.configure(thresholds={"spam": OUT_OF_REACH})
    owner.remove("Unsure")
    assert trained.sorts(make("pills")) == "INBOX"
    assert "Unsure" not in owner.folders()
    owner.create("Unsure")
    assert trained.sorts(make("pills")) == "Unsure"


def test_a_notice_goes_after_three_in_its_words_and_a_failure_stays(owner, later, notice):
    later.configure(settle_time=0)
    assert [later.sorts(notice()) for _ in range(4)] == ["INBOX"] * 3 + ["Later"]
    assert later.sorts(notice(FAILED)) == "INBOX"


def test_codes_stay_however_many_were_left_unread(owner, sorter, make):
    def code():
        return make("code", text="Enter it in the app to sign in.")

    owner.put("INBOX", *(code() for _ in range(5)), flags=[])
    sorter.configure(bulk_folder="Later")
    sorter.once()
    assert sorter.sorts(code()) == "INBOX"


def test_a_senders_kinds_are_settled_apart(owner, later, mailing, notice):
    owner.drag(later.puts_in("INBOX", notice()), "Later")
    assert later.sorts(notice(), notice(FAILED), mailing()) == ["Later", "INBOX", "INBOX"]
    owner.drag(later.puts_in("INBOX", mailing()), "Junk")
    assert later.sorts(notice(), notice(FAILED), mailing()) == ["Later", "INBOX", "Junk"]


def test_a_post_that_names_the_owner_stays(owner, later, make):
    def post(to):
        fields = {"To": to, "List-Post": "<mailto:parser-dev@lists.example>"}
        return make("list", headers=fields)

    owner.write_to("kim@friends.example")
    owner.drag(later.puts_in("INBOX", post("parser-dev@lists.example")), "Later")
    mail = post("parser-dev@lists.example"), post(owner.user.address)
    assert later.sorts(*mail) == ["Later", "INBOX"]


def test_one_more_word_among_the_same_ones_makes_another_notice(owner, sorter, notice):
    def paid(month, how="successful"):
        return notice({"subject": "Your payment", "text": f"Your payment for {month} was {how}."})

    owner.put("INBOX", *map(paid, ("March", "April", "May")), flags=[])
    sorter.configure(bulk_folder="Later")
    sorter.once()
    assert sorter.sorts(paid("June"), paid("June", "not successful")) == ["Later", "INBOX"]


def test_junking_one_notice_of_a_sender_who_is_read_spares_those_in_other_words(
    owner, later, notice
):
    owner.read(later.puts_in("INBOX", notice({"subject": "Statement", "text": "It is ready."})))
    owner.drag(later.puts_in("INBOX", notice()), "Junk")
    failure = notice(FAILED)
    assert later.sorts(notice(), failure) == ["Junk", "INBOX"]
    owner.drag(failure, "Junk")
    assert later.sorts(notice({"subject": "Hello", "text": "Anything at all."})) == "Junk"


@pytest.mark.parametrize("folder", ["Junk", "Later"])
def test_a_dragged_letter_takes_no_code_with_it(owner, later, make, notice, folder):
    owner.drag(later.puts_in("INBOX", make("webinar", sender=SHOP)), folder)
    assert later.sorts(make("code", sender=SHOP)) == "INBOX"
    assert later.sorts(notice(FAILED)) == ("INBOX" if folder == "Later" else "Junk")


def test_the_model_junks_no_kind_that_the_drag_has_spared(owner, trained, make, mailing):
    owner.drag(trained.puts_in("INBOX", mailing()), "Junk")
    code = make("phishing", sender=SHOP, subject="Enter 481516 to sign in")
    assert trained.sorts(code, make("phishing")) == ["Unsure", "Junk"]
