"""What outranks the odds: replies to the owner, the allow and block lists, and trust."""

from collections.abc import Sequence

from mailsorter.config import Account
from mailsorter.config.loading import matches
from mailsorter.learning.envelope import Envelope
from mailsorter.learning.verdict import Odds, Outcome, Thresholds, Verdict, decide
from mailsorter.mailbox import Role
from mailsorter.store import Store


def verdict_on(envelope: Envelope, odds: Odds, account: Account, store: Store) -> Verdict:
    cites, sender = envelope.cites, envelope.sender
    if any(map(store.contacts.was_sent, cites)):
        return Verdict(Outcome.GOOD, "it answers a message that you sent")
    if _is_on(account.allow, sender):
        trust = "the sender is on the allow list"
    elif _is_on(account.block, sender):
        return Verdict(Outcome.SPAM, "the sender is on the block list")
    else:
        trust = (
            "you have written to the sender" if _is_correspondent(envelope, account, store) else ""
        )
    parent = next(filter(None, map(store.messages.place_of, cites)), None)
    thread = parent.path if parent and parent.role is Role.FILED and not parent.gone else None
    return decide(odds, _thresholds(account, odds), trust=trust or None, thread=thread)


def is_trusted(envelope: Envelope, account: Account, store: Store) -> bool:
    return _is_on(account.allow, envelope.sender) or _is_correspondent(envelope, account, store)


def is_own(address: str, account: Account, store: Store) -> bool:
    login = account.username.lower().partition("*")[0]  # Dovecot's master login is user*master.
    return address == login or store.contacts.is_own(address)


def _is_correspondent(envelope: Envelope, account: Account, store: Store) -> bool:
    sender = envelope.sender
    return store.contacts.is_trusted(sender) and not (
        is_own(sender, account, store) or envelope.may_be_forged
    )


def _is_on(entries: Sequence[str], sender: str) -> bool:
    """A domain covers its subdomains."""
    domain = "." + sender.rpartition("@")[2]
    return any(entry == sender or domain.endswith(f".{entry}") for entry in entries)


def _thresholds(account: Account, odds: Odds) -> Thresholds:
    """A folder's threshold is named as in `file_into`: in any case, or by a wildcard."""
    by_pattern = {
        folder: threshold
        for pattern, threshold in account.thresholds.items()
        for folder in odds.folders
        if matches(pattern, folder)
    }
    return Thresholds(by_pattern | dict(account.thresholds), account.unfiled_is_unknown)
