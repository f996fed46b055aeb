"""Whether to learn from a message that nobody has dragged. The daemon and a replay both ask."""

import math
from typing import Protocol

from mailsorter.learning.lesson import Lesson, Source
from mailsorter.learning.odds import Odds
from mailsorter.mail.kinds import Mail
from mailsorter.policy.case import Case
from mailsorter.policy.rules import decide, is_vouched_for
from mailsorter.policy.verdict import Outcome

SURE = math.log(20)  # Silence does not teach against these odds.
PLAINLY_GOOD = -4.0  # With 0, an owner who never drags got twice as much spam in the inbox.


class Cases(Protocol):
    def is_own(self, address: str) -> bool: ...

    def case(self, mail: Mail) -> Case: ...


def believes(lesson: Lesson, mail: Mail, account: Cases, odds: Odds | None) -> bool:
    """Where mail lies is weak evidence, so neither the owner nor the models may speak against it.

    A first run has no `odds` yet. It weighs its lessons together, which sets the odd ones aside.
    """
    if not lesson.spam and account.is_own(mail.headers.sender):
        return False
    if lesson.source is Source.HISTORY:
        return True
    case = account.case(mail)
    if lesson.source is Source.UNREAD:
        if decide(case).outcome is Outcome.SPAM:
            return False
        return not odds or believes_unread(odds, case.record.recurs)
    owner_disagrees = is_vouched_for(case) if lesson.spam else case.record.is_junked
    return not (owner_disagrees or (odds and is_sure_otherwise(odds, spam=lesson.spam)))


def believes_unread(odds: Odds, sender_recurs: bool) -> bool:
    """Missed spam is left unread too, and the model must not feed on its own misses.

    So it takes a sender who keeps writing, or else odds that leave no doubt.
    """
    if not odds.spam_ready:
        return sender_recurs
    return odds.spam_after_hold <= 0 if sender_recurs else odds.spam <= PLAINLY_GOOD


def is_sure_otherwise(odds: Odds, *, spam: bool) -> bool:
    return odds.spam_ready and (odds.spam < -SURE if spam else odds.spam_after_hold > SURE)
