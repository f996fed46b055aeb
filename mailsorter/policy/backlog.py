"""Which verdicts stand for old mail. No drag corrects a backlog on the way, so it takes more."""

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from mailsorter.mail.folders import INBOX
from mailsorter.policy.case import Case
from mailsorter.policy.rules import decide
from mailsorter.policy.verdict import Outcome, Rule, Verdict

# With these, 96% or more of what it files is right on most splits of three real mailboxes.
SURER = 2  # times a folder's threshold
SENDER_AGREES = 3  # to one: where the owner has filed the sender's mail, against other folders


class Old(NamedTuple):
    """What has happened to a message since it came."""

    was_judged: bool
    is_read: bool


def decide_on_old(case: Case, old: Old, filed: Counter[str]) -> Verdict | None:
    """None leaves it. `filed` is how much of the sender's mail the owner put in each folder."""
    if old.is_read:
        case = case._replace(policy=case.policy.filing_at_once)
    verdict = decide(case)
    if case.odds and _is_filed_by_a_guess(verdict, case, filed):
        verdict = decide(case._replace(odds=replace(case.odds, filing_ready=False)))
    return verdict if stands(verdict, old) else None


def stands(verdict: Verdict, old: Old) -> bool:
    if not (old.was_judged or old.is_read):
        return True
    # The owner has had the chance to junk it. Only their own word can do that now, and only unread.
    is_owners_word = verdict.rule in (Rule.OWNERS, Rule.SETTLED)
    is_junked = verdict.outcome is Outcome.SPAM and is_owners_word and not old.is_read
    is_put_away = verdict.outcome.is_wanted and verdict.folder != INBOX
    return is_junked or is_put_away


def _is_filed_by_a_guess(verdict: Verdict, case: Case, filed: Counter[str]) -> bool:
    if verdict.rule is not Rule.FILING or verdict.outcome is not Outcome.GOOD:
        return False
    folder = verdict.once_read or verdict.folder
    there, elsewhere = filed[folder], filed.total() - filed[folder]
    is_sure = (verdict.odds or 0) >= math.log(SURER * case.policy.thresholds.folder(folder))
    return not (is_sure and (there + 1) / (elsewhere + 1) >= SENDER_AGREES)
