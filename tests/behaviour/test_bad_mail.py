"""Broken mail is judged like any other, and never holds up the next message."""

from tests.servers import on_every_server
from tests.sorter import OUT_OF_REACH

BROKEN = [
    b'From: <<@>"unclosed (\r\nSubject: a broken From\r\n\r\nHello\r\n',
    b"From: J\xfcrg <j\xfc@post.example>\r\nSubject: Gr\xfc\xdfe \xff\xfe\r\n\r\n\xe4\xf6\xfc\r\n",
    b"Subject: =?x-none?Q?a=FF?=\r\nContent-Type: text/plain; charset=x-none\r\n\r\n\xa4\r\n",
    b"Subject: bad base64\r\nContent-Transfer-Encoding: base64\r\n\r\n@@@=A\r\n",
    b"Subject: no parts\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--c\r\n",
    b"Date: the 45th of Never\r\nMessage-ID: <\r\nReferences: >><<\r\nTo: :;,@\r\n\r\nx\r\n",
    b"Subject: no body\r\n\r\n",
    b"\r\nNo headers at all.\r\n",
]


@on_every_server
def test_every_broken_message_is_judged_and_can_be_taught(owner, trained, make):
    trained.configure(thresholds={"spam": OUT_OF_REACH, "good": OUT_OF_REACH})
    assert trained.sorts(*BROKEN) == ["Unsure"] * len(BROKEN)
    for message in BROKEN:
        owner.drag(message, "Junk")
    assert trained.learns() == ["spam by drag"] * len(BROKEN)


def test_an_ordinary_spam_after_broken_mail_is_sorted(owner, trained, make):
    owner.put("Sent", *BROKEN)
    owner.deliver(*BROKEN)
    assert trained.sorts(make("pills")) == "Junk"


def test_a_large_attachment_is_not_downloaded(owner, trained, proxy, make):
    head, _, text = make("lottery", headers={"Content-Type": None}).partition(b"\r\n\r\n")
    head = head.replace(b'text/plain; charset="us-ascii"', b"multipart/mixed; boundary=b")
    attachment = b"Content-Type: application/pdf\r\n\r\n" + (b"A" * 76 + b"\r\n") * 50_000
    message = b"\r\n--b\r\n".join([head + b"\r\n", b"\r\n" + text, attachment]) + b"--b--\r\n"
    proxy.reset_counts()
    assert trained.sorts(message) == "Junk"
    assert proxy.bytes_down < len(message) / 10


def test_text_behind_a_big_picture_is_fetched(owner, trained, make):
    text = make("lottery").partition(b"\r\n\r\n")[2]
    head = b"From: new@stranger.example\r\nContent-Type: multipart/mixed; boundary=b\r\n"
    picture = b"Content-Type: image/png\r\n\r\n" + (b"A" * 76 + b"\r\n") * 10_000
    message = b"\r\n--b\r\n".join([head, picture, b"\r\n" + text]) + b"\r\n--b--\r\n"
    assert trained.sorts(message) == "Junk"


def test_a_subject_cannot_write_to_the_terminal_or_forge_a_log_line(owner, trained):
    subject = "=?utf-8?Q?PILLS=1B[2J=0D=0Apat:_learned_good=C2=9B?="
    owner.receive("pills", subject=subject)
    log = trained.once().stderr
    assert "PILLS" in log
    assert not any(text in log for text in ("\x1b", "\x9b", "\r", "\npat: learned good"))
