"""The reasons that are given for a folder."""

from itertools import count

from mailsorter.learning.clues import folder_clues
from mailsorter.learning.features import extract
from mailsorter.learning.filing import FilingModel
from mailsorter.learning.filing.model import HOUR
from mailsorter.learning.lesson import Lesson, Source

BILL = b"From: bills@power.example\nSubject: Your invoice\n\nThe electricity meter was read."
TRIP = b"From: kim@friends.test\nSubject: Our flights\n\nWe land at noon, with two suitcases."
_hours = count()


def lessons(raw, folder, times, source=Source.HISTORY):
    hours = [next(_hours) for _ in range(times)]
    return [Lesson(b"%d" % one, False, folder, source, one * HOUR, extract(raw)) for one in hours]


def clues_of(raw, winner, runner_up, more=()):
    model = FilingModel([*lessons(BILL, "Bills", 12), *lessons(TRIP, "Japan", 12)])
    for arguments in more:
        model.add(lessons(*arguments))
    found = folder_clues(raw, model, winner, runner_up)
    assert [clue.log_odds for clue in found] == sorted((c.log_odds for c in found), reverse=True)
    return {clue.kind: clue for clue in found}


def test_it_tells_of_the_senders_past_the_words_and_like_messages():
    clues = clues_of(BILL, "Bills", "Japan", [(BILL, "Japan", 1), (BILL, "Bills", 2)])
    assert clues["sender"].detail == "of the last 10 from this sender, 9 in Bills, 1 in Japan"
    assert set(clues["subject"].detail.split(", ")) == {"your", "invoice"}
    assert clues["like messages"].detail == "of the 5 most like it, 5 in Bills, 0 in Japan"
    assert all(clues[kind].log_odds > 0 for kind in ("sender", "subject", "text", "like messages"))


def test_a_clue_for_the_runner_up_is_negative_and_is_told_from_its_side():
    mixed = b"From: kim@friends.test\nSubject: Your invoice\n\nIs the electricity paid?"
    clues = clues_of(mixed, "Bills", "Japan")
    assert clues["sender"].detail == "of the last 10 from this sender, 10 in Japan, 0 in Bills"
    assert clues["sender"].log_odds < 0 < clues["text"].log_odds
    assert set(clues["text"].detail.split(", ")) == {"your", "invoice", "the", "electricity"}


def test_it_tells_of_the_folders_name_and_of_a_stranger():
    clues = clues_of(b"From: x@y.invalid\nSubject: Japan\n\nSushi tonight", "Japan", "Bills")
    assert clues["name"].detail == "the message names Japan"
    assert clues["unfamiliar"].detail == "nothing in Japan is much like it"
    assert clues["unfamiliar"].log_odds < 0 < clues["name"].log_odds
    assert "sender" not in clues


def test_it_says_when_a_drag_outranks_the_older_lessons():
    clues = clues_of(BILL, "Bills", "Taxes", [(BILL, "Taxes", 1, Source.DRAG)])
    assert clues["drags"].detail == "you dragged mail of its kind to Taxes"
    assert clues["drags"].log_odds < 0
