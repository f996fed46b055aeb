import base64
import binascii
import random
from email.message import EmailMessage

import pytest

from mailsorter.mail.content import (
    READ_LIMIT,
    READ_STEPS,
    TEXT_LIMIT,
    abridged,
    read,
    read_enough,
    read_if_enough,
)
from mailsorter.mail.mime import PART_LIMIT

LETTER = b"The boat sails at noon, weather permitting. " * 30 + b"Do come."
NOISE = random.Random(0).randbytes(900)
ARMOURED = b"-----BEGIN PGP MESSAGE-----\n\n%s-----END PGP MESSAGE-----\n" % base64.encodebytes(
    NOISE
)


def single(content_type, body, encoding="8bit"):
    return (
        f"Content-Type: {content_type}\nContent-Transfer-Encoding: {encoding}\n\n".encode() + body
    )


def multipart(*parts, kind="mixed"):
    body = b"".join(b"\n--%s\n" % kind.encode() + part for part in parts)
    return single(f"multipart/{kind}; boundary={kind}", body + b"\n--%s--\n" % kind.encode())


@pytest.mark.parametrize(
    ("text", "label", "codec"),
    [
        ("Promoção de verão", "ISO-8859-1", "latin-1"),
        ("Скидки на часы", '"koi8-r"', "koi8-r"),
        ("Скидки на часы", "windows-1251", "cp1251"),
        ("免费开具发票", "gb2312", "gbk"),
        ("無料のご案内", "iso-2022-jp", "iso-2022-jp"),
        ("ส่วนลด", "windows-874", "cp874"),
        ("Grüße 日本", "UTF-7", "utf-7"),
        ("똠방각하", "cp949", "cp949"),
        ("안녕하세요", "iso-2022-kr", "iso-2022-kr"),
        ("Größe", "IBM850", "cp850"),
        ("Grüße", "no-such-charset", "utf-8"),
        ("Grüße", "punycode", "utf-8"),
    ],
)
def test_text_is_decoded_by_its_charset(text, label, codec):
    assert read(single(f"text/plain; charset={label}", text.encode(codec))).text == text


def test_text_with_no_charset_is_utf8():
    assert read("Subject: x\n\nПривет".encode()).text == "Привет"


def test_every_text_part_is_read_however_it_is_wrapped():
    inner = b"Subject: forwarded\n\nfourth"
    message = read(
        multipart(
            multipart(
                single("text/plain", b"first"),
                single("text/enriched", b"second"),
                single("text/html", b"<p>third</p>"),
                kind="alternative",
            ),
            single("message/rfc822", base64.encodebytes(inner), "base64"),
            b"Content-Type: text/html\nContent-Disposition: attachment\n\nfifth",
            b"\nsixth",
            single('application/pdf; name="bill.pdf"', b"unread"),
        )
    )
    assert sorted(message.text.split()) == ["fifth", "fourth", "sixth", "third"]
    assert message.attachments[-1] == "application/pdf bill.pdf"


def test_html_gives_what_a_reader_sees_and_where_it_links():
    page = b"""<!DOCTYPE html><html><head><STYLE>p { color: red }</STYLE><script>run()</script>
        </head><body><!-- <b>hidden</b> --><p>Caf&eacute; &amp; t&zwnj;ea</p><td>1 < 2</td>
        <a href="https://shop.example/x?id=1">here</a><img src="cut off"""
    message = read(single("text/html", page))
    assert message.text == "Café & tea 1 < 2 here"
    assert message.hosts == ["shop.example"]


def test_a_long_decoy_does_not_crowd_out_the_html():
    decoy, page = single("text/plain", b"minutes " * 3000), single("text/html", b"<b>casino</b>")
    assert read(multipart(decoy, page, kind="alternative")).text == "casino"
    assert read(multipart(page, decoy, kind="alternative")).text == "casino"
    text = read(multipart(decoy, page)).text
    assert text.startswith("casino")
    assert len(text) <= TEXT_LIMIT


def test_tracking_ids_are_dropped_from_links():
    text = f"See https://a.example/{'x' * 300} or https://b.example/help"
    assert read(f"\n{text}".encode()).text == "See https://a.example or https://b.example/help"


@pytest.mark.parametrize("padding", range(4))
def test_base64_that_was_cut_off_is_still_read(padding):
    mail = EmailMessage()
    mail["Subject"] = "x" * (padding + 1)
    mail.set_content("cheap watches " * 10_000, cte="base64")
    assert read(bytes(mail)[: READ_STEPS[0]]).text.startswith("cheap watches")


def test_a_broken_part_costs_only_itself():
    broken = single("text/plain", b"*not base64", "base64")
    assert read(multipart(broken, single("text/plain", LETTER))).text == LETTER.decode()


@pytest.mark.parametrize("content_type", ["multipart/mixed; boundary=absent", "nonsense"])
def test_broken_structure_does_not_hide_the_text(content_type):
    assert read(single(content_type, b"cheap watches")).text == "cheap watches"


def test_headers_with_no_body_are_not_taken_for_text():
    assert read(b"X-Spam-Flag: YES\nSubject: hello\n").text == ""


def test_headers_are_read_when_the_parts_are_nested_too_deep():
    level = b"Content-Type: multipart/mixed; boundary=%d.\n\n--%d.\n"
    raw = b"Subject: deep\n" + b"".join(level % (depth, depth) for depth in range(5000))
    assert read(raw).headers.text("subject") == "deep"


def test_nothing_is_read_past_the_limits():
    assert "late" not in read(multipart(*[b"\nearly"] * PART_LIMIT, b"\nlate")).text
    image = single("image/png", b"AAAA\n" * (READ_LIMIT // 5), "base64")
    assert read(multipart(b"\nearly", image, b"\nlate")).text == "early"


def picture(size):
    return single("image/jpeg", (b"A" * 76 + b"\n") * (size // 77), "base64")


def attached(part):
    return b"Content-Disposition: attachment\n" + part


def test_it_lists_the_links_and_the_kinds_of_part():
    page = single("text/html", b"<a href='https://a.example/1'>go</a>")
    message = read(multipart(page, b"\nSee <http://b.example/2?x>", picture(100)))
    assert message.page_links == ["https://a.example/1"]
    assert message.hosts == ["a.example", "b.example"]
    assert message.kinds == ["multipart/mixed", "text/html", "text/plain", "image/jpeg"]


def test_a_page_may_name_its_own_charset():
    page = '<meta charset="koi8-r">Скидки'.encode("koi8-r")
    assert read(single("text/html", page)).text == "Скидки"


@pytest.mark.parametrize(
    ("encoding", "body", "text"),
    [
        (" BASE64 (comment) ", b"R3LDvMOfZQ==", "Grüße"),
        ("base64", b"R3LD\n*vMOf!ZQ", "Grüße"),
        ("base64", b"R3I=\nw7zDn2U=\n", "Grüße"),
        ("base64", b"SGkh\n_____\nThe list", "Hi!\n_____\nThe list"),
        ("base64", b"SGk=\r\nScanned for viruses", "Hi\nScanned for viruses"),
        ("base64", b"SGkh\n\nScanned for viruses", "Hi!\n\nScanned for viruses"),
        ("quoted-printable", "Grü=c3=9F= \t\ne = 1".encode(), "Grüße = 1"),
    ],
)
def test_a_sloppy_transfer_encoding_is_read(encoding, body, text):
    assert read(single("text/plain", body, encoding)).text == text


def test_one_boundary_may_start_with_another():
    inner = multipart(b"\none", b"\ntwo", kind="mixed2")
    assert read(multipart(inner, b"\nthree")).text.split() == ["one", "two", "three"]


def test_the_plain_alternative_is_read_if_the_page_shows_no_text():
    page = single("text/html", b"<img src=a.png>")
    assert read(multipart(b"\nplain", page, kind="alternative")).text == "plain"


@pytest.mark.parametrize(
    "raw",
    [
        multipart(b"\n" + LETTER, attached(b"\ndecoy")),
        multipart(b"\n" + LETTER, attached(single("message/rfc822", b"\ndecoy"))),
        multipart(single("text/html", LETTER), b"\ndecoy", kind="related"),
    ],
    ids=["attached", "in an attached message", "related"],
)
def test_text_that_must_be_opened_is_not_read_beside_a_letter(raw):
    assert read(raw).text == LETTER.decode()


UNREADABLE = {
    "PGP/MIME": multipart(
        single("application/pgp-encrypted", b"Version: 1"),
        single("application/octet-stream", ARMOURED),
        kind="encrypted",
    ),
    "S/MIME": single("application/pkcs7-mime", base64.encodebytes(NOISE), "base64"),
    "inline PGP": b"\n" + ARMOURED,
    "inline PGP with a footer": b"\n" + ARMOURED + b"-- \nSent from my phone",
    "inline PGP in HTML": single("text/html", ARMOURED.replace(b"\n", b"<br>")),
    "binary": single("text/plain; charset=latin1", NOISE),
    "undeclared base64": b"\n" + base64.encodebytes(NOISE),
    "uuencode": single("text/plain", binascii.b2a_uu(NOISE[:45], backtick=True) * 9, "x-uue"),
    "unknown charset": single("text/plain; charset=x-own", "Добрый день".encode("koi8-r")),
    "picture": picture(100),
    "picture in HTML": single("text/html", b"<img src=a.png>"),
}


@pytest.mark.parametrize("raw", UNREADABLE.values(), ids=UNREADABLE)
def test_ciphertext_garbage_and_pictures_give_no_text(raw):
    message = read(raw)
    assert (message.text, message.is_unreadable) == ("", True)


def test_an_empty_body_has_been_read():
    assert not read(multipart(b"\n \n")).is_unreadable


def test_ciphertext_does_not_hide_the_letter_beside_it():
    assert read(b"\n" + ARMOURED + LETTER).text == LETTER.decode()


BEHIND = {
    "picture": multipart(picture(2_000_000), b"\n" + LETTER),
    "greeting and picture": multipart(b"\nLook:", picture(100_000), b"\n" + LETTER),
    "style sheet": single("text/html", b"<style>%s</style>" % (b"i{top:0}\n" * 9000) + LETTER),
    "embedded picture": single("text/html", b"<img src='data:%s'>" % (b"A" * 2_000_000) + LETTER),
    "headers": b"X-Trace: of some length\n" * 5000 + b"\n" + LETTER,
    "decoy": multipart(
        b"\n" + b"decoy\n" * 20_000, single("text/html", LETTER), kind="alternative"
    ),
}


@pytest.mark.parametrize("raw", BEHIND.values(), ids=BEHIND)
def test_text_is_found_behind_something_big(raw):
    assert not read_if_enough(raw[: READ_STEPS[0]], READ_STEPS[0])
    assert read(abridged(raw)).text.endswith(LETTER.decode())


ENOUGH = {
    "attachment": multipart(b"\nSee attached.", attached(picture(100_000))),
    "picture": multipart(b"\n" + LETTER, picture(100_000)),
    "long page": single("text/html", LETTER + b"<br>\n" * 20_000),
    "encrypted": single("application/pkcs7-mime", b"AAAA\n" * 20_000, "base64"),
}


@pytest.mark.parametrize("raw", ENOUGH.values(), ids=ENOUGH)
def test_no_more_is_wanted_than_shows_the_text(raw):
    assert abridged(raw) == raw[: READ_STEPS[0]]


def test_a_big_picture_is_not_kept_in_memory():
    assert len(abridged(BEHIND["picture"])) < READ_STEPS[0] + 2 * len(LETTER)


@pytest.mark.parametrize("raw", [*BEHIND.values(), *ENOUGH.values()], ids=[*BEHIND, *ENOUGH])
def test_a_whole_message_is_read_as_its_fetched_start_would_be(raw):
    start, content = read_enough(raw)
    assert start == abridged(raw)
    assert content._replace(headers=None) == read(start)._replace(headers=None)
