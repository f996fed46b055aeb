"""Who a message is from, and who vouches for that."""

import pytest

from mailsorter.mail.addresses import canonical, is_on, organisation
from mailsorter.mail.authenticity import may_be_forged, verifier
from mailsorter.mail.headers import Headers
from mailsorter.mail.origin import origin_of

KIM = "kim@friends.example"


def headers(*lines):
    return Headers("\r\n".join([*lines, "", ""]).encode())


@pytest.mark.parametrize(
    "text",
    [
        "KIM@Friends.example",
        "Kim <kim(at (my) home)@friends.example>",
        "(Kim) kim@friends.example (at home)",
        '"Lee, Kim <lee@pest.example>" <kim@friends.example>',
        "Lee, Kim <kim@friends.example>",
        "lee@pest.example <kim@friends.example>",
        "=?utf-8?q?=3Clee=40pest=2Eexample=3E?= <kim@friends.example>",
        "Friends: kim@friends.example;",
    ],
)
def test_the_sender_is_the_address_and_not_what_surrounds_it(text):
    assert headers(f"From: {text}").sender == KIM


@pytest.mark.parametrize("text", ["", "Kim", "<>", "(" * 4000, "a:" * 2000, "@" * 4000])
def test_a_from_with_no_address_gives_no_sender(text):
    assert origin_of(headers(f"From: {text}")).names == []


@pytest.mark.parametrize(
    ("spelling", "address"),
    [
        ("Kim+a+b@Friends.Example.", KIM),
        ("+44123@fax.example", "+44123@fax.example"),
        ("a@xn--bcher-kva.example", "a@bücher.example"),
        ("a@xn--shop-.example", "a@xn--shop-.example"),
        ("a@xn--!.example", "a@xn--!.example"),
    ],
)
def test_one_spelling_for_each_address(spelling, address):
    assert canonical(spelling) == address


def test_an_entry_with_a_tag_covers_only_that_tag():
    covered = [is_on({"kim+a@x.example"}, f"kim{tag}@x.example") for tag in ("+A", "+b", "")]
    assert covered == [True, False, False]


def test_a_countrys_second_level_is_nobodys_own_domain():
    hosts = "a@mail.shop.co.uk", "mail.shop.example", "localhost"
    assert list(map(organisation, hosts)) == ["shop.co.uk", "shop.example", "localhost"]


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        (["mx.host.example; dmarc=pass"], "host.example"),
        (["spf=pass smtp.mailfrom=a; dmarc=pass action=none"], "server"),
        (["spf.host.example; spf=pass", "dmarc.host.example; dmarc=pass"], "host.example"),
        (["mx.host.example; dkim=pass header.d=mail.friends.example"], "host.example"),
        (["mx.host.example; dkim=pass header.d=pest.example"], ""),
        (["mx.host.example; spf=none (dmarc=pass)", "mx.pest.example; dmarc=pass"], ""),
        ([], ""),
    ],
)
def test_only_the_topmost_server_can_vouch(results, expected):
    lines = (f"Authentication-Results: {result}" for result in results)
    assert verifier(headers(*lines, f"From: {KIM}")) == expected


def test_a_failure_in_a_comment_is_no_failure():
    result = "Authentication-Results: mx.host.example; dmarc=pass (was; dmarc=fail)"
    assert not may_be_forged(headers(result, f"From: {KIM}"))


@pytest.mark.parametrize("field", ["Reply-To", "X-Original-From", "X-Original-Sender"])
def test_only_a_list_that_rewrites_from_has_another_author(field):
    named, posted = f"{field}: Kim <{KIM}>", "List-Post: <mailto:dev@lists.example>"
    assert origin_of(headers("From: dev@lists.example", posted, named)).sender == KIM
    assert origin_of(headers("From: lee@pest.example", posted, named)).sender == "lee@pest.example"
