"""Who writes to the owner, what becomes of their mail, and unsettling one of them."""

import re
import time
from itertools import islice
from typing import NamedTuple

from mailsorter.config import Account
from mailsorter.errors import MailsorterError
from mailsorter.learning.odds import Odds
from mailsorter.mail.addresses import canonical
from mailsorter.mail.content import read
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import Role
from mailsorter.mail.origin import origin_of
from mailsorter.mail.traits import Traits
from mailsorter.policy.rules import decide
from mailsorter.policy.settling import newsletter_of
from mailsorter.policy.verdict import Outcome, Rule
from mailsorter.sorting.rules import AccountRules
from mailsorter.store import Store
from mailsorter.store.entries import Action, LogEntry
from mailsorter.store.senders import Sample

COUNTED = 500  # The share that is read is taken from so many of a sender's newest messages.
SETTLED_SHOWN = 60
IGNORED = 3  # With fewer unread messages, it is too soon to say that a sender is never read.
SEARCHED = 1000  # of the busiest senders, for those who are never read

_LINK = re.compile(r"<((?:https?://|mailto:)[^<>]+)>", re.IGNORECASE)


class Sender(NamedTuple):
    sender: str  # an address, or the id of a discussion list
    messages: int
    read_share: float
    goes_to: str
    why: str
    settled: bool
    unsubscribe: str | None  # It is the sender's own text, and nothing here follows it.


def busiest(account: Account, store: Store, most: int | None, containing: str = "") -> list[Sender]:
    """Those who send the most, and then any others who have lately been settled."""
    containing = canonical(containing)
    found = list(islice(store.senders.busiest(containing), most))
    for label in store.settled.labels(SETTLED_SHOWN):
        if containing in label:
            found += (one for one in store.senders.labelled(label) if one not in found)
    rules = AccountRules(account, store)
    return [_describe(sample, count, rules, store) for sample, count in found]


def never_read(account: Account, store: Store, most: int) -> list[Sender]:
    """The busiest of those whose mail lies unopened. Spam does not count."""
    had_its_chance, rules = time.time() - account.settle_time, AccountRules(account, store)

    def is_ignored(sample: Sample) -> bool:
        history = store.senders.history(sample.name, had_its_chance, COUNTED)
        return history.habit.unread >= IGNORED and not any(one.read for one in history.recent)

    ignored = (pair for pair in islice(store.senders.busiest(), SEARCHED) if is_ignored(pair[0]))
    return [_describe(sample, count, rules, store) for sample, count in islice(ignored, most)]


def unsettle(store: Store, sender: str) -> list[str]:
    """Returns whom it has unsettled. The lessons of the drags stay."""
    label = canonical(sender.strip("<> "))
    names = {label, f"list {label}"}
    for sample, _ in store.senders.labelled(label):
        origin = origin_of(Headers(sample.headers))
        names.update([*origin.names, newsletter_of(origin)])
    if not (labels := store.settled.remove(store.settled.keys_of(names))):
        raise MailsorterError(f"no drag has settled {sender}. See `mailsorter senders`.")
    for one in labels:
        store.log.add(LogEntry.without_message(time.time(), Action.FORGOT, one, "it was settled"))
    return labels


def _describe(sample: Sample, count: int, rules: AccountRules, store: Store) -> Sender:
    """The rules are asked about a message that has only the sender's headers."""
    headers = Headers(sample.headers)
    traits = Traits(headers, read(sample.headers))
    case = rules.case(headers, Odds(0, spam_ready=False), traits)
    verdict = decide(case)
    goes_to, why = "spam" if verdict.outcome is Outcome.SPAM else verdict.folder, verdict.reason
    recent = store.senders.history(sample.name, most=COUNTED).recent
    if verdict.rule in (Rule.DEFAULT, Rule.TRUST):  # Then it is the text that decides.
        last = store.log.verdict_on(store.senders.newest_key(sample.name))
        if last and last.rule is not Rule.SETTLED:
            goes_to, why = last.folder, last.reason
        elif verdict.rule is Rule.DEFAULT:
            goes_to = "spam" if recent and recent[0].role is Role.SPAM else goes_to
            why = "unless its text says otherwise"
    links = _LINK.findall(headers.text("list-unsubscribe").replace(" ", ""))
    return Sender(
        sample.label,
        count,
        sum(one.read for one in recent) / max(len(recent), 1),
        verdict.once_read or goes_to,
        why,
        bool(case.background.settled or case.background.list_settled),
        min(links, key=lambda link: link.lower().startswith("mailto:"), default=None),
    )
