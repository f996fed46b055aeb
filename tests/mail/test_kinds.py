"""A message's kind is told by its form, in any language."""

import pytest

from mailsorter.demo.samples import Samples
from mailsorter.learning.examining import examine
from mailsorter.mail.kinds import Kind

UNSUBSCRIBE = {"List-Unsubscribe": "<https://shop.example/leave>"}
SHOP, KIM = "Shop <hello@shop.example>", "Kim Lee <kim@home.example>"
LONG = "Syksyn uutuudet ovat saapuneet myymälään. " * 20


def mail(text, sender=SHOP, subject="Hei", **headers):
    raw = Samples().make("personal", sender=sender, subject=subject, text=text, headers=headers)
    return examine([raw])[0].mail


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (Kind.MAILING, mail(LONG, **UNSUBSCRIBE)),
        (Kind.MAILING, mail(f"{LONG} https://shop.example/unsubscribe", "news@shop.example")),
        (Kind.NOTICE, mail("Maksu epäonnistui.", **UNSUBSCRIBE)),
        (Kind.NOTICE, mail(LONG, subject="Tilaus 4815162", **UNSUBSCRIBE)),
        (Kind.NOTICE, mail(LONG, "no-reply@shop.example")),
        (Kind.POST, mail(LONG, KIM, **UNSUBSCRIBE, **{"List-Post": "<mailto:a@lists.example>"})),
        (Kind.LETTER, mail(LONG, KIM)),
        (Kind.LETTER, mail(f"{LONG}\n-- \nUnsubscribe: https://lists.example/leave", KIM)),
        (Kind.LETTER, mail(LONG, "Kim <me+kim=home.example@alias.example>", **UNSUBSCRIBE)),
        (Kind.LETTER, mail(LONG, KIM, **UNSUBSCRIBE, **{"In-Reply-To": "<a@home.example>"})),
    ],
)
def test_kinds(kind, message):
    assert message.kind is kind


@pytest.mark.parametrize(
    "text",
    [
        "Syötä 481516 jatkaaksesi.",
        "Enter 481 902 to finish signing in.",
        "您的验证码是481516，请勿泄露。",
        "Tässä:\n4821\nÄlä jaa sitä.",
        "Your code is K7Q-4XP",
    ],
)
def test_a_code_is_found(text):
    assert mail(text).has_code


@pytest.mark.parametrize(
    "text",
    [
        "Order #481516 has left.",
        "It costs $125000.",
        "Call +44 113 496 0000.",
        "Since 2019, 14 people have liked it.",
        "See https://social.example/481516",
    ],
)
def test_other_numbers_are_no_codes(text):
    assert not mail(text).has_code
