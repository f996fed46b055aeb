"""Inputs so large that a reader which is worse than linear would all but hang on them."""

import tracemalloc

import pytest

from mailsorter.imap import replies
from mailsorter.learning.examining import examine
from mailsorter.mail.content import read
from mailsorter.mail.files import read_messages
from mailsorter.mail.proof import FAILING, UNPROVEN

MANY = 1_000_000


@pytest.mark.parametrize("piece", ['\\"', "(", "(a)", '"', ";a*1=b", " a", "=?a?q?"])
def test_parameters(piece):
    raw = f"Content-Type: text/plain; charset=latin-1; a={piece * (MANY // 4)}\n\nTh\xe9"
    assert read(raw.encode("latin-1")).text == "Thé"


def test_nested_style_sheets_are_held_once():
    page = b"Content-Type: text/html\n\nyes<svg>" + b"<style>" * 400 + b"a " * 50_000
    tracemalloc.start()
    try:
        assert read(page).text == "yes"
        assert tracemalloc.get_traced_memory()[1] < 50 * len(page)
    finally:
        tracemalloc.stop()


def test_lines_that_start_like_an_mbox_separator(tmp_path):
    prose = (b"From " + b"@" * 1000 + b"\n\n") * 5000
    (path := tmp_path / "mbox").write_bytes(b"From a@b\nSubject: one\n\n" + prose)
    assert len(list(read_messages(path, 100))) == 1


def test_lists_that_a_server_never_closes():
    assert replies.read_fetches([(b"1 (UID 1" + b" FLAGS (" * MANY,)]) == []
    assert replies.read_labels([(b"1 (UID 1" + b" X-GM-LABELS (" * MANY,)]) == {}
    assert replies.read_status((b"a (" + b"x" * MANY + b" MESSAGES 3)",))[0] == "a"


def test_the_last_of_many_replies_about_one_message_counts():
    early = [(b"1 (UID 1 FLAGS (%s))" % (b"a" * 200),)] * 100_000
    (fetched,) = replies.read_fetches([*early, (rb"1 (UID 1 FLAGS (\Seen))",)])
    assert fetched.flags == replies.Flag.SEEN


def test_a_set_of_many_overlapping_ranges():
    ranges = b",".join(b"%d:%d" % (uid, 2 * uid) for uid in range(100_000, 200_000, 2))
    assert replies.among(range(1, 200_000), ranges + b",7") == {7, *range(100_000, 200_000)}


@pytest.mark.parametrize("piece", ['\\"', "(", '"', "; dkim=pass", "header.d", "a", "a@", "a+b="])
@pytest.mark.parametrize(
    "field", ["Authentication-Results", "From", "Reply-To", "List-Post", "X-BeenThere", "Subject"]
)
def test_the_headers_that_say_who_wrote(field, piece):
    raw = "From: kim@home.example\r\n" * (field != "From") + f"{field}: {piece * 2000}\r\n" * 60
    ((mail, _),) = examine([f"{raw}\r\n{piece * 20_000}".encode()])
    assert mail.sender.proof in (UNPROVEN, FAILING)
    assert mail.form.kind and not mail.has_code
