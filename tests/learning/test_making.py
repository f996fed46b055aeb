"""How a message was made is evidence, apart from what it says."""

import pytest

from mailsorter.learning.clues import MAKING_CLUE, strongest_clues
from mailsorter.learning.features import fields_of
from mailsorter.mail.content import read
from tests.learning.test_spam import Mail, lessons, models_of

BLASTER = "Message-ID: <20250601100000.9F3A0C77B1D24E58@bots.test>\nFrom: a@firm.example\n\n"
HONEST = "From: a@firm.example\nMessage-ID: <k3Zq8wLp@mail.firm.example>\n\n"


def traits(text):
    return fields_of(read(text.encode())).making.split()


@pytest.fixture(scope="module")
def history():
    mail = Mail()
    good, spam = mail.features(False, 60, HONEST), mail.features(True, 60, BLASTER)
    return lessons(good, False) + lessons(spam, True)


def test_headers_are_in_the_senders_order_whatever_servers_add():
    sent = "Date: 1\nFrom: a@b.test\nSubject: x\nMIME-Version: 1.0\n"
    assert traits(sent) == traits(f"Received: y\n{sent}X-Spam: no\n") == ["header-order-dfsm"]


@pytest.mark.parametrize(
    ("unique", "shape"),
    [
        ("20250601100000.9F3A0C77B1D24E58", "n14.u16"),
        ("20311224235959.AB00000000000001", "n14.u16"),
        ("0b5e7c1d-9f3a-4c77", "l8-l-l"),
        ("17.JavaMail.k3Zq8wLp$é", "n.a8.m8__"),
    ],
)
def test_an_id_leaves_only_its_shape(unique, shape):
    assert f"id-{shape}" in traits(f"From: a@b.test\nMessage-ID: <{unique}@b.test>\n")


@pytest.mark.parametrize(
    ("host", "whose"),
    [
        ("shop.co.uk", "own"),
        ("Mail.SHOP.co.uk", "own"),
        ("myshop.co.uk", "other"),
        ("shop.co.uk.evil.test", "other"),
    ],
)
def test_domains_are_compared_with_the_senders(host, whose):
    head = f"From: Shop <a@news.shop.co.uk>\nMessage-ID: <1@{host}>\nReply-To: b@{host}\n"
    expected = {f"{what}-{whose}-domain" for what in ("id-at", "links-to", "replies-to")}
    assert expected <= set(traits(f"{head}\nSee https://{host}/sale"))


def test_the_making_tells_new_words_from_a_new_sender_apart(history):
    models = models_of(history)
    heads = [head.replace("firm", "new").replace("bots", "far") for head in (BLASTER, HONEST)]
    blasted, honest = (dict(strongest_clues(head.encode(), models.spam, 5)) for head in heads)
    assert blasted[MAKING_CLUE] > 0 > honest[MAKING_CLUE]
