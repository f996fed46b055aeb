"""What outranks the odds: replies to the owner, the allow and block lists, and trust."""

from functools import cached_property

from mailsorter.config import Account
from mailsorter.learning.odds import Odds
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import Role
from mailsorter.policy.verdict import Outcome, Thresholds, Verdict, decide
from mailsorter.store import Store

DIGEST_SENDER = "digest@mailsorter.invalid"


class Rules:
    def __init__(self, account: Account, store: Store) -> None:
        self._account, self._store, self._contacts = account, store, store.contacts
        self._allowed, self._blocked = set(account.allow), set(account.block)
        self._thresholds: Thresholds | None = None

    def verdict_on(self, headers: Headers, odds: Odds) -> Verdict:
        cites, sender = headers.cites, headers.sender
        if any(map(self._contacts.was_sent, cites)):
            return Verdict(Outcome.GOOD, "it answers a message that you sent")
        trust = None
        if _is_on(self._allowed, sender):
            trust = "the sender is on the allow list"
        elif _is_on(self._blocked, sender):
            return Verdict(Outcome.SPAM, "the sender is on the block list")
        elif self._is_correspondent(sender, headers):
            trust = "you have written to the sender"
        return self.by_odds(odds, trust, self._thread(cites))

    def by_odds(self, odds: Odds, trust: str | None = None, thread: str | None = None) -> Verdict:
        self._thresholds = self._thresholds or self._account.thresholds_for(odds.folders)
        return decide(odds, self._thresholds, trust=trust, thread=thread)

    def can_change(self, verdict: Verdict, *, or_its_reason: bool) -> bool:
        """If not, a verdict `by_odds` will do, and no headers need be read."""
        if self._blocked or self._account.file_into:
            return True
        return self._trusts_anyone and (or_its_reason or verdict.outcome is not Outcome.GOOD)

    def is_trusted(self, headers: Headers) -> bool:
        sender = headers.sender
        return _is_on(self._allowed, sender) or self._is_correspondent(sender, headers)

    def is_own(self, address: str) -> bool:
        login = self._account.username.lower().partition("*")[0]  # a master login is user*master
        return address in (login, DIGEST_SENDER) or self._contacts.is_own(address)

    @cached_property
    def _trusts_anyone(self) -> bool:
        return bool(self._allowed) or not self._contacts.is_empty()

    def _is_correspondent(self, sender: str, headers: Headers) -> bool:
        written_to = self._contacts.is_trusted(sender)
        return written_to and not (self.is_own(sender) or headers.may_be_forged)

    def _thread(self, cites: list[str]) -> str | None:
        """The `file_into` folder that holds the nearest known message of those cited."""
        if not self._account.file_into:
            return None
        place = next(filter(None, map(self._store.messages.place_of, cites)), None)
        return place.path if place and place.role is Role.FILED and not place.gone else None


def _is_on(entries: set[str], sender: str) -> bool:
    """A domain covers its subdomains."""
    if not entries:
        return False
    labels = sender.rpartition("@")[2].split(".")[-8:]
    return sender in entries or any(".".join(labels[n:]) in entries for n in range(len(labels)))
