"""Whether to learn from a message that nobody has dragged. The daemon and a replay both ask."""

from typing import Protocol

from mailsorter.learning.lesson import Lesson, Source
from mailsorter.learning.models import Models
from mailsorter.learning.weighing import believes_unread
from mailsorter.mail.kinds import Mail
from mailsorter.policy.case import Case
from mailsorter.policy.rules import decide, is_vouched_for
from mailsorter.policy.verdict import Outcome


class Cases(Protocol):
    def is_own(self, address: str) -> bool: ...

    def case(self, mail: Mail) -> Case: ...


def believes(lesson: Lesson, mail: Mail, account: Cases, models: Models | None) -> bool:
    """Where mail lies is weak evidence, so neither the owner nor the models may speak against it.

    A first run has no `models` yet. It weighs its lessons together, which sets the odd ones aside.
    """
    if not lesson.spam and account.is_own(mail.headers.sender):
        return False
    if lesson.source is Source.HISTORY:
        return True
    case = account.case(mail)
    if lesson.source is Source.UNREAD:
        if decide(case).outcome is Outcome.SPAM:
            return False
        return not models or believes_unread(
            models.odds([lesson.features], defer_filing=True)[0], case.record.recurs
        )
    owner_disagrees = is_vouched_for(case) if lesson.spam else case.record.is_junked
    return not (owner_disagrees or (models and models.is_sure_otherwise(lesson)))
