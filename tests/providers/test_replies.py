"""Replies that say which messages a move took, and what a mail client thinks of a message."""

import pytest

from mailsorter.imap.replies import read_copyuid, read_fetches
from mailsorter.mail.folders import Flag


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (b"7 3:4,9 21:23", {3, 4, 9}),
        (b"7 9,4:3 21,30:31", {3, 4, 9}),
        (b"7 4 9", {4}),
        (b"7 1:4294967295 1:4294967295", {3, 4, 9}),
        (b"7", set()),
    ],
)
def test_copyuid_names_the_messages_that_were_taken(code, expected):
    assert read_copyuid(code, [3, 4, 9]) == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (rb"\Seen $Junk Junk", Flag.SEEN | Flag.JUNK),
        (b"$NotJunk", Flag.NOT_JUNK),
        (b"NONJUNK", Flag.NOT_JUNK),
        (b"JunkRecorded $Forwarded seen", Flag.NONE),
    ],
)
def test_junk_keywords_are_read_as_flags(names, expected):
    (fetched,) = read_fetches([(b"1 (UID 5 FLAGS (%s))" % names,)])
    assert fetched.flags == expected
