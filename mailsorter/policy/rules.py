"""The order of decisions: small, pure rules, which are asked in turn until one gives a verdict.

A rule returns a `Verdict` to decide, a `Protection` to limit what later rules may do, or None.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from mailsorter.learning.odds import Odds
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import INBOX
from mailsorter.policy.background import NO_BACKGROUND, Background
from mailsorter.policy.verdict import Outcome, Rule, Thresholds, Verdict


@dataclass(frozen=True, slots=True)
class Policy:
    """What the owner has set in the config."""

    thresholds: Thresholds = field(default_factory=Thresholds)
    allow: frozenset[str] = frozenset()
    block: frozenset[str] = frozenset()


class Protection(NamedTuple):
    """A reason why a message may not go to the spam or the unknown folder."""

    rule: Rule
    reason: str


class Case(NamedTuple):
    """All that a rule may look at."""

    policy: Policy
    odds: Odds
    headers: Headers
    background: Background = NO_BACKGROUND
    protection: Protection | None = None  # the first that an earlier rule gave


def decide(case: Case) -> Verdict:
    for rule in RULES:
        answer = rule(case)
        if isinstance(answer, Verdict):
            return answer
        if answer and not case.protection:
            case = case._replace(protection=answer)
    return otherwise(case)


def reply(case: Case) -> Verdict | None:
    if case.background.answers_owner:
        return Verdict(Rule.REPLY, Outcome.GOOD, "it answers a message that you sent")
    return None


def allow_list(case: Case) -> Protection | None:
    if case.policy.allow and _is_on(case.policy.allow, case.headers.sender):
        return Protection(Rule.ALLOW, "the sender is on the allow list")
    return None


def block_list(case: Case) -> Verdict | None:
    if case.policy.block and not case.protection and _is_on(case.policy.block, case.headers.sender):
        return Verdict(Rule.BLOCK, Outcome.SPAM, "the sender is on the block list")
    return None


def trusted_sender(case: Case) -> Protection | None:
    if case.background.correspondent:
        return Protection(Rule.TRUST, "you have written to the sender")
    return None


def spam_odds(case: Case) -> Verdict | None:
    odds, thresholds = case.odds, case.policy.thresholds
    if case.protection or not odds.spam_ready:
        return None
    if odds.spam >= math.log(thresholds.spam):
        return Verdict(Rule.SPAM, Outcome.SPAM, _passed("spam", thresholds.spam))
    if -odds.spam < math.log(thresholds.good):
        bars = f"spam ({thresholds.spam:g} to 1) nor good ({thresholds.good:g} to 1)"
        return Verdict(Rule.SPAM, Outcome.UNKNOWN, f"neither {bars} passed its threshold")
    return None


def thread(case: Case) -> Verdict | None:
    folder = case.background.thread_folder
    if folder and (case.odds.spam_ready or case.odds.filing_ready):
        return Verdict(Rule.THREAD, Outcome.GOOD, "it follows its thread", folder)
    return None


def filing_odds(case: Case) -> Verdict | None:
    folder = _winning_folder(case)
    if folder in (None, INBOX):
        return None
    reason = _passed(folder, case.policy.thresholds.folder(folder))
    if case.protection:
        reason = f"{case.protection.reason}, and {reason}"
    return Verdict(Rule.FILING, Outcome.GOOD, reason, folder)


RULES: tuple[Callable[[Case], Verdict | Protection | None], ...] = (
    reply,
    allow_list,
    block_list,
    trusted_sender,
    spam_odds,
    thread,
    filing_odds,
)


def otherwise(case: Case) -> Verdict:
    """No rule has taken it out of the inbox."""
    odds, thresholds = case.odds, case.policy.thresholds
    if case.protection:
        return Verdict(case.protection.rule, Outcome.GOOD, case.protection.reason)
    if thresholds.unfiled_is_unknown and odds.filing_ready and not _winning_folder(case):
        return Verdict(Rule.FILING, Outcome.UNKNOWN, "good, but no folder passed its threshold")
    if not odds.spam_ready:
        return Verdict(Rule.DEFAULT, Outcome.GOOD, "still learning what spam is")
    return Verdict(Rule.DEFAULT, Outcome.GOOD, _passed("good", thresholds.good))


def _winning_folder(case: Case) -> str | None:
    """The inbox is a folder too."""
    if not case.odds.filing_ready:
        return None
    folders = case.odds.folders
    best, runner_up = sorted(folders, key=folders.__getitem__, reverse=True)[:2]
    lead = folders[best] - folders[runner_up]
    return best if lead >= math.log(case.policy.thresholds.folder(best)) else None


def _passed(category: str, threshold: float) -> str:
    return f"{category} passed its threshold of {threshold:g} to 1"


def _is_on(entries: frozenset[str], sender: str) -> bool:
    """A domain covers its subdomains."""
    labels = sender.rpartition("@")[2].split(".")[-8:]
    return sender in entries or any(".".join(labels[n:]) in entries for n in range(len(labels)))
