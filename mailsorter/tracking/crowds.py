"""What shows only in many messages together: tidying, a purge, an import, a quick rescue."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from mailsorter.mail.folders import Role
from mailsorter.tracking.records import DOUBTED, Copy, Folder, Message, Phase

MANY = 30  # messages at one look. More than a screenful was selected, and not looked at one by one.
SEVERAL = 5

# Mail that arrived this long before the last pass is old. A fetcher's delay, or a clock that is
# set to the wrong time zone, comes to less.
OLD = 86400
SLOW_DELIVERY = 60  # seconds by which one delivery may overtake another
FILTER_TIME = 10  # seconds after a delivery. A filter acts within them, and a person hardly could.

_ARCHIVE = re.compile(r"\b(arch[ií]|arkiv|arquiv|архив)", re.IGNORECASE)


class Gap(NamedTuple):
    """UIDs that a folder has used since the last look, with nothing to show."""

    role: Role
    size: int
    emptied: bool = False  # whether all that it held before has gone too


def may_keep_deleted_mail(left: Folder, reached: Folder) -> bool:
    """Some servers put what is expunged in a folder that looks like any other."""
    unrecognised = reached.role in (Role.KEPT, Role.FILED) and not _ARCHIVE.search(reached.path)
    return left.role in DOUBTED and unrecognised


def is_purge(left: Folder, reached: Folder, count: int, purged_before: int) -> bool:
    """Whether `count` messages went that way because they were deleted."""
    if not may_keep_deleted_mail(left, reached):
        return False
    # Once the folder is known for it, so is the trickle of a server that purges by age.
    if purged_before >= SEVERAL:
        return True
    least = SEVERAL if reached.role is Role.FILED else 2
    much = count >= MANY or count >= max(least, left.status.messages)
    return left.role is Role.SPAM and much


def is_old(message: Message, last_pass: float) -> bool:
    return message.arrived < last_pass - OLD


def is_import(messages: Iterable[Message], last_pass: float) -> bool:
    """Whether the mail that has turned up late in the inbox came with an import or a restore."""
    late = [message for message, _ in _new_in_inbox(messages) if message.late]
    return len(late) >= MANY or sum(is_old(message, last_pass) for message in late) >= SEVERAL


def possible_rescues(messages: Sequence[Message], gaps: Sequence[Gap]) -> set[int]:
    """The ids of the new messages in the inbox that may have been in another folder unseen."""
    explained = sum(map(_explains_a_gap, messages))
    doubted = [gap for gap in gaps if gap.role in DOUBTED]
    returned = _round_trips(gaps, explained)
    unexplained = max(sum(gap.size for gap in doubted) - explained, returned)
    if unexplained <= 0:
        return set()
    new = [message for message, _ in sorted(_new_in_inbox(messages), key=lambda pair: pair[1].uid)]
    # Deliveries get their UIDs in the order of their dates, so one that is out of turn was moved.
    out_of_turn, latest = set(), 0.0
    for message in new:
        if message.arrived < latest - SLOW_DELIVERY:
            out_of_turn.add(message.id)
        latest = max(latest, message.arrived)
    if len(out_of_turn) >= unexplained:
        return out_of_turn
    # Emptying the folder leaves a gap too, so the gap's size says little. The owner would rescue a
    # message just before emptying it, so only the newest is added.
    if not returned and all(gap.emptied for gap in doubted):
        return out_of_turn | {message.id for message in new[-1:]}
    if returned or len(new) <= unexplained + SEVERAL:
        return {message.id for message in new}
    # One rescue must not keep a whole backlog from being sorted. A rescue takes time, so it is
    # looked for among the newest messages, and those that were followed by a pause in deliveries.
    paused = (one for one, later in pairwise(new) if later.arrived - one.arrived >= FILTER_TIME)
    return out_of_turn | {message.id for message in (*paused, *new[-unexplained:])}


def _round_trips(gaps: Sequence[Gap], explained: int) -> int:
    """How many messages may have left the inbox and come back, all unseen.

    A store that was restored from a back-up has missed such trips. Each leaves a gap in the inbox
    and one in the other folder.
    """
    left = sum(gap.size for gap in gaps if gap.role is Role.INBOX)
    others = (gap for gap in gaps if gap.role is not Role.INBOX)
    passed = sum(gap.size for gap in others if not (gap.emptied and gap.role is Role.SPAM))
    return max(min(left, passed, (left + passed - explained) // 2), 0)


def _new_in_inbox(messages: Iterable[Message]) -> list[tuple[Message, Copy]]:
    new = (message for message in messages if message.phase is Phase.UNPLACED)
    return [(m, copy) for m in new for copy in m.arrivals if copy.folder.role is Role.INBOX]


def _explains_a_gap(message: Message) -> bool:
    """Whether it is spam that was thrown away unseen, or mailsorter's copy that has left again."""
    roles = {copy.folder.role for copy in message.arrivals}
    if attempt := message.move and message.move.attempt:
        role = attempt.target.role
        return attempt.may_have_worked and role in DOUBTED and role not in roles
    return message.phase is Phase.UNPLACED and Role.TRASH in roles
