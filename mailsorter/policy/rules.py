"""The order of decisions: small, pure rules, which are asked in turn until one gives a verdict.

A rule returns a `Verdict` to decide, a `Protection` to limit what later rules may do, or None.
"""

import math
from collections.abc import Callable
from dataclasses import replace

from mailsorter.learning.odds import Hold
from mailsorter.mail.addresses import is_on
from mailsorter.mail.authenticity import fails_dmarc
from mailsorter.mail.mailbox import INBOX, Role
from mailsorter.mail.origin import origin_of
from mailsorter.policy.bulk import judge_bulk
from mailsorter.policy.case import Case, Protection
from mailsorter.policy.settling import Destination
from mailsorter.policy.verdict import Outcome, Rule, Verdict


def decide(case: Case) -> Verdict:
    for rule in RULES:
        answer = rule(case)
        if isinstance(answer, Verdict):
            return answer
        if answer and not case.protection:
            case = case._replace(protection=answer)
    return otherwise(case)


def owner_rules(case: Case) -> Verdict | None:
    if not (rules := case.policy.rules):
        return None
    number = case.policy.rule_index.first_match(case.headers, _senders(case), case.is_own)
    if number is None:
        return None
    rule, reason = rules[number], f"it matches your rule {number + 1}"
    if rule.outcome is Outcome.GOOD and rule.senders and _is_forged(case) and not _is_good(case):
        return Verdict(Rule.OWNERS, Outcome.UNKNOWN, f"{reason}, but may be forged")
    return Verdict(Rule.OWNERS, rule.outcome, reason, rule.folder)


def reply(case: Case) -> Verdict | None:
    if case.background.answers_owner:
        return Verdict(Rule.REPLY, Outcome.GOOD, "it answers a message that you sent")
    if case.background.own_post:
        return Verdict(Rule.REPLY, Outcome.GOOD, "it is your own message, come back from a list")
    return None


def allow_list(case: Case) -> Protection | None:
    if not (case.policy.allow and any(is_on(case.policy.allow, one) for one in _senders(case))):
        return None
    if _is_forged(case):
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


def settled_sender(case: Case) -> Verdict | Protection | None:
    if not (settled := case.background.settled):
        return None
    if settled.destination.role is Role.SPAM:
        # A shop's sign-in codes bear the name of its newsletter, but come from another address.
        is_spared = not case.background.address_dragged and case.traits and case.traits.urgency
        junked = "you dragged the sender's mail to the spam folder"
        return None if case.protection or is_spared else Verdict(Rule.SETTLED, Outcome.SPAM, junked)
    # A person's mail gets a protection and not a verdict, so that later rules can still file it.
    if settled.destination.role is Role.INBOX and not settled.by_machine:
        return Protection(Rule.SETTLED, "you dragged the sender's mail back to where you keep mail")
    return _sent_to(settled.destination, case, "the sender's") or Protection(
        Rule.SETTLED, "you dragged the sender's mail to a folder of good mail"
    )


def trusted_sender(case: Case) -> Protection | None:
    if case.background.correspondent:
        return Protection(Rule.TRUST, "you have written to the sender")
    if case.background.long_kept:
        return Protection(Rule.TRUST, "you have long kept the sender's mail")
    return None


def spam_odds(case: Case) -> Verdict | None:
    odds, thresholds = case.odds, case.policy.thresholds
    if _is_good(case) or (case.protection and not case.protection.only_from_spam):
        return None
    score = odds.spam_after_hold
    if case.protection:
        return Verdict(case.protection.rule, Outcome.UNKNOWN, case.protection.reason)
    if score >= math.log(thresholds.spam) and odds.may_be_junked:
        if urgency := _verified_urgency(case):
            reason = f"it is like spam, but looks like {urgency} from a verified sender"
            return Verdict(Rule.SPAM, Outcome.UNKNOWN, reason, odds=score)
        return Verdict(Rule.SPAM, Outcome.SPAM, _passed("spam", thresholds.spam), odds=score)
    if odds.hold and odds.spam >= math.log(thresholds.spam):
        return Verdict(Rule.SPAM, Outcome.UNKNOWN, _held_back(odds.hold), odds=score)
    bars = f"spam ({thresholds.spam:g} to 1) nor good ({thresholds.good:g} to 1)"
    return Verdict(Rule.SPAM, Outcome.UNKNOWN, f"neither {bars} passed its threshold", odds=score)


def settled_list(case: Case) -> Verdict | None:
    """It comes after the spam model, since anyone can post to a list."""
    settled = case.background.list_settled
    return _sent_to(settled.destination, case, "the list's") if settled else None


def thread(case: Case) -> Verdict | None:
    folder = case.background.thread_folder
    if folder and (case.odds.spam_ready or case.odds.filing_ready):
        return _filed(case, Verdict(Rule.THREAD, Outcome.GOOD, "it follows its thread", folder))
    return None


def filing_odds(case: Case) -> Verdict | None:
    folder, lead = _winning_folder(case)
    if folder in (None, INBOX):
        return None
    reason = _passed(folder, case.policy.thresholds.folder(folder))
    if case.protection:
        reason = f"{case.protection.reason}, and {reason}"
    return _filed(case, Verdict(Rule.FILING, Outcome.GOOD, reason, folder, lead))


def bulk_odds(case: Case) -> Verdict | None:
    folder, threshold = case.policy.bulk_folder, case.policy.thresholds.bulk
    if not (folder and case.traits):
        return None
    score = judge_bulk(case.headers, case.traits, case.background).score
    if score is None or score < math.log(threshold):
        return None
    return Verdict(Rule.BULK, Outcome.BULK, _passed("bulk", threshold), folder, score)


RULES: tuple[Callable[[Case], Verdict | Protection | None], ...] = (
    owner_rules,
    reply,
    allow_list,
    block_list,
    settled_sender,
    trusted_sender,
    spam_odds,
    settled_list,
    thread,
    filing_odds,
    bulk_odds,
)


def otherwise(case: Case) -> Verdict:
    """No rule has taken it out of the inbox."""
    odds, thresholds = case.odds, case.policy.thresholds
    if case.protection:
        return Verdict(case.protection.rule, Outcome.GOOD, case.protection.reason)
    if thresholds.unfiled_is_unknown and odds.filing_ready:
        folder, lead = _winning_folder(case)
        if folder is None:
            reason = "good, but no folder passed its threshold"
            return Verdict(Rule.FILING, Outcome.UNKNOWN, reason, odds=lead)
    if not odds.spam_ready:
        return Verdict(Rule.DEFAULT, Outcome.GOOD, "still learning what spam is")
    reason = _held_back(odds.hold) if odds.hold else _passed("good", thresholds.good)
    return Verdict(Rule.DEFAULT, Outcome.GOOD, reason, odds=odds.spam_after_hold)


def _senders(case: Case) -> list[str]:
    """The addresses that `allow` and the owner's rules are matched against.

    Anyone can claim to be a list, so the author of a post counts only if the list is known.
    """
    author = [origin_of(case.headers).sender] if case.background.known_list else []
    return [case.headers.sender, *author]


def _is_forged(case: Case) -> bool:
    addresses = {mailbox.address for mailbox in case.headers.from_mailboxes}
    return fails_dmarc(case.headers) or len(addresses) > 1


def _is_good(case: Case) -> bool:
    odds = case.odds
    return not odds.spam_ready or -odds.spam_after_hold >= math.log(case.policy.thresholds.good)


def _verified_urgency(case: Case) -> str | None:
    """A real code or alert reads just like the spam that imitates it."""
    return case.traits.urgency if case.traits and case.background.verified else None


def _sent_to(destination: Destination, case: Case, whose: str) -> Verdict | None:
    """The verdict that a drag asks for, if the config still has that place."""
    folder = {Role.INBOX: INBOX, Role.BULK: case.policy.bulk_folder}.get(
        destination.role, destination.path
    )
    if not folder:
        return None
    reason = f"you dragged {whose} mail to {folder}"
    if destination.role is not Role.BULK:
        return _filed(case, Verdict(Rule.SETTLED, Outcome.GOOD, reason, folder))
    if case.traits and case.traits.urgency:
        urgent = f"it looks like {case.traits.urgency}, which cannot wait"
        return Verdict(Rule.SETTLED, Outcome.GOOD, f"{reason}, but {urgent}")
    return Verdict(Rule.SETTLED, Outcome.BULK, reason, folder)


def _filed(case: Case, verdict: Verdict) -> Verdict:
    if verdict.folder == INBOX or not case.policy.file_when_read:
        return verdict
    reason = f"{verdict.reason}; it goes there once you have read it"
    return replace(verdict, reason=reason, folder=INBOX, once_read=verdict.folder)


def _winning_folder(case: Case) -> tuple[str | None, float]:
    """The folder that passes its threshold, if one does, and the lead of the best."""
    if not case.odds.filing_ready:
        return None, 0
    folders = case.odds.folders
    best, runner_up = sorted(folders, key=folders.__getitem__, reverse=True)[:2]
    lead = folders[best] - folders[runner_up]
    return best if lead >= math.log(case.policy.thresholds.folder(best)) else None, lead


def _held_back(hold: Hold) -> str:
    return f"its odds of spam were held back, because {hold.reason}"


def _passed(category: str, threshold: float) -> str:
    return f"{category} passed its threshold of {threshold:g} to 1"
