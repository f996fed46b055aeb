import pytest

from mailsorter.learning.clues import strongest_clues
from mailsorter.learning.features import extract
from mailsorter.learning.lesson import Lesson, Source
from mailsorter.learning.spam import SpamModel


def taught(spam, good):
    model = SpamModel()
    for is_spam, text in ((True, spam), (False, good)):
        model.learn(Lesson(b"", is_spam, None, Source.DRAG, 0, extract(text.encode())))
    return model


def test_clues_are_words_from_the_most_spammy_to_the_most_good():
    model = taught("\ncasino jackpot tonight", "\nminutes of the meeting")
    clues = strongest_clues(b"\nThe (casino) meeting, unheard", model, 1)
    assert [(word, odds > 0) for word, odds in clues] == [("casino", True), ("meeting", False)]


def test_a_clue_from_a_header_says_so():
    model = taught("From: win@prizes.example\n\n", "From: ana@work.test\n\n")
    clues = dict(strongest_clues(b"From: <win@prizes.example>\n\nx", model, 5))
    assert clues["sender: win@prizes.example"] > 0


def test_headers_are_named_and_a_route_is_shown_by_its_hosts():
    raw = "Received: from relay.example by x with SMTP\nX-Mailer: Blaster\nReferences: <1>\n\n."
    clues = strongest_clues(raw.encode(), taught(raw, "\nhello"), 10)
    expected = {"route: relay.example", "has x-mailer", "x-mailer: blaster", "has references"}
    assert {word for word, _ in clues} == expected


@pytest.mark.parametrize(("spam", "good"), [("скидки", "совещание"), ("发票", "会议")])
def test_clues_are_readable_in_any_script(spam, good):
    clues = strongest_clues(f"\n{spam} {good}".encode(), taught(f"\n{spam}", f"\n{good}"), 5)
    assert [word for word, _ in clues] == [spam, good]


def test_the_clues_add_up_to_the_score():
    model = taught("Subject: casino\n\ncasino jackpot tonight", "\nminutes of the meeting")
    raw = b"Subject: casino\n\ncasino jackpot meeting"
    total = sum(odds for _, odds in strongest_clues(raw, model, 10))
    assert total == pytest.approx(model.score(extract(raw)), abs=1e-4)


def test_a_message_with_no_text_says_so():
    [(word, odds)] = strongest_clues(b"", taught("", "\nhello"), 5)
    assert (word, odds > 0) == ("empty", True)


def test_nothing_known_gives_no_clues():
    assert strongest_clues(b"\nx", taught("\ncasino", "\nmeeting"), 5) == []
    assert strongest_clues(b"\nhello", SpamModel(), 5) == []
