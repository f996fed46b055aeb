import pytest

from mailsorter.learning.clues import most_similar
from mailsorter.learning.features import extract
from mailsorter.learning.lesson import Lesson, Source

MAIL = {
    b"stranger": b"\nnothing alike whatever",
    b"same text": b"From: bo@b.example\n\nShall we walk up the hill on Sunday",
    b"same": b"From: al@a.test\nSubject: Walk\n\nShall we walk up the hill on Sunday",
    b"a phrase": b"\nIt rained on Sunday all day long",
}
LESSONS = [Lesson(key, False, "INBOX", Source.DRAG, 0, extract(raw)) for key, raw in MAIL.items()]


def test_the_most_similar_lessons_come_first_and_strangers_not_at_all():
    found = most_similar(extract(MAIL[b"same"]), LESSONS, 9)
    assert [lesson.key for lesson, _ in found] == [b"same", b"same text", b"a phrase"]
    assert found[0][1] == pytest.approx(1)
    assert most_similar(extract(MAIL[b"same"]), LESSONS, 2) == found[:2]


def test_with_nothing_to_compare():
    features = extract(MAIL[b"same"])
    assert most_similar(features, [], 3) == most_similar(features[:0], LESSONS, 3) == []
