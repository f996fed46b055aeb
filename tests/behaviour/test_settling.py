"""One drag settles a sender. No model has warmed up here, unless a test says so."""

import json

import pytest

from tests.behaviour.test_bulk import NEWS, UNSUBSCRIBE, post
from tests.behaviour.test_trust import FAILED, PASSED, ROBIN, via_list, with_results

SELLER = "Max Power <max@growth.example>"


@pytest.fixture
def cold(owner, sorter):
    owner.create("Receipts", "Travel")
    sorter.configure(bulk_folder="Later", file_into=["Receipts", "Travel"])
    sorter.once()
    return sorter


@pytest.fixture
def drags(owner, cold):
    def drags(message, to):
        cold.sorts(message)
        owner.read(message)
        owner.drag(message, to)
        cold.once()
        return message

    return drags


@pytest.mark.parametrize("folder", ["Junk", "Later"])
def test_a_persons_next_message_follows_the_drag_and_the_drag_back(
    owner, cold, drags, make, folder
):
    drags(make("webinar", sender=SELLER), folder)
    second = cold.puts_in(folder, make("personal", sender=SELLER.upper()))
    assert cold.sorts(make("webinar", sender="kim@growth.example")) == "INBOX"
    owner.drag(second, "INBOX")
    assert cold.sorts(make("webinar", sender=SELLER)) == "INBOX"


def test_a_rescue_outranks_a_warm_model(owner, trained, make):
    owner.drag(trained.puts_in("Junk", make("pills", sender=SELLER)), "INBOX")
    assert trained.sorts(make("lottery", sender=SELLER), make("lottery")) == ["INBOX", "Junk"]


def test_a_drag_out_of_bulk_keeps_the_sender_in_the_inbox_but_archiving_does_not(cold, drags, make):
    drags(make("coupon", sender=NEWS, headers=UNSUBSCRIBE), "Archive")
    drags(second := make("coupon", sender=NEWS, headers=UNSUBSCRIBE), "INBOX")
    assert cold.owner.where(second) == "INBOX"
    assert cold.sorts(make("receipt", sender=NEWS, headers=UNSUBSCRIBE)) == "INBOX"


@pytest.mark.parametrize(
    "known_by",
    [{"List-Id": "<weekly.shop.example>", **UNSUBSCRIBE}, UNSUBSCRIBE],
)
@pytest.mark.parametrize("folder", ["Receipts", "Junk"])
def test_a_newsletter_that_varies_its_address_is_one_sender(cold, drags, make, known_by, folder):
    drags(make("coupon", sender="Shop <news-1842@a.shop.example>", headers=known_by), folder)
    again = make("offer", sender="Shop <news-9731@b.shop.example>", headers=known_by)
    receipt = make("receipt", sender="Shop <orders@shop.example>")
    assert cold.sorts(again, receipt) == [folder, "INBOX"]


def test_a_person_is_not_settled_into_a_folder(cold, drags, make):
    drags(make("personal", sender=ROBIN), "Travel")
    assert cold.sorts(make("work", sender=ROBIN)) == "INBOX"


def test_a_sender_who_is_split_between_folders_is_left_to_the_models(owner, cold, drags, make):
    def order():
        return make("receipt", sender="orders@shop.example")

    drags(order(), "Receipts")
    drags(order(), "Travel")
    drags(third := order(), "Receipts")
    assert owner.where(third) == "Receipts"
    assert cold.sorts(order()) == "INBOX"


@pytest.mark.parametrize("results", [[FAILED], ["mx.example.org; dmarc=none"], []])
def test_a_forgery_settles_nothing_and_gains_nothing(owner, cold, drags, make, results):
    def real():
        return with_results(make("personal", sender=ROBIN), PASSED)

    drags(with_results(make("pills", sender=ROBIN), *results), "Junk")
    assert cold.sorts(real()) == "INBOX"
    drags(real(), "Later")
    assert cold.sorts(real()) == "Later"
    assert cold.sorts(with_results(make("personal", sender=ROBIN), *results)) != "Later"


def test_junking_one_post_junks_its_author_and_not_the_list(cold, drags, make):
    drags(post(make, "dev", "troll@people.example"), "Junk")
    drags(via_list(make, "pest@people.example"), "Junk")
    mail = [post(make, "dev", f"{name}@people.example") for name in ("troll", "kim")]
    mail += [via_list(make, f"{name}@people.example") for name in ("pest", "kim")]
    assert cold.sorts(*mail) == ["Junk", "INBOX"] * 2


def test_putting_off_one_post_settles_the_list(cold, drags, make):
    drags(post(make, "dev", ROBIN), "Later")
    mail = post(make, "dev", "kim@people.example"), make("personal", sender=ROBIN)
    assert cold.sorts(*mail) == ["Later", "INBOX"]


def test_a_correspondent_is_settled_by_the_second_drag_until_a_reply(owner, cold, drags, make):
    owner.write_to(ROBIN)
    drags(make("pills", sender=ROBIN), "Junk")
    drags(second := make("personal", sender=ROBIN), "Junk")
    assert [entry["verdict"] for entry in verdicts(cold)] == ["good", "good"]
    assert [owner.where(second), cold.sorts(make("work", sender=ROBIN))] == ["Junk"] * 2
    owner.write_to(ROBIN)
    assert cold.sorts(make("work", sender=ROBIN)) == "INBOX"


def test_allow_outranks_a_drag(cold, drags, make):
    drags(make("webinar", sender=SELLER), "Junk")
    cold.configure(allow=["growth.example"])
    assert cold.sorts(make("webinar", sender=SELLER)) == "INBOX"


def test_tidying_settles_nobody(owner, cold, make):
    cold.sorts(*(make("work", sender=SELLER) for _ in range(35)))
    move_all(owner, "INBOX", "Later")
    assert cold.sorts(make("personal", sender=SELLER)) == "INBOX"


@pytest.mark.parametrize("purged", [False, True])
def test_rescuing_a_senders_mail_all_at_once_unsettles_them(owner, cold, drags, make, purged):
    first = drags(make("work", sender=SELLER), "Junk")
    if purged:
        owner.delete(first)
    owner.deliver(*(make("work", sender=SELLER) for _ in range(31)))
    cold.once()
    move_all(owner, "Junk", "INBOX")
    assert cold.sorts(make("personal", sender=SELLER)) == "INBOX"


def test_junking_the_inbox_by_accident_unsettles_nobody(owner, cold, drags, make):
    cold.sorts(*(make("work", sender=SELLER) for _ in range(31)))
    owner.delete(drags(make("work", sender=SELLER), "Junk"))
    for route in ("INBOX", "Junk"), ("Junk", "INBOX"):
        move_all(owner, *route)
        cold.once()
    assert cold.sorts(make("personal", sender=SELLER)) == "Junk"


def test_a_role_takes_back_what_a_purge_has_settled(owner, trained, make):
    owner.drag(trained.puts_in("Junk", make("pills", sender=SELLER)), "Recoverable")
    trained.once()
    trained.configure(roles={"Recoverable": "trash"})
    assert trained.sorts(make("pills", sender=SELLER)) == "Junk"


def test_a_drag_settles_although_its_lesson_is_the_same(owner, cold, drags, make):
    message = drags(make("webinar", sender=SELLER), "Junk")
    for folder in "Archive", "Later":
        owner.drag(message, folder)
        cold.once()
    assert cold.sorts(make("personal", sender=SELLER)) == "Later"


@pytest.mark.parametrize("list_id", [None, "<7f3a.list-id.mailer.example>"])
def test_the_latest_drag_wins_whichever_address_it_had(owner, cold, make, list_id):
    def issue(number):
        fields = {"List-Id": list_id, **UNSUBSCRIBE}
        return make("coupon", sender=f"Shop <news-{number}@shop.example>", headers=fields)

    message = cold.puts_in("INBOX", issue(0))
    for number, folder in enumerate(["Later", "INBOX", "Junk", "Later"], start=1):
        owner.read(message)
        owner.drag(message, folder)
        message = cold.puts_in(folder, issue(number))
    assert cold.sorts(issue(5)) == "Later"


def test_a_sender_who_is_dragged_to_and_fro_is_left_to_the_models(cold, drags, make):
    for folder in "Junk", "INBOX", "Junk", "INBOX", "Junk":
        drags(make("coupon", sender=NEWS, headers=UNSUBSCRIBE), folder)
    assert cold.sorts(make("coupon", sender=NEWS, headers=UNSUBSCRIBE)) == "INBOX"


def test_a_code_does_not_follow_the_shops_newsletter_into_junk(cold, drags, make):
    drags(make("coupon", sender=NEWS, headers=UNSUBSCRIBE), "Junk")
    other = {"sender": "Shop <account@shop.example>", "headers": UNSUBSCRIBE}
    code = make("receipt", subject="Your sign-in code is 481516", **other)
    assert cold.sorts(code, make("coupon", **other)) == ["INBOX", "Junk"]


def test_a_newsletter_that_a_mailing_service_signs_is_known_by_its_past(owner, cold, make):
    def issue(number):
        fields = {"DKIM-Signature": "v=1; d=mailer.example; s=a", **UNSUBSCRIBE}
        return make("coupon", sender=f"Shop <news-{number}@shop.example>", headers=fields)

    owner.put("INBOX", *map(issue, range(3)))
    owner.drag(cold.puts_in("INBOX", issue(3)), "Later")
    cold.puts_in("Later", issue(4))
    cold.command("senders", "--forget", "news-4@shop.example")
    assert cold.sorts(issue(5)) == "INBOX"


@pytest.mark.parametrize("via", [" via Forum", ""])
def test_junking_one_post_junks_no_other_author_on_a_forum(cold, drags, make, via):
    def forum_post(name):
        fields = {"List-Id": "<forum.example>", "Reply-To": f"replies+{name}1f@forum.example"}
        if not via:
            fields["List-Post"] = f"<mailto:{fields['Reply-To']}>"
        return make("list", sender=f"{name}{via} <notices@forum.example>", headers=fields)

    drags(forum_post("pest"), "Junk")
    assert cold.sorts(forum_post("pest"), forum_post("kim")) == ["Junk", "INBOX"]


@pytest.mark.parametrize(
    "undoing",
    [["forget", "--sender", "growth", "--all"], ["senders", "--forget", "Max@growth.example"]],
)
def test_it_is_shown_and_can_be_undone(cold, drags, make, undoing):
    drags(make("webinar", sender=SELLER), "Junk")
    cold.puts_in("Junk", make("work", sender=SELLER))
    assert f"mail from {SELLER}" in cold.command("log").stdout
    assert verdicts(cold)[-1]["rule"] == "settled"
    assert f"you dragged mail from {SELLER}" in cold.command("explain", "--sender", "growth").stdout
    (shown,) = json.loads(cold.command("senders", "--json").stdout)
    assert (shown["goes_to"], shown["settled"]) == ("spam", True)
    assert f"No longer settled: mail from {SELLER}" in cold.command(*undoing).stdout
    assert cold.sorts(make("work", sender=SELLER)) == "INBOX"


def test_forgetting_a_rescue_does_not_bring_an_earlier_junking_back(cold, drags, make):
    drags(make("webinar", sender=SELLER), "Junk")
    drags(make("work", sender=SELLER, subject="Rescued"), "INBOX")
    assert "No longer settled" in cold.command("forget", "--subject", "Rescued").stdout
    assert cold.sorts(make("personal", sender=SELLER)) == "INBOX"


def move_all(owner, folder, to):
    owner.imap.select_folder(owner._name(folder))
    owner.imap.add_flags(owner.imap.search(), ["\\Seen"])
    owner.imap.move(owner.imap.search(), owner._name(to))


def verdicts(sorter):
    log = json.loads(sorter.command("log", "--all", "--json").stdout)
    return [entry for entry in log if entry["verdict"]]
