import base64
from email.message import EmailMessage

import pytest

from mailsorter.mail.content import READ_LIMIT, READ_STEPS, TEXT_LIMIT, read
from mailsorter.mail.mime import PART_LIMIT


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
    assert read(multipart(broken, single("text/plain", b"intact"))).text == "intact"


@pytest.mark.parametrize("content_type", ["multipart/mixed; boundary=absent", "nonsense"])
def test_broken_structure_does_not_hide_the_text(content_type):
    assert read(single(content_type, b"cheap watches")).text == "cheap watches"


def test_headers_with_no_body_are_not_taken_for_text():
    assert read(b"X-Spam-Flag: YES\nSubject: hello\n").text == ""


def test_headers_are_read_when_the_parts_are_nested_too_deep():
    level = b"Content-Type: multipart/mixed; boundary=%d.\n\n--%d.\n"
    raw = b"Subject: deep\n" + b"".join(level % (depth, depth) for depth in range(5000))
    assert read(raw).headers["subject"] == ["deep"]


def test_nothing_is_read_past_the_limits():
    assert "late" not in read(multipart(*[b"\nearly"] * PART_LIMIT, b"\nlate")).text
    image = single("image/png", b"AAAA\n" * (READ_LIMIT // 5), "base64")
    assert read(multipart(b"\nearly", image, b"\nlate")).text == "early"
