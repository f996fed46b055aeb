"""Who a message is from, and who vouches for that."""

import pytest

from mailsorter.mail.addresses import canonical, is_on, organisation
from mailsorter.mail.headers import Headers
from mailsorter.mail.proof import FAILING, UNPROVEN, proof_of
from mailsorter.mail.sender import sender_of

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
    assert sender_of(headers(f"From: {text}")).histories == []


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
    hosts = "a@mail.shop.co.uk", "mail.shop.example", "localhost", "a.school.qc.ca"
    assert list(map(organisation, hosts)) == [
        "shop.co.uk",
        "shop.example",
        "localhost",
        "school.qc.ca",
    ]


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        (["mx.host.example; dmarc=pass"], "host.example"),
        (["spf=pass smtp.mailfrom=a; dmarc=pass action=none"], "server"),
        (["spf.host.example; spf=pass", "dmarc.host.example; dmarc=pass"], "host.example"),
        (["mx.host.example; dkim=pass header.d=mail.friends.example"], "host.example"),
        (["mx.host.example; dkim=pass header.d=pest.example"], ""),
        (["mx.host.example; spf=none (dmarc=pass)", "mx.pest.example; dmarc=pass"], ""),
        (["spf=pass; dmarc=bestguesspass action=none"], "server"),
        (["mx.host.example; dkim=pass header.i=@friends.example; dmarc=unknown"], "host.example"),
        (["mx.host.example; dmarc=none header.from=a.example policy.dmarc=reject"], FAILING),
        (["mx.host.example; dmarc=none header.from=a.example policy.dmarc=none"], UNPROVEN),
        ([], ""),
    ],
)
def test_only_the_topmost_server_can_vouch(results, expected):
    lines = (f"Authentication-Results: {result}" for result in results)
    assert proof_of(headers(*lines, f"From: {KIM}")) == expected


def test_a_failure_in_a_comment_is_no_failure():
    result = "Authentication-Results: mx.host.example; dmarc=pass (was; dmarc=fail)"
    assert proof_of(headers(result, f"From: {KIM}")) == "host.example"


@pytest.mark.parametrize(
    "lines",
    [
        ["From: Kim via dev <dev@lists.example>", f"Reply-To: Kim <{KIM}>"],
        ["From: Kim via dev <dev@lists.example>", f"X-MailFrom: prvs=2179c2={KIM}"],
        ["From: forwarder@relay.example", f"X-Original-From: Kim <{KIM}>"],
        ["From: group@team.example", f"X-Original-Sender: {KIM}"],
        ["From: Kim <alias+kim=friends.example@relay.example>"],
        ['From: "Kim [via Relay]" <mask@relay.example>', f"Resent-From: {KIM}"],
        ["From: Website <form@studio.example>", f"Reply-To: {KIM}"],
    ],
)
def test_each_way_of_naming_the_real_author_is_read(lines):
    assert sender_of(headers(*lines)).author == KIM


def test_a_one_time_token_in_reply_to_is_no_part_of_the_name():
    def name(token):
        return sender_of(headers("From: Kim <code@host.example>", f"Reply-To: {token}")).exact

    assert name("reply+1f3a@host.example") == name("reply+77c0@host.example")
    assert name("kim@friends.example") != name("lee@friends.example")
