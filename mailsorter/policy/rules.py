"""The order of decisions: small, pure rules, which are asked in turn until one gives a verdict.

A rule returns a `Verdict` to decide, a `Protection` to limit what later rules may do, or None.
"""

import math
from collections.abc import Callable
from dataclasses import replace

from mailsorter.learning.odds import Hold, Odds
from mailsorter.mail.addresses import is_on
from mailsorter.mail.folders import INBOX, Role
from mailsorter.mail.kinds import Kind, Mail
from mailsorter.policy.case import Case, Protection
from mailsorter.policy.owner_rules import is_addressed_to_owner
from mailsorter.policy.settling import Settlement
from mailsorter.policy.verdict import Outcome, Rule, Verdict


def decide(case: Case) -> Verdict:
    case = case._replace(odds=case.odds and as_they_apply(case.odds, case.mail))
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
    number = case.policy.rule_index.first_match(case.mail.headers, _senders(case), case.is_own)
    if number is None:
        return None
    rule, reason = rules[number], f"it matches your rule {number + 1}"
    trusts_a_forgery = rule.outcome is Outcome.GOOD and rule.senders and case.record.may_be_forged
    if trusts_a_forgery and _spam_odds_unless_good(case):
        return Verdict(Rule.OWNERS, Outcome.UNKNOWN, f"{reason}, but may be forged")
    return Verdict(Rule.OWNERS, rule.outcome, reason, rule.folder)


def reply(case: Case) -> Verdict | None:
    if case.record.answers_owner:
        return Verdict(Rule.REPLY, Outcome.GOOD, "it answers a message that you sent")
    if case.record.own_post:
        return Verdict(Rule.REPLY, Outcome.GOOD, "it is your own message, come back from a list")
    return None


def allow_list(case: Case) -> Protection | None:
    if not (case.policy.allow and any(is_on(case.policy.allow, one) for one in _senders(case))):
        return None
    if case.record.may_be_forged:
        reason = "the sender is on the allow list, but may be forged"
        return Protection(Rule.ALLOW, reason, only_from_spam=True)
    return Protection(Rule.ALLOW, "the sender is on the allow list")


def block_list(case: Case) -> Verdict | None:
    if case.protection or not case.policy.block:
        return None
    addresses = [one.address for one in case.mail.headers.from_mailboxes]
    if any(is_on(case.policy.block, one) for one in (*addresses, *_senders(case))):
        return Verdict(Rule.BLOCK, Outcome.SPAM, "the sender is on the block list")
    return None


def settled_sender(case: Case) -> Verdict | Protection | None:
    if not (drag := case.record.settled):
        return None
    if drag.is_junking:
        reason = f"you dragged {drag.label} to the spam folder"
        return None if case.protection else Verdict(Rule.SETTLED, Outcome.SPAM, reason)
    # A person's mail gets a protection and not a verdict, so that later rules can still file it.
    is_persons = drag.destination.role is Role.INBOX and case.mail.kind in (Kind.LETTER, Kind.POST)
    verdict = None if is_persons else _sent_where_dragged(case, drag)
    return verdict or Protection(Rule.SETTLED, f"you dragged {drag.label} to where you keep mail")


def trusted_sender(case: Case) -> Protection | None:
    if case.record.correspondent:
        return Protection(Rule.TRUST, "you have written to the sender")
    if case.record.long_kept:
        return Protection(Rule.TRUST, "you have long kept the sender's mail")
    return None


def spared_kind(case: Case) -> Protection | None:
    """The model has learned the sender from the drag, and must not reach further than that did."""
    if case.record.spared:
        reason = "you junked other mail from the sender, but not of this kind"
        return Protection(Rule.SETTLED, reason, only_from_spam=True)
    return None


def spam_odds(case: Case) -> Verdict | None:
    protection, thresholds = case.protection, case.policy.thresholds
    if (protection and not protection.only_from_spam) or not (odds := _spam_odds_unless_good(case)):
        return None
    if protection:
        return Verdict(protection.rule, Outcome.UNKNOWN, protection.reason)
    score = odds.spam_after_hold
    if score >= math.log(thresholds.spam) and odds.may_be_junked:
        # A real code reads just like the spam that imitates it.
        if case.record.verified and case.mail.has_code:
            reason = "it is like spam, but holds a code from a verified sender"
            return Verdict(Rule.SPAM, Outcome.UNKNOWN, reason, odds=score)
        return Verdict(Rule.SPAM, Outcome.SPAM, _passed("spam", thresholds.spam), odds=score)
    if odds.hold and odds.spam >= math.log(thresholds.spam):
        return Verdict(Rule.SPAM, Outcome.UNKNOWN, _held_back(odds.hold), odds=score)
    bars = f"spam ({thresholds.spam:g} to 1) nor good ({thresholds.good:g} to 1)"
    return Verdict(Rule.SPAM, Outcome.UNKNOWN, f"neither {bars} passed its threshold", odds=score)


def settled_list(case: Case) -> Verdict | None:
    """It comes after the spam model, since anyone can post to a list."""
    if not (drag := case.record.list_settled):
        return None
    if drag.destination.role is Role.BULK and _names_the_owner(case):
        return None
    return _sent_where_dragged(case, drag)


def thread(case: Case) -> Verdict | None:
    folder, odds = case.record.thread_folder, case.odds
    if folder and odds and (odds.spam_ready or odds.filing_ready):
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


def ignored(case: Case) -> Verdict | None:
    is_taken, why = case_for_later(case)
    if is_taken and case.policy.bulk_folder:
        odds = math.log(case.record.habit.odds) if case.record.habit else None
        return Verdict(Rule.BULK, Outcome.BULK, why, case.policy.bulk_folder, odds)
    return None


RULES: tuple[Callable[[Case], Verdict | Protection | None], ...] = (
    owner_rules,
    reply,
    allow_list,
    block_list,
    settled_sender,
    trusted_sender,
    spared_kind,
    spam_odds,
    settled_list,
    thread,
    filing_odds,
    ignored,
)


def otherwise(case: Case) -> Verdict:
    """No rule has taken it out of the inbox."""
    odds, thresholds = case.odds, case.policy.thresholds
    _, not_later = case_for_later(case)
    if case.protection:
        reasons = dict.fromkeys(filter(None, [case.protection.reason, not_later]))
        return Verdict(case.protection.rule, Outcome.GOOD, ", and ".join(reasons))
    if odds and thresholds.unfiled_is_unknown and odds.filing_ready:
        folder, lead = _winning_folder(case)
        if folder is None:
            reason = "good, but no folder passed its threshold"
            return Verdict(Rule.FILING, Outcome.UNKNOWN, reason, odds=lead)
    if not (odds and odds.spam_ready):
        reason = "still learning what spam is" if odds else "unless its text says otherwise"
        return Verdict(Rule.DEFAULT, Outcome.GOOD, not_later or reason)
    reason = not_later or (_held_back(odds.hold) if odds.hold else _passed("good", thresholds.good))
    return Verdict(Rule.DEFAULT, Outcome.GOOD, reason, odds=odds.spam_after_hold)


def case_for_later(case: Case) -> tuple[bool, str]:
    """Whether the bulk folder takes it, and the evidence in the owner's terms."""
    record, mail = case.record, case.mail
    if not (habit := record.habit):
        return False, ""
    if record.correspondent:
        return False, "you have written to the sender"
    if record.owner_posts:
        return False, "you have posted to the list"
    drag = record.settled or record.list_settled
    if drag and drag.destination.role is not Role.BULK:
        return False, "" if case.protection else f"you dragged {drag.label} elsewhere"
    takes_all = case.policy.takes_all_mailings and mail.kind is Kind.MAILING
    is_ignored = habit.is_ignored(case.policy.thresholds.bulk)
    if (takes_all or is_ignored or drag) and mail.cannot_wait:
        return False, mail.cannot_wait
    if (is_ignored or drag) and mail.kind is Kind.POST and _names_the_owner(case):
        return False, "it names you in To or Cc"
    if takes_all:
        return True, "it is a mailing, and `bulk_takes` is `mailings`"
    return is_ignored, habit.in_words()


def as_they_apply(odds: Odds, mail: Mail) -> Odds:
    """A notice takes more likeness to spam than other mail does."""
    hold = odds.hold_if_notice
    is_held_further = hold and hold != odds.hold and mail.kind is Kind.NOTICE
    return replace(odds, hold=hold) if is_held_further else odds


def is_vouched_for(case: Case) -> bool:
    """Whether the owner has said or shown that they want the sender's mail."""
    is_kept = case.record.settled and not case.record.is_junked
    return bool(is_kept or allow_list(case) or trusted_sender(case))


def _senders(case: Case) -> list[str]:
    """The addresses that `allow`, `block` and the owner's rules are matched against."""
    return [case.mail.headers.sender, *filter(None, [case.record.author])]


def _names_the_owner(case: Case) -> bool:
    return is_addressed_to_owner(case.mail.headers, case.is_own)


def _spam_odds_unless_good(case: Case) -> Odds | None:
    odds = case.odds
    if odds and odds.spam_ready and -odds.spam_after_hold < math.log(case.policy.thresholds.good):
        return odds
    return None


def _sent_where_dragged(case: Case, drag: Settlement) -> Verdict | None:
    """The verdict that a drag asks for, if the account still has that place."""
    role, path = drag.destination
    if not (folder := {Role.INBOX: INBOX, Role.BULK: case.policy.bulk_folder}.get(role, path)):
        return None
    reason = f"you dragged {drag.label} to {folder}"
    if role is not Role.BULK:
        return _filed(case, Verdict(Rule.SETTLED, Outcome.GOOD, reason, folder))
    if case.mail.cannot_wait:
        return Verdict(Rule.SETTLED, Outcome.GOOD, f"{reason}, but {case.mail.cannot_wait}")
    return Verdict(Rule.SETTLED, Outcome.BULK, reason, folder)


def _filed(case: Case, verdict: Verdict) -> Verdict:
    if verdict.folder == INBOX or not case.policy.file_when_read:
        return verdict
    reason = f"{verdict.reason}; it goes there once you have read it"
    return replace(verdict, reason=reason, folder=INBOX, once_read=verdict.folder)


def _winning_folder(case: Case) -> tuple[str | None, float]:
    """The folder that passes its threshold, if one does, and the lead of the best."""
    if not (case.odds and case.odds.filing_ready):
        return None, 0
    folders = case.odds.folders
    best, runner_up = sorted(folders, key=folders.__getitem__, reverse=True)[:2]
    lead = folders[best] - folders[runner_up]
    return best if lead >= math.log(case.policy.thresholds.folder(best)) else None, lead


def _held_back(hold: Hold) -> str:
    return f"its odds of spam were held back, because {hold.reason}"


def _passed(category: str, threshold: float) -> str:
    return f"{category} passed its threshold of {threshold:g} to 1"
