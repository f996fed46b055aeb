"""An older store opens with every message in the phase that it was in."""

import sqlite3
from contextlib import closing

import pytest

from mailsorter.store import reading
from mailsorter.store.schema import MIGRATIONS
from mailsorter.tracking.records import Phase, Stage

SPAM, UNDO = ("spam", "Junk"), ("good", "INBOX")


def write_format_1(path, move=None, attempt=(None,) * 5, **columns):
    with closing(sqlite3.connect(path)) as old, old:
        old.executescript(MIGRATIONS[0] + "PRAGMA user_version = 1;")
        old.executemany(
            "INSERT INTO folders (id, name, path, role, uidvalidity, first_uidnext, renumbered)"
            " VALUES (?, ?, ?, ?, 1, 1, 0)",
            [(1, "INBOX", "INBOX", "inbox"), (2, "Junk", "Junk", "spam")],
        )
        columns = {"id": 1, "key": b"key", "arrived": 1, "late": 0, "place": 1} | columns
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        old.execute(f"INSERT INTO messages ({names}) VALUES ({marks})", list(columns.values()))
        if move:
            old.execute(
                "INSERT INTO moves VALUES (1, 7, ?, ?, 3, 2, ?, ?, ?, ?, ?)", move + attempt
            )


def the_message_in(path):
    with reading(path) as store:
        return store.messages.with_keys([b"key"])[0]


def upgraded(path, *move, **columns):
    write_format_1(path, *move, **columns)
    return the_message_in(path)


@pytest.mark.parametrize(
    ("columns", "phase", "resting_since"),
    [
        ({"place": None}, Phase.UNPLACED, None),
        ({"waiting": 1}, Phase.TO_JUDGE, None),
        ({"move": SPAM}, Phase.MOVING, None),
        ({"move": ("good", "Bills")}, Phase.MOVING, None),
        ({"move": UNDO, "resting_since": 5}, Phase.UNDOING, None),
        ({"resting_since": 5}, Phase.RESTING, 5),
        ({}, Phase.DONE, None),
    ],
)
def test_each_phase(tmp_path, columns, phase, resting_since):
    message = upgraded(tmp_path / "store", **columns)
    assert (message.phase, message.resting_since) == (phase, resting_since)


@pytest.mark.parametrize(
    ("accepted_missed_overdue", "stage", "taken"),
    [
        ((0, 0, 0), Stage.SENT, False),
        ((0, 1, 0), Stage.REFUSED, False),
        ((1, 0, 0), Stage.ACCEPTED, True),
        ((1, 1, 0), Stage.ACCEPTED, False),
        ((1, 0, 1), Stage.OVERDUE, True),
        ((1, 1, 1), Stage.OVERDUE, False),
    ],
)
def test_a_move_under_way(tmp_path, accepted_missed_overdue, stage, taken):
    move = upgraded(tmp_path / "store", SPAM, (2, 40, *accepted_missed_overdue)).move
    assert (move.uid, move.path, move.entry, move.failures) == (7, "Junk", 3, 2)
    assert (move.attempt.target.path, move.attempt.uidnext) == ("Junk", 40)
    assert (move.stage, move.attempt.taken) == (stage, taken)


def test_a_move_that_is_only_queued(tmp_path):
    assert upgraded(tmp_path / "store", SPAM).move.stage is Stage.QUEUED


def from_format_2(path, change, *move, **columns):
    write_format_1(path, *move, **columns)
    with closing(sqlite3.connect(path)) as old:
        old.create_function("canonical", 1, str)
        old.executescript(f"{MIGRATIONS[1]}; {change}; PRAGMA user_version = 2;")
    return the_message_in(path)


def test_a_copy_that_format_2_was_taking_back_is_looked_for_afresh(tmp_path):
    withdrawn = "UPDATE moves SET stage = 'withdrawn'"
    move = from_format_2(tmp_path / "store", withdrawn, SPAM, (2, 40, 1, 0, 0)).move
    assert (move.stage, move.attempt.taken) == (Stage.REFUSED, False)


@pytest.mark.parametrize(
    ("columns", "phase"),
    [
        ({}, Phase.TO_FILE),
        ({"resting_since": 5}, Phase.TO_FILE),
        ({"move": ("good", "Bills")}, Phase.MOVING),
        ({"place": 2}, Phase.DONE),
        ({"placed_by": "owner"}, Phase.DONE),
    ],
)
def test_mail_that_waited_to_be_read_in_format_2_still_does(tmp_path, columns, phase):
    waiting = "INSERT INTO to_file VALUES (1, 'Bills', 5)"
    message = from_format_2(tmp_path / "store", waiting, **columns)
    assert (message.phase, message.resting_since) == (phase, None)
    assert message.wait == (("Bills", 5) if phase is Phase.TO_FILE else None)
