"""What many messages together show."""

from dataclasses import replace

import pytest

from mailsorter.mail.folders import Role, Status
from mailsorter.tracking.crowds import Gap, is_import, is_purge, possible_rescues
from mailsorter.tracking.effects import Drag
from mailsorter.tracking.records import Message, Phase, Stage
from tests.tracking.scenes import (
    ARCHIVE,
    BILLS,
    INBOX,
    JUNK,
    LIMBO,
    NOW,
    TRASH,
    UNSURE,
    new,
    tried,
)  # fmt: skip


def arrival(uid, age=0, where=INBOX, **fields):
    return Message(uid, b"", NOW - age, age > 1800, copies=(new(where, uid),), **fields)


@pytest.mark.parametrize(
    ("left", "reached", "moved", "remaining", "purged_before", "expected"),
    [
        (JUNK, LIMBO, 2, 2, 0, True),
        (JUNK, LIMBO, 2, 3, 4, False),
        (JUNK, LIMBO, 1, 0, 0, False),
        (JUNK, LIMBO, 30, 500, 0, True),
        (JUNK, LIMBO, 1, 500, 5, True),
        (UNSURE, LIMBO, 1, 500, 5, True),
        (UNSURE, LIMBO, 30, 0, 0, False),
        (JUNK, BILLS, 4, 0, 0, False),
        (JUNK, BILLS, 5, 0, 0, True),
        (JUNK, ARCHIVE, 30, 0, 0, False),
        (JUNK, INBOX, 30, 0, 0, False),
        (INBOX, LIMBO, 30, 0, 5, False),
    ],
)
def test_a_purge(left, reached, moved, remaining, purged_before, expected):
    left = replace(left, status=Status(1, 10, remaining))
    assert is_purge(left, reached, moved, purged_before) == expected


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([arrival(1, 7200)] * 29, False),
        ([arrival(1, 7200)] * 30, True),
        ([arrival(1, 90_000)] * 4, False),
        ([arrival(1, 90_000)] * 5, True),
        ([arrival(1)] * 30, False),
        ([arrival(1, 90_000, ARCHIVE)] * 30, False),
        ([arrival(1, 90_000, phase=Phase.DONE)] * 30, False),
    ],
)
def test_an_import(messages, expected):
    assert is_import(messages, last_pass=NOW) == expected


IN_TURN = [arrival(3, 100), arrival(1, 100), arrival(2, 50)]
OUT_OF_TURN = [arrival(1, 100), arrival(2, 170), arrival(3, 165), arrival(4)]


def moving(move, where):
    return arrival(9, where=where, phase=Phase.MOVING, move=move)


@pytest.mark.parametrize(
    ("messages", "gaps", "expected"),
    [
        (
            [arrival(uid, 900 if uid < 3 else 0) for uid in range(1, 9)],
            [Gap(Role.SPAM, 2)],
            {2, 7, 8},
        ),
        (OUT_OF_TURN, [Gap(Role.SPAM, 0)], set()),
        (IN_TURN, [Gap(Role.SPAM, 1)], {1, 2, 3}),
        (IN_TURN, [Gap(Role.SPAM, 1, emptied=True)], {3}),
        (OUT_OF_TURN, [Gap(Role.SPAM, 2)], {2, 3}),
        (OUT_OF_TURN, [Gap(Role.SPAM, 3)], {1, 2, 3, 4}),
        (OUT_OF_TURN, [Gap(Role.SPAM, 3, emptied=True)], {2, 3, 4}),
        ([arrival(1), arrival(2, where=TRASH)], [Gap(Role.SPAM, 1)], set()),
        ([arrival(1), arrival(2, where=TRASH, phase=Phase.DONE)], [Gap(Role.SPAM, 1)], {1}),
        ([arrival(1), moving(tried(Stage.ACCEPTED), INBOX)], [Gap(Role.SPAM, 1)], set()),
        ([arrival(1), moving(tried(Stage.ACCEPTED), JUNK)], [Gap(Role.SPAM, 1)], {1}),
        ([arrival(1), moving(tried(Stage.REFUSED), INBOX)], [Gap(Role.SPAM, 1)], {1}),
        ([arrival(1), moving(tried(Stage.ACCEPTED, BILLS), INBOX)], [Gap(Role.SPAM, 1)], {1}),
        (IN_TURN, [Gap(Role.INBOX, 1), Gap(Role.BULK, 1)], {1, 2, 3}),
        (OUT_OF_TURN, [Gap(Role.INBOX, 2), Gap(Role.FILED, 2)], {2, 3}),
        (IN_TURN, [Gap(Role.INBOX, 1)], set()),
        (IN_TURN, [Gap(Role.BULK, 1)], set()),
    ],
)
def test_which_arrivals_may_be_rescues(messages, gaps, expected):
    assert possible_rescues(messages, gaps) == expected


@pytest.mark.parametrize(
    ("left", "reached", "expected"),
    [(JUNK, INBOX, True), (UNSURE, BILLS, True), (UNSURE, JUNK, False), (BILLS, INBOX, False)],
)
def test_a_rescue(left, reached, expected):
    assert Drag(left, reached).is_rescue == expected
