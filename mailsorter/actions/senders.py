"""Who writes to the owner, what becomes of their mail, and unsettling one of them."""

import re
import time
from collections import Counter
from itertools import islice
from typing import NamedTuple

from mailsorter.config import Account
from mailsorter.errors import MailsorterError
from mailsorter.mail.addresses import canonical, respelt
from mailsorter.mail.headers import Headers
from mailsorter.mail.kinds import Form, Mail
from mailsorter.policy.history import Fate, Received
from mailsorter.policy.rules import decide
from mailsorter.policy.verdict import Outcome, Rule, Verdict
from mailsorter.sorting.memory import StoredMemory
from mailsorter.store import Store
from mailsorter.store.log import Action, LogEntry
from mailsorter.store.senders import Sample

COUNTED = 500  # The share that is read is taken from so many of a sender's newest messages.
SETTLED_SHOWN = 60
IGNORED = 3  # With fewer unread messages, it is too soon to say that a sender is never read.
SEARCHED = 1000  # of the busiest senders, for those who are never read

_LINK = re.compile(r"<((?:https?://|mailto:)[^<>]+)>", re.IGNORECASE)
_TERM = re.compile(r'[^\s<>",]+')


class Described(NamedTuple):
    sender: str  # an address, an author with the address that carries their mail, or a list's id
    messages: int
    read_share: float
    goes_to: str
    why: str
    settled: bool
    unsubscribe: str | None  # It is the sender's own text, and nothing here follows it.


def busiest(account: Account, store: Store, most: int | None, text: str = "") -> list[Described]:
    """Those who send the most, and then any others who have lately been settled."""
    text, memory = canonical(text), StoredMemory(account, store)
    found = [_describe(one, memory, store) for one in islice(store.senders.busiest(text), most)]
    for drag in store.settled.newest(SETTLED_SHOWN).values():
        for sample in store.senders.named(drag.sender) or store.senders.labelled(drag.label):
            one = _describe(sample, memory, store, drag.form)
            is_shown = any(one.sender == old.sender and one.why in old.why for old in found)
            if one.settled and text in one.sender and not is_shown:
                found.append(one)
    return found


def never_read(account: Account, store: Store, most: int) -> list[Described]:
    """The busiest of those whose mail lies unopened. Spam does not count."""
    memory = StoredMemory(account, store)

    def is_ignored(sample: Sample) -> bool:
        name = Mail(Headers(sample.headers)).sender.main_name
        fates = [one.fate for one in memory.history(name).mail]
        is_read = any(fate.is_read for fate in fates)
        return sum(fate.is_ignored for fate in fates) >= IGNORED and not is_read

    ignored = filter(is_ignored, islice(store.senders.busiest(), SEARCHED))
    return [_describe(sample, memory, store) for sample in islice(ignored, most)]


def unsettle(account: Account, store: Store, sender: str) -> list[str]:
    """Returns whose mail it has unsettled. The lessons of the drags stay."""
    terms = set(map(respelt, _TERM.findall(sender)))
    # A newsletter is shown by its newest address, and may have been dragged under another.
    memory, samples = StoredMemory(account, store), store.senders.labelled(respelt(sender))
    records = [
        memory.case(mail).record for one in samples for mail in _kinds(one, _recent(one, store))
    ]
    in_force = {drag.number for one in records for drag in (one.settled, one.list_settled) if drag}
    keys = [
        key
        for key, drag in store.settled.newest().items()
        if drag.number in in_force or (terms and terms <= _terms_in(drag.label))
    ]
    if not (labels := store.settled.remove(store.settled.keys_beside(keys))):
        raise MailsorterError(f"no drag has settled {sender}. See `mailsorter senders`.")
    for one in labels:
        store.log.add(LogEntry.without_message(time.time(), Action.FORGOT, one, "it was settled"))
    return labels


def _terms_in(label: str) -> set[str]:
    return {spelt(term) for term in _TERM.findall(label) for spelt in (respelt, canonical)}


def _recent(sample: Sample, store: Store) -> list[Received]:
    return store.senders.newest(Mail(Headers(sample.headers)).sender.main_name, COUNTED)


def _kinds(sample: Sample, recent: list[Received]) -> list[Mail]:
    """A message like the newest of each kind that the sender sends, the commonest first."""
    forms = [one.form for one in recent if one.form.kind] or [Form()]
    newest = {form.kind: form for form in reversed(forms)}
    kinds = Counter(form.kind for form in forms).most_common()
    return [Mail.remembered(sample.headers, newest[kind]) for kind, _ in kinds]


def _describe(
    sample: Sample, memory: StoredMemory, store: Store, form: Form | None = None
) -> Described:
    """The rules are asked about a message that has only the sender's headers and its form."""
    recent = _recent(sample, store)
    mail, *others = [Mail.remembered(sample.headers, form)] if form else _kinds(sample, recent)
    case = memory.case(mail)
    verdict = decide(case)
    goes_to, why = _place(verdict), verdict.reason
    if verdict.rule in (Rule.DEFAULT, Rule.TRUST) and recent:  # Then it is the text that decides.
        last = store.log.verdict_on(recent[0].key)
        if last and last.rule in (Rule.SPAM, Rule.FILING, Rule.THREAD):
            goes_to, why = last.folder, last.reason
        elif verdict.rule is Rule.DEFAULT and recent[0].fate in (Fate.JUNKED, Fate.DOUBTED):
            goes_to, why = "spam", "unless its text says otherwise"
    for other in others:
        if _place(its := memory.verdict_on(other)) != _place(verdict):
            why += f"; {other.kind}s go to {_place(its)}"
    links = _LINK.findall(mail.sender.unsubscribe.replace(" ", ""))
    return Described(
        sample.label,
        sample.messages,
        sum(one.fate.is_read for one in recent) / max(len(recent), 1),
        goes_to,
        why,
        bool(case.record.settled or case.record.list_settled),
        min(links, key=lambda link: link.lower().startswith("mailto:"), default=None),
    )


def _place(verdict: Verdict) -> str:
    return "spam" if verdict.outcome is Outcome.SPAM else verdict.once_read or verdict.folder
