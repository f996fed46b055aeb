"""What can never be bulk, and the odds of the rest with the clues behind them."""

from typing import NamedTuple

from mailsorter.learning.bulk import WEIGHTS, Habit, bulk_odds, machine_odds
from mailsorter.mail.headers import Headers
from mailsorter.mail.origin import origin_of
from mailsorter.mail.traits import Traits
from mailsorter.policy.background import Background

LIST_IGNORED = 3  # A discussion list stays until so many of its posts have been left unread...
LIST_FOLLOWED = 0.1  # ...and for as long as this share is read. Nobody reads every post.
CERTAIN = 10.0  # These are the log odds that a list's posts were sent on by a machine.


class BulkOdds(NamedTuple):
    score: float | None  # the log odds of bulk, or None if it can never be bulk
    clues: list[str]


def judge_bulk(headers: Headers, traits: Traits, background: Background) -> BulkOdds:
    habit, is_discussion = background.with_sender, bool(origin_of(headers).discussion)
    if reason := _reason_to_stay(background, is_discussion=is_discussion):
        return BulkOdds(None, [reason])
    if is_discussion:
        machine, clues = CERTAIN, ["it came by a discussion list"]
    else:
        machine = machine_odds(traits.signs)
        strongest_first = sorted(traits.signs, key=lambda sign: -abs(WEIGHTS[sign]))
        clues = [sign.value for sign in strongest_first]
    score = bulk_odds(machine, habit, background.with_mailings)
    if score > 0 and traits.urgency:  # It is asked last, because it takes the longest.
        return BulkOdds(None, [f"it looks like {traits.urgency}, which cannot wait"])
    return BulkOdds(score, [_habit_in_words(habit), *clues])


def _reason_to_stay(background: Background, *, is_discussion: bool) -> str | None:
    habit = background.with_sender
    if background.settled:
        return "you have dragged the sender's mail elsewhere"
    if background.correspondent:
        return "you have written to the sender"
    if background.owner_posts:
        return "you have posted to the list"
    if not is_discussion:
        return _habit_in_words(habit) if habit.read > habit.unread else None
    if background.list_settled:
        return "you have dragged the list's mail elsewhere"
    if habit.read and habit.read >= LIST_FOLLOWED * habit.total:
        return "you read the list"
    return "the list is new" if habit.unread < LIST_IGNORED else None


def _habit_in_words(habit: Habit) -> str:
    if not habit.total:
        return "you have read nothing from the sender yet"
    return f"you have read {habit.read} of the sender's last {habit.total}"
