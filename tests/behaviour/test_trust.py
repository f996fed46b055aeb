"""People whom the owner has written to, and the allow and block lists."""

import pytest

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


def test_only_the_topmost_dmarc_result_counts(owner, trained, make):
    owner.write_to(ROBIN)
    forged = with_results(make("pills", sender=ROBIN), FAILED, PASSED)
    forwarded = with_results(make("pills", sender=ROBIN), PASSED, FAILED)
    assert trained.sorts(forged, forwarded) == ["Junk", "INBOX"]


@pytest.mark.parametrize("amends", ["rescue", "reply"])
def test_a_drag_to_junk_ends_trust_until_the_owner_makes_amends(
    owner, trained, trusts, make, amends
):
    owner.write_to(ROBIN)
    message = trained.puts_in("INBOX", make("lottery", sender=ROBIN))
    owner.drag(message, "Junk")
    assert not trusts(ROBIN)
    owner.drag(message, "INBOX") if amends == "rescue" else owner.write_to(ROBIN)
    assert trusts(ROBIN)


def test_dragging_a_forgery_to_junk_does_not_end_trust(owner, trained, trusts, make):
    owner.write_to(ROBIN)
    forged = trained.puts_in("Unsure", with_results(make("pills", sender=ROBIN), FAILED))
    owner.drag(forged, "Junk")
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
