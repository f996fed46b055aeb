"""People whom the owner has written to, and the allow and block lists."""

import pytest

from tests.owner import ago, header
from tests.sorter import OUT_OF_REACH

ROBIN = "robin@friends.example"
FAILED = "mx.example.org; spf=fail; dmarc=fail (p=none) header.from=friends.example"
PASSED = "mx.example.org; spf=pass; dmarc=pass header.from=friends.example"


@pytest.fixture
def trusts(trained, make):
    """Whether a sender is trusted. With these thresholds, nothing else keeps mail in the inbox."""
    trained.configure(thresholds={"spam": OUT_OF_REACH, "good": OUT_OF_REACH})
    return lambda sender: trained.sorts(make("pills", sender=sender)) == "INBOX"


def with_results(message, *results):
    return "".join(f"Authentication-Results: {each}\r\n" for each in results).encode() + message


def test_a_correspondent_from_before_the_first_run_never_goes_to_junk(owner, sorter, make):
    owner.write_to(f"Robin <{ROBIN}>")
    owner.put_history()
    sorter.once()
    assert sorter.sorts(make("pills", sender=ROBIN), make("pills")) == ["INBOX", "Junk"]


def test_trust_covers_each_address_written_to_in_any_case(owner, trusts):
    assert not trusts(ROBIN)
    owner.write_to(ROBIN.upper(), headers={"Cc": "Kim <kim@friends.example>"})
    assert trusts(f"Robin <{ROBIN}>")
    assert trusts("Kim@Friends.example")
    assert not trusts("stranger@friends.example")
    assert not trusts(f'"{ROBIN}" <stranger@pest.example>')


def test_an_automatic_reply_gives_no_trust(owner, trusts):
    owner.write_to(ROBIN, headers={"Auto-Submitted": "auto-replied"})
    assert not trusts(ROBIN)


def test_a_draft_gives_no_trust(owner, trusts):
    owner.write_to(ROBIN, folder="Drafts")
    assert not trusts(ROBIN)


def test_the_owners_own_address_is_not_trusted(owner, trusts):
    owner.write_to(owner.user.address)
    assert not trusts(owner.user.address)


def test_a_dmarc_failure_counts_in_whichever_header_it_stands(owner, trained, make):
    owner.write_to(ROBIN)
    results = [PASSED], [FAILED, PASSED], ["dkim.example.org; dkim=none", FAILED]
    mail = [with_results(make("pills", sender=ROBIN), *each) for each in results]
    assert trained.sorts(*mail) == ["INBOX", "Junk", "Junk"]


def test_allowed_mail_that_fails_dmarc_goes_by_its_odds_but_not_to_junk(trained, make):
    trained.configure(allow=[ROBIN])
    mail = [with_results(make(kind, sender=ROBIN), FAILED) for kind in ("pills", "personal")]
    assert trained.sorts(*mail) == ["Unsure", "INBOX"]


def test_a_code_from_a_verified_sender_is_not_junked_for_reading_like_its_forgeries(trained, make):
    details = {"sender": "alerts@friends.example", "subject": "Security alert: enter 481516"}
    mail = [with_results(make("phishing", **details), result) for result in (PASSED, FAILED)]
    assert trained.sorts(*mail) == ["Unsure", "Junk"]


def test_a_pass_from_another_server_does_not_stand_in_for_the_usual_one(owner, sorter, make):
    owner.write_to(ROBIN)
    owner.put("INBOX", *(with_results(make("personal", sender=ROBIN), PASSED) for _ in range(2)))
    owner.put_history()
    sorter.once()
    claimed = PASSED.replace("mx.example.org", "mx.pest.example")
    results = [PASSED], ["mx.example.org; dmarc=none", claimed], [claimed]
    mail = [with_results(make("pills", sender=ROBIN), *each) for each in results]
    assert sorter.sorts(*mail) == ["INBOX", "Junk", "Junk"]


@pytest.mark.parametrize("amends", ["rescue", "reply"])
def test_a_second_drag_to_junk_ends_trust_until_the_owner_makes_amends(
    owner, trained, trusts, make, amends
):
    owner.write_to(ROBIN)
    owner.drag(trained.puts_in("INBOX", make("lottery", sender=ROBIN)), "Junk")
    owner.drag(second := trained.puts_in("INBOX", make("lottery", sender=ROBIN)), "Junk")
    assert not trusts(ROBIN)
    owner.drag(second, "INBOX") if amends == "rescue" else owner.write_to(ROBIN)
    assert trusts(ROBIN)


def test_a_reply_between_two_drags_keeps_the_trust(owner, trained, trusts, make):
    for _ in range(2):
        owner.write_to(ROBIN)
        owner.drag(trained.puts_in("INBOX", make("lottery", sender=ROBIN)), "Junk")
        trained.once()
    assert trusts(ROBIN)


def test_junking_a_whole_thread_is_one_drag(owner, trained, trusts, make):
    owner.write_to(ROBIN)
    thread = [make("lottery", sender=ROBIN)]
    for _ in range(2):
        cited = {"In-Reply-To": header(thread[-1], "Message-ID")}
        thread.append(make("lottery", sender=ROBIN, headers=cited))
    trained.sorts(*thread)
    for message in thread:
        owner.drag(message, "Junk")
    assert trusts(ROBIN)


@pytest.mark.parametrize("folder", ["Sent/2024", "sentmail", "Archive", "Projects/Old"])
def test_sent_mail_counts_wherever_it_is_kept(owner, trusts, folder):
    owner.write_to(ROBIN, folder=folder)
    assert trusts(ROBIN)


def test_archived_mail_from_an_alias_counts_once_the_alias_is_known(owner, trained, trusts, make):
    alias = "me@alias.example"
    owner.put("Archive", make("personal", sender=alias, headers={"To": ROBIN}))
    assert not trusts(ROBIN)
    owner.put("Sent", make("personal", sender=alias, headers={"To": "kim@friends.example"}))
    assert trusts(ROBIN)


def test_a_forgery_of_the_owners_address_is_not_sent_mail(owner, trained, trusts, make):
    owner.write_to("kim@friends.example")
    forgery = make("pills", sender=owner.user.address, headers={"Cc": ROBIN})
    owner.deliver(forgery)
    owner.drag(forgery, "Archive")
    assert not trusts(ROBIN)


def test_forwarding_an_invitation_does_not_make_its_organiser_the_owner(owner, trusts, make):
    owner.write_to(ROBIN)
    forwarded = {"Sender": owner.user.address, "To": "kim@friends.example"}
    owner.put("Sent", make("work", sender=ROBIN, headers=forwarded), date=ago(seconds=0))
    assert trusts(ROBIN)
    assert trusts("kim@friends.example")


def test_every_one_of_many_recipients_is_trusted(owner, trusts):
    owner.write_to(", ".join(f"Member Number {n} <member{n}@club.example>" for n in range(400)))
    assert trusts("member399@club.example")


def test_the_sender_is_found_behind_long_headers(owner, trained, make):
    trained.configure(block=["pest.example"])
    padding = b"".join(b"X-Trace-%d: %s\r\n" % (n, b"x" * 900) for n in range(50))
    assert trained.sorts(padding + make("work", sender="a@pest.example")) == "Junk"


@pytest.mark.parametrize(
    ("known", "spelling"),
    [
        ("kim@friends.example", "Kim+News@friends.example"),
        ("kim@xn--bcher-kva.example", "kim+2@XN--BCHER-KVA.example"),
    ],
)
def test_an_address_is_one_sender_however_it_is_spelt(
    owner, trained, trusts, make, known, spelling
):
    owner.write_to(known)
    assert trusts(spelling)
    trained.configure(block=[known])
    assert trained.sorts(make("work", sender=spelling)) == "Junk"


def test_a_listed_domain_covers_its_xn_spelling(trained, trusts):
    trained.configure(allow=["bücher.example"])
    assert trusts("info@xn--bcher-kva.example")


def test_a_sender_whose_mail_has_long_been_kept_is_trusted(owner, sorter, make):
    for sender, days, flags in ("old", 90, ["\\Seen"]), ("new", 5, ["\\Seen"]), ("unread", 90, []):
        mail = [make("receipt", sender=f"{sender}@shop.example") for _ in range(3)]
        owner.put("INBOX", *mail, flags=flags, date=ago(days=days))
    owner.put_history()
    sorter.once()
    sorter.configure(thresholds={"spam": OUT_OF_REACH, "good": OUT_OF_REACH})
    mail = [make("pills", sender=f"{sender}@shop.example") for sender in ("old", "new", "unread")]
    assert sorter.sorts(*mail) == ["INBOX", "Unsure", "Unsure"]


LIST = "dev@lists.example"


def via_list(make, author, address=LIST, **headers):
    fields = {"List-Id": "<dev.lists.example>", "List-Post": f"<mailto:{address}>", "To": address}
    fields |= {"Reply-To": author, **headers}
    return make("pills", sender=f"Someone via dev <{address}>", headers=fields)


def test_behind_a_list_that_rewrites_from_the_sender_is_the_author(owner, trained, make):
    post = owner.write_to(LIST)
    owner.write_to(ROBIN)
    mail = [
        via_list(make, "a@pest.example"),
        via_list(make, None),
        via_list(make, ROBIN),
        via_list(make, ROBIN, address="unheard-of@pest.example"),
        via_list(make, owner.user.address, **{"Message-ID": header(post, "Message-ID")}),
    ]
    assert trained.sorts(*mail) == ["Junk", "Junk", "INBOX", "Junk", "INBOX"]


def test_dragging_a_forgery_to_junk_does_not_end_trust(owner, trained, trusts, make):
    owner.write_to(ROBIN)
    forged = trained.puts_in("Unsure", with_results(make("pills", sender=ROBIN), FAILED))
    again = trained.puts_in("Unsure", with_results(make("pills", sender=ROBIN), FAILED))
    owner.drag(forged, "Junk")
    owner.drag(again, "Junk")
    assert trusts(ROBIN)


@pytest.mark.parametrize("entry", [ROBIN, "friends.example", "Robin@Friends.EXAMPLE"])
def test_allow_beats_block_which_beats_trust(owner, trained, make, entry):
    owner.write_to(ROBIN)
    trained.configure(block=[entry])
    assert trained.sorts(make("personal", sender=ROBIN)) == "Junk"
    trained.configure(allow=[entry])
    assert trained.sorts(make("pills", sender=ROBIN)) == "INBOX"


def test_a_listed_domain_does_not_cover_one_that_only_looks_like_it(trained, make):
    trained.configure(allow=["friends.example"])
    lookalikes = ["a@notfriends.example", "a@friends.example.pest.example"]
    assert trained.sorts(*(make("pills", sender=each) for each in lookalikes)) == ["Junk"] * 2


def test_a_list_that_asks_for_replies_is_not_taken_for_the_author(owner, trained, make):
    owner.write_to("dev@lists.example")
    fields = {"Reply-To": "dev@lists.example", "List-Post": "<mailto:dev@lists.example>"}
    owner.put("INBOX", make("list", sender="Kim via dev <relay@lists.example>", headers=fields))
    spam = make("pills", sender="Pest via dev <relay@lists.example>", headers=fields)
    assert trained.sorts(spam) == "Junk"


def test_junking_a_forgery_does_not_end_the_trust_in_long_kept_mail(owner, trained, make):
    def real(kind):
        return with_results(make(kind, sender=ROBIN), PASSED)

    owner.put("Archive", *(real("personal") for _ in range(3)), date=ago(days=60))
    owner.file_on_arrival("Junk", make("pills", sender=ROBIN))
    assert trained.sorts(real("pills")) == "INBOX"


def test_an_address_that_is_also_the_name_is_no_forgery(trained, make):
    trained.configure(allow=[ROBIN])
    assert trained.sorts(make("pills", headers={"From": f"{ROBIN} <{ROBIN}>"})) == "INBOX"
