"""Mail on disk, as mail programs and people save it."""

import gzip
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailsorter.errors import UsageError
from mailsorter.mail import files
from mailsorter.mail.files import read_corpus, read_messages

ONE, TWO = b"Subject: one\n\nHello.\n", b"Subject: two\n\nGoodbye.\n"
KEPT = b"X-Mozilla-Status: 0081\n" + TWO
PROSE = b"From Leeds, by train\nDate: any day\n\nFrom 9:00 to 17:00 in 2025\nRoom: 4\n"


def mbox(*messages, day=1):
    start = b"From pat Mon Jan %2d 00:00:00 2024\n" % day
    return b"".join(start + re.sub(rb"(?m)^(>*From )", rb">\1", one) + b"\n" for one in messages)


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def raws(path):
    return [message.raw for message in read_messages(path, 10_000)]


lines = st.sampled_from([b"", b"From here", b">From there", b"Name: value", b"x" * 700, b"\xff\0"])
messages = st.lists(lines, max_size=9).map(lambda body: ONE + b"\n".join([*body, b"end\n"]))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(messages, min_size=1, max_size=6), st.integers(40, 3000), st.integers(1, 5000))
def test_an_mbox_reads_back_as_written_wherever_blocks_end(tmp_path_factory, written, block, limit):
    path = fill(tmp_path_factory.getbasetemp(), {"any.mbox": mbox(*written)}) / "any.mbox"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "BLOCK_SIZE", block)
        whole, cut = list(read_messages(path, 10_000)), list(read_messages(path, limit))
    assert [(one.raw, one.size) for one in whole] == [(one, len(one)) for one in written]
    assert [one.name for one in cut] == [f"{path}:{n + 1}" for n in range(len(written))]
    for one, original in zip(cut, written, strict=True):
        assert len(one.raw) <= limit
        assert original.startswith(one.raw.rsplit(b"\n", 1)[0])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (ONE, [ONE]),
        (b"\xef\xbb\xbf\n" + ONE, [ONE]),
        (b"From: pat@example.org\n" + ONE, [b"From: pat@example.org\n" + ONE]),
        (mbox(ONE, TWO).replace(b"\n", b"\r\n"), [m.replace(b"\n", b"\r\n") for m in (ONE, TWO)]),
        (b"From - \n" + ONE + b"From - \n" + TWO, [ONE, TWO]),
        (mbox(ONE) + b"From now on, no.\nBye.\n", [ONE + b"\nFrom now on, no.\nBye.\n"]),
        (mbox(ONE) + PROSE, [ONE + b"\n" + PROSE]),
        (b"From - \n" + ONE + b"From - \nTo:\n x\n" + TWO, [ONE, b"To:\n x\n" + TWO]),
        (mbox(b"X-Mozilla-Status: 0019\n" + ONE, KEPT, b"X-Mozilla-Status: 0008\n" + ONE), [KEPT]),
        (b"%-10d\n%s<?xml?><plist/>" % (len(ONE), ONE), [ONE]),
        (b"", []),
    ],
    ids=[
        *("message", "BOM", "From header", "CRLF", "no dates", "unescaped From", "prose"),
        *("folded header", "deleted in Thunderbird", "emlx", "empty mbox"),
    ],
)
def test_a_file_is_known_by_its_content(tmp_path, content, expected):
    assert raws(fill(tmp_path, {"mail": content}) / "mail") == expected


def test_only_the_start_of_a_large_message_is_kept(tmp_path):
    (found,) = read_messages(fill(tmp_path, {"big.eml": ONE + b"x" * 999_999}), 12)
    assert (found.raw, found.size) == (ONE[:12], len(ONE) + 999_999)


@pytest.mark.parametrize(
    "files",
    [
        {"cur/1:2,S": ONE, "new/2": TWO, "tmp/3": ONE, "dovecot-uidlist": b"3 V1"},
        {"a.EML": ONE, "b.mbox": mbox(TWO), "notes.txt": b"not mail", "._a.eml": b"\0"},
        {"1": ONE, "2": TWO, ".DS_Store": b"\0"},
        {"mbox": mbox(ONE, TWO), "table_of_contents": b"\0"},
    ],
    ids=["Maildir", "mixed", "plain", "Apple Mail"],
)
def test_a_folder_gives_its_mail_and_nothing_else(tmp_path, files):
    assert raws(fill(tmp_path, files)) == [ONE, TWO]


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("packed.mbox", "is not mail"),
        ("wide.eml", "UTF-16"),
        ("empty.eml", "is empty"),
        ("missing.eml", "No such file"),
        ("bare", "holds no mail files"),
    ],
)
def test_what_is_not_mail_is_refused_by_name(tmp_path, name, complaint):
    packed, wide = gzip.compress(ONE), ONE.decode().encode("utf-16")
    fill(tmp_path, {"packed.mbox": packed, "wide.eml": wide, "empty.eml": b"", "bare/.x": b""})
    with pytest.raises(UsageError, match=f"{name}.*{complaint}"):
        raws(tmp_path / name)


def test_a_corpus_comes_oldest_first_whatever_the_case_of_its_names(tmp_path):
    files = {"Inbox.mbox": mbox(ONE, day=3) + mbox(TWO), "junk.MBOX": mbox(ONE, day=2)}
    fill(tmp_path, files | {"Bills.2024.mbox": mbox(TWO, day=10), "._Inbox.mbox": b"\0"})
    expected = [("INBOX", TWO), ("Junk", ONE), ("INBOX", ONE), ("Bills.2024", TWO)]
    assert read_corpus(tmp_path, 1000) == expected
