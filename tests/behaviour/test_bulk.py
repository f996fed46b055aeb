"""`bulk_folder` takes only more of what the owner ignores."""

import json
import re

import pytest

from tests.owner import ago
from tests.servers import on_every_server
from tests.urgent import URGENT
from tests.waiting import wait_until

UNSUBSCRIBE = {"List-Unsubscribe": "<https://shop.example/leave>"}
NEWS, OTHER_NEWS = "Shop <news@shop.example>", "Gazette <post@gazette.example>"


@pytest.fixture
def later(sorter):
    """With no history and no spam."""
    sorter.configure(bulk_folder="Later")
    return sorter


@pytest.fixture
def mailing(make):
    def mailing(sender=NEWS, kind="coupon", **headers):
        return make(kind, sender=sender, headers={"List-Id": None, **UNSUBSCRIBE, **headers})

    return mailing


@pytest.fixture
def ignoring(owner, later, mailing):
    """The owner has left one of the shop's mailings unread."""
    owner.put("INBOX", mailing(), flags=[])
    later.once()
    return later


def post(make, name, sender="a@people.example"):
    address = f"{name}@lists.example"
    fields = {"List-Id": f"<{name}.lists.example>", "List-Post": f"<mailto:{address}>"}
    return make("list", sender=sender, headers=fields | UNSUBSCRIBE | {"To": address})


@on_every_server
def test_more_of_what_is_ignored_goes_and_the_first_of_anything_stays(
    owner, ignoring, make, mailing
):
    assert owner.subscribed("Later")
    mail = make("personal"), make("notification"), mailing(OTHER_NEWS), mailing(kind="receipt")
    assert ignoring.sorts(*mail, mailing()) == ["INBOX"] * 4 + ["Later"]


def test_bulk_takes_can_be_every_mailing(owner, later, make, mailing):
    owner.put("INBOX", mailing(), mailing())
    later.configure(bulk_takes="mailings")
    later.once()
    mail = make("personal"), make("notification"), mailing(OTHER_NEWS), mailing()
    assert later.sorts(*mail) == ["INBOX", "INBOX", "Later", "Later"]


def test_without_the_setting_nothing_new_moves(owner, sorter, mailing):
    owner.put("INBOX", *(mailing() for _ in range(5)), flags=[])
    sorter.once()
    assert sorter.sorts(mailing()) == "INBOX"
    assert "Later" not in owner.folders()


def test_a_sender_whose_mail_is_mostly_read_stays(owner, later, mailing):
    owner.put("INBOX", *(mailing() for _ in range(3)), mailing(OTHER_NEWS))
    owner.put("INBOX", mailing(), *(mailing(OTHER_NEWS) for _ in range(5)), flags=[])
    later.once()
    # Mail that has only just come is not yet held against its sender.
    assert later.sorts(*(mailing() for _ in range(5))) == ["INBOX"] * 5
    assert later.sorts(mailing(), mailing(OTHER_NEWS)) == ["INBOX", "Later"]


def test_what_was_read_since_the_last_run_counts_for_the_next_message(owner, later, mailing):
    owner.put("INBOX", *(old := [mailing() for _ in range(3)]), flags=[])
    later.once()
    for message in old:
        owner.read(message)
    assert later.sorts(mailing()) == "INBOX"


def test_a_sender_who_is_no_longer_read_goes(owner, later, mailing):
    owner.put("INBOX", mailing())
    later.configure(settle_time=0)
    later.once()
    assert [later.sorts(mailing()) for _ in range(5)] == ["INBOX"] * 3 + ["Later"] * 2


def test_marking_the_bulk_folder_read_changes_nothing(owner, later, ignoring, mailing):
    for _ in range(3):
        owner.read(later.puts_in("Later", mailing()))
    assert later.sorts(mailing()) == "Later"


def test_an_owner_who_reads_every_mailing_keeps_new_ones(owner, later, mailing):
    owner.put("INBOX", *(mailing(f"news@{chr(97 + n) * 3}.example") for n in range(26)))
    later.once()
    assert later.sorts(mailing()) == "INBOX"


def test_notices_with_no_list_headers_go_but_an_ignored_person_stays(owner, later, make):
    def passed(sender, number):
        text = f"All {200 + number} tests passed on the main branch."
        return make("work", sender=sender, subject=f"Build {number} passed", text=text)

    senders = "builds@works.example", "Sam Lindqvist <sam@post.example>"
    for sender in senders:
        owner.put("INBOX", *(passed(sender, number) for number in range(3)), flags=[])
    later.once()
    assert later.sorts(*(passed(sender, 3) for sender in senders)) == ["Later", "INBOX"]


def test_a_person_stays_although_a_relay_has_added_list_headers(owner, later, mailing):
    owner.write_to("kim@friends.example")
    later.once()
    mail = [
        mailing("kim@friends.example", "personal"),
        mailing("lee@friends.example", "personal", **{"In-Reply-To": "<a@friends.example>"}),
        mailing("sam@friends.example", "personal", **{"User-Agent": "Mozilla Thunderbird"}),
    ]
    assert later.sorts(*mail) == ["INBOX"] * 3


@pytest.mark.parametrize("settled", [False, True])
def test_mail_that_cannot_wait_stays_whoever_sends_it(owner, later, mailing, settled):
    owner.put("INBOX", first := mailing(), mailing(), flags=[])
    later.once()
    if settled:
        owner.drag(first, "Later")
    head = f"From: {NEWS}\r\nList-Unsubscribe: <https://shop.example/leave>\r\nX-Was-".encode()
    owner.deliver(*(head + one.raw() for one in URGENT))
    assert later.sorts(mailing()) == "Later"
    assert len(owner.snapshot()["Later"]) == 1 + settled


def test_a_list_stays_if_it_is_read_or_posted_to(owner, later, make):
    for name in ("read", "posted", "ignored"):
        owner.put("INBOX", *(post(make, name) for _ in range(6)), flags=[])
    owner.put("INBOX", post(make, "read"), post(make, "read"))
    owner.write_to("posted@lists.example")
    owner.write_to("kim@friends.example")
    later.once()
    mail = [post(make, name, "b@people.example") for name in ("read", "posted", "new", "ignored")]
    mail.append(post(make, "ignored", "kim@friends.example"))
    assert later.sorts(*mail) == ["INBOX", "INBOX", "INBOX", "Later", "INBOX"]


def test_the_backlog_is_previewed_by_sender_cleared_and_taken_back(owner, later, make, mailing):
    old = [mailing(), mailing(), mailing(OTHER_NEWS), make("personal")]
    owner.put("Archive", mailing(OTHER_NEWS), flags=[])
    owner.put("INBOX", *old, flags=[])
    owner.put("INBOX", read := mailing("Club <news@club.example>"))
    preview = later.once("--backlog", "--dry-run").output
    assert re.search(r"To Later, 3 messages:\n +2  news@shop.* +\".+\"\n +1  post@gaz", preview)
    later.once("--backlog")
    assert [owner.where(one) for one in (*old, read)] == ["Later"] * 3 + ["INBOX"] * 2
    later.configure(block=["pest.example"])
    spam = later.puts_in("Junk", make("pills", sender="a@pest.example"))
    later.command("undo", "--folder", "later", "--yes")
    later.once("--backlog")
    assert [owner.where(one) for one in (*old, spam)] == ["INBOX"] * 4 + ["Junk"]


def test_the_backlog_can_be_cleared_while_the_daemon_runs(owner, later, mailing):
    owner.put("INBOX", *(old := [mailing() for _ in range(4)]), flags=[])
    later.once()

    def daemon_sorts():
        owner.deliver(new := mailing())
        wait_until(lambda: owner.where(new) == "Later")

    with later.daemon():
        daemon_sorts()
        later.once("--backlog")
        assert [owner.where(message) for message in old] == ["Later"] * 4
        daemon_sorts()


def test_the_backlog_takes_in_bulk_that_came_before_the_setting_but_junks_none(
    owner, sorter, mailing, make
):
    owner.put("INBOX", mailing(), flags=[])
    sorter.once()
    old = mailing(), make("pills", sender="a@pest.example")
    assert sorter.sorts(*old) == ["INBOX", "INBOX"]
    sorter.configure(bulk_folder="Later", block=["pest.example"])
    sorter.once()
    assert owner.where(old[0]) == "INBOX"
    sorter.once("--backlog")
    assert list(map(owner.where, old)) == ["Later", "INBOX"]


def test_the_threshold_can_be_raised(later, ignoring, mailing):
    later.configure(thresholds={"bulk": 3})
    assert later.sorts(mailing()) == "INBOX"


def test_bulk_mail_that_is_left_is_learned_as_good(owner, trained, mailing, make):
    trained.configure(bulk_folder="Later", bulk_takes="mailings", settle_time=0)
    text = "The reading group meets upstairs. Volunteers are welcome at the seed swap. " * 10
    trained.puts_in("Later", make("newsletter", text=text, headers=UNSUBSCRIBE))
    owner.read(trained.puts_in("INBOX", make("work")))
    assert "good by unread" in trained.learns()


def test_it_follows_the_folder_when_that_is_renamed(owner, later, ignoring, mailing):
    later.puts_in("Later", mailing())
    owner.rename("Later", "Some day")
    assert later.sorts(mailing()) == "Some day"
    later.command("undo", "--folder", "Some day", "--yes")
    assert "Some day" not in owner.snapshot()


def test_the_servers_spam_folder_cannot_take_bulk_mail(owner, sorter, mailing):
    owner.put("Spam", mailing(), date=ago(days=1))
    sorter.configure(bulk_folder="Spam")
    assert "is the server's spam folder" in sorter.once(exit_code=2).output
    assert sorter.lessons() == []


def test_explain_and_log_say_why(owner, later, mailing, make):
    owner.put("INBOX", mailing(), mailing(), flags=[])
    later.once()
    later.sorts(mailing(), make("personal", sender="kim@friends.example"))
    shown = later.command("explain", "--sender", "shop.example").stdout
    assert "you left the last 2 of these unread" in shown
    assert "you left the last 2 of these unread" in later.command("log").stdout
    assert "you left the last 2 of these unread" in later.command("senders").stdout
    (entry,) = json.loads(later.command("log", "--action", "moved", "--json").stdout)
    assert (entry["verdict"], entry["rule"], entry["folder"]) == ("bulk", "bulk", "Later")
