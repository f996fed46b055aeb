"""The order of decisions: small, pure rules, which are asked in turn until one gives a verdict.

A rule returns a `Verdict` to decide, a `Protection` to limit what later rules may do, or None.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from mailsorter.learning.odds import Hold, Odds
from mailsorter.mail.addresses import is_on
from mailsorter.mail.authenticity import fails_dmarc
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import INBOX
from mailsorter.mail.origin import origin_of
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
    only_from_spam: bool = False  # It may still go to the unknown folder.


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
    if case.background.own_post:
        return Verdict(Rule.REPLY, Outcome.GOOD, "it is your own message, come back from a list")
    return None


def allow_list(case: Case) -> Protection | None:
    if not case.policy.allow:
        return None
    origin, addresses = origin_of(case.headers), [case.headers.sender]
    if case.background.known_list:
        addresses.append(origin.sender)
    if not any(is_on(case.policy.allow, address) for address in addresses):
        return None
    if fails_dmarc(case.headers) or len(case.headers.from_mailboxes) > 1:
        reason = "the sender is on the allow list, but may be forged"
        return Protection(Rule.ALLOW, reason, only_from_spam=True)
    return Protection(Rule.ALLOW, "the sender is on the allow list")


def block_list(case: Case) -> Verdict | None:
    if case.protection or not case.policy.block:
        return None
    addresses = [one.address for one in case.headers.from_mailboxes]
    if any(is_on(case.policy.block, one) for one in (*addresses, origin_of(case.headers).sender)):
        return Verdict(Rule.BLOCK, Outcome.SPAM, "the sender is on the block list")
    return None


def trusted_sender(case: Case) -> Protection | None:
    if case.background.correspondent:
        return Protection(Rule.TRUST, "you have written to the sender")
    if case.background.long_kept:
        return Protection(Rule.TRUST, "you have long kept the sender's mail")
    return None


def spam_odds(case: Case) -> Verdict | None:
    odds, thresholds = case.odds, case.policy.thresholds
    if not odds.spam_ready or (case.protection and not case.protection.only_from_spam):
        return None
    if case.protection and -odds.spam < math.log(thresholds.good):
        return Verdict(case.protection.rule, Outcome.UNKNOWN, case.protection.reason)
    if odds.spam_after_hold >= math.log(thresholds.spam) and odds.may_be_junked:
        return Verdict(Rule.SPAM, Outcome.SPAM, _passed("spam", thresholds.spam))
    if -odds.spam_after_hold < math.log(thresholds.good):
        if odds.hold and odds.spam >= math.log(thresholds.spam):
            return Verdict(Rule.SPAM, Outcome.UNKNOWN, _held_back(odds.hold))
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
    if odds.hold:
        return Verdict(Rule.DEFAULT, Outcome.GOOD, _held_back(odds.hold))
    return Verdict(Rule.DEFAULT, Outcome.GOOD, _passed("good", thresholds.good))


def _winning_folder(case: Case) -> str | None:
    """The inbox is a folder too."""
    if not case.odds.filing_ready:
        return None
    folders = case.odds.folders
    best, runner_up = sorted(folders, key=folders.__getitem__, reverse=True)[:2]
    lead = folders[best] - folders[runner_up]
    return best if lead >= math.log(case.policy.thresholds.folder(best)) else None


def _held_back(hold: Hold) -> str:
    return f"its odds of spam were held back, because {hold.reason}"


def _passed(category: str, threshold: float) -> str:
    return f"{category} passed its threshold of {threshold:g} to 1"
