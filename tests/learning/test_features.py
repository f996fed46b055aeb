import zlib
from email.message import EmailMessage

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailsorter.learning.features import BATCH, Family, by_family, extract, extract_many, family_of

SAMPLE = """\
Received: from out.shop.example ([192.0.2.7]) by mx.example.org id 4F2; 1 Jun 2025 10:00 +0000
From: Corner Shop <news@shop.example>
To: pat@example.org
Subject: Summer SALE, =?utf-8?q?at=C3=A9?= 50%
Date: Sun, 1 Jun 2025 10:00:00 +0000
Message-ID: <20250601.1@shop.example>
List-Id: <offers.shop.example>
Content-Type: multipart/mixed; boundary=b

--b
Content-Transfer-Encoding: quoted-printable

Everything must go!!! Ski=
dki.
--b
Content-Type: text/html

<p>Скидки, 免费发票. Everything <a href="https://shop.example/sale">must</a> go</p>
--b--
""".encode()

# If a line here changes, stored lessons no longer match new mail: give that family a new id.
PINNED = {
    1: 0xD1CD30DF,
    2: 0x4EDB594A,
    3: 0x5A4B8995,
    4: 0x8141AF07,
    5: 0x7265A68D,
    6: 0xED5DE666,
    7: 0xB4FC21BB,
    8: 0x68F40AF3,
    9: 0x95B7393E,
    10: 0xF4BDDDE3,
    11: 0x9C84351E,
    12: 0xEA8429FD,
}

SCRAPS = [
    *(b"\n", b"\r\n", b"\n\n", b" ", b"\x00", b"\xff", b"=", b"--b\n", b"--b--\n", b"Subject: "),
    *(b"From: ", b"Received: ", b"=?utf-8?b?", b"=?x?q?", b"?=", b"[", b"*", b"://", b"AAAA"),
    *(b"<", b">", b"<!--", b"<style>", b"&#", b"&#xD800;", b"&#99999999;", "😀字".encode()),
    b"Content-Type: multipart/mixed; boundary=b\n",
    b"Content-Type: message/rfc822\n",
    b"Content-Type: text/html; charset=utf-16\n",
    b"Content-Type: text/html\n",
    b"Content-Transfer-Encoding: base64\n",
    b"Content-Transfer-Encoding: quoted-printable\n",
]
mail_like = st.lists(st.sampled_from(SCRAPS) | st.binary(max_size=8), max_size=40).map(b"".join)


def of_family(raw, family):
    features = extract(raw)
    return set(features[family_of(features) == family].tolist())


def test_the_features_of_each_family_never_change():
    features = extract(SAMPLE).astype("<u4")
    found = {int(family): zlib.crc32(features[family_of(features) == family]) for family in Family}
    assert found == PINNED


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(mail_like, max_size=4))
def test_any_bytes_give_sorted_features_whatever_else_is_in_the_batch(raws):
    for raw, features in zip(raws, extract_many(raws), strict=True):
        assert features.dtype == np.uint32
        assert features.tolist() == sorted(set(extract(raw).tolist()))


def test_every_message_of_a_long_list_gets_its_own_features():
    raws = [b"Subject: number %d\n\n" % number for number in range(2 * BATCH + 1)]
    assert [one.tolist() for one in extract_many(raws)] == [extract(raw).tolist() for raw in raws]


def test_a_message_may_be_cut_off_anywhere():
    assert all(map(len, extract_many([SAMPLE[:length] for length in range(30, len(SAMPLE))])))


def test_a_character_reference_may_have_any_number_of_digits():
    assert len(extract(b"Content-Type: text/html\n\nhello &#" + b"9" * 5000 + b";"))


def test_line_endings_do_not_matter():
    assert np.array_equal(extract(SAMPLE), extract(SAMPLE.replace(b"\n", b"\r\n")))


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
@pytest.mark.parametrize("encoding", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize("subtype", ["plain", "html"])
def test_one_text_has_the_same_features_however_it_is_sent(charset, encoding, subtype):
    text = "Promoção única!\n\nPreços baixos até sábado em https://loja.example/hoje"
    page = "<html><body><p>" + text.replace("\n\n", "</p><p>").replace("ç", "&ccedil;")
    mail = EmailMessage()
    mail["Subject"] = "Olá"
    mail.set_content(page if subtype == "html" else text, subtype, charset, encoding)
    assert np.array_equal(extract(bytes(mail)), extract(f"Subject: Olá\n\n{text}".encode()))


@pytest.mark.parametrize(
    "stamp",
    ["[SPAM] ", "***SPAM*** ", "{Spam?} ", "SPAM: ", "[Bulk] [Werbung 7.1]", "(Possible spam) "],
)
def test_a_providers_verdict_leaves_no_trace(stamp):
    stamped = SAMPLE.replace(b"Subject: ", f"X-Acme-Verdict: junk\nSubject: {stamp}".encode())
    assert np.array_equal(extract(b"X-Spam-Flag: YES\n" + stamped), extract(SAMPLE))


def test_dates_ids_and_signatures_leave_no_trace():
    later = SAMPLE.replace(b"2025", b"2031").replace(b"Jun", b"Oct").replace(b"4F2", b"9C1")
    assert np.array_equal(extract(b"DKIM-Signature: b=c2lnbmVk\n" + later), extract(SAMPLE))


@pytest.mark.parametrize(
    ("text", "word", "absent"),
    [
        ("Stop, NOW!", "now", "pots"),
        ("GRÖSSERE Bücher", "grössere", "cher"),
        ("Большие СКИДКИ", "скидки", "скидка"),
        ("今天免费开发票", "免费", "费免"),
    ],
)
def test_words_are_found_in_any_script_and_case(text, word, absent):
    def found(text):
        raw = f"\n{text}".encode()
        return of_family(raw, Family.WORDS) | of_family(raw, Family.PAIRS)

    assert found(word) <= found(text)
    assert not found(absent) <= found(text)


def test_a_sender_is_known_by_address_domain_and_name():
    def shared(other):
        sender = b"From: Ana Lima <ana.lima@shop.example>\n\n"
        return len(of_family(sender, Family.SENDER) & of_family(b"From: " + other, Family.SENDER))

    assert shared(b"ana.lima@shop.example") > shared(b"bo@shop.example") > shared(b"Lima <b@c.d>")
    assert shared(b"Lima <b@c.d>") > shared(b"b@c.d") == 0


def test_a_disguised_subject_and_name_have_the_features_of_plain_ones():
    disguised = "From: РаyРаl <a@b.example>\nSubject: 𝐀𝐜𝐭 n\u200bow\n\nHello".encode()
    plain = b"From: PayPal <a@b.example>\nSubject: Act now\n\nHello"
    assert np.array_equal(extract(disguised), extract(plain))


def test_unreadable_mail_has_the_features_of_its_headers_alone():
    head = b"From: ana@shop.example\nSubject: Plans\n\n"
    features = extract(head + b"-----BEGIN PGP MESSAGE-----\n\nhQEMA5vJ\n")
    expected = {Family.SENDER, Family.SUBJECT, Family.SUBJECT_GRAMS, Family.MAKING}
    assert set(family_of(features)) == expected
    assert not by_family(features)[Family.WORDS].size
    assert by_family(extract(head + b"Hello"))[Family.WORDS].size
    assert by_family(extract(head))[Family.WORDS].size
