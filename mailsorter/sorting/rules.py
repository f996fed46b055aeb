"""The rules in `policy`, applied to one account with its config and its store."""

import time
from functools import cached_property, lru_cache

from mailsorter.config import Account
from mailsorter.learning.odds import Odds
from mailsorter.mail.addresses import canonical, respelt
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import Role
from mailsorter.policy.background import recall
from mailsorter.policy.rules import Case, Policy, allow_list, decide, trusted_sender
from mailsorter.policy.verdict import Verdict
from mailsorter.store import Store

DIGEST_SENDER = "digest@mailsorter.invalid"


class Rules:
    def __init__(self, account: Account, store: Store, now: float | None = None) -> None:
        self._account, self._memory = account, StoredMemory(account, store)
        self._now = time.time() if now is None else now
        self._policy: Policy | None = None
        self.could_be_own = self._memory.could_be_own

    def is_own(self, address: str) -> bool:
        return self._memory.is_own(canonical(address))

    def verdict_on(self, headers: Headers, odds: Odds) -> Verdict:
        return decide(self._case(headers, odds))

    def is_trusted(self, headers: Headers) -> bool:
        case = self._case(headers, Odds(0))
        protection = allow_list(case) or trusted_sender(case)
        return protection is not None and not protection.only_from_spam

    def is_genuine(self, headers: Headers) -> bool:
        return recall(headers, self._memory, self._now).genuine

    def _case(self, headers: Headers, odds: Odds) -> Case:
        account = self._account
        self._policy = self._policy or Policy(
            account.thresholds_for(odds.folders),
            frozenset(map(respelt, account.allow)),
            frozenset(map(respelt, account.block)),
        )
        return Case(self._policy, odds, headers, recall(headers, self._memory, self._now))


class StoredMemory:
    """A `Memory` that asks the store. It caches its answers, so it serves one batch of mail."""

    def __init__(self, account: Account, store: Store) -> None:
        self._account, self._store = account, store
        self._login = canonical(
            account.username.partition("*")[0]
        )  # A master login is user*master.
        self.was_sent, self.correspondent = store.contacts.was_sent, store.contacts.correspondent
        self.history = lru_cache(maxsize=1024)(store.senders.history)

    @cached_property
    def is_empty(self) -> bool:
        return self._store.contacts.is_empty() and not self._store.folders.by_id()

    @cached_property
    def _own_addresses(self) -> set[str]:
        return {self._login, DIGEST_SENDER, *self._store.contacts.own_addresses()}

    def is_own(self, address: str) -> bool:
        return address in self._own_addresses

    def could_be_own(self, address: str) -> bool:
        """Many servers take the part before the @ as the login."""
        is_owners = self.is_own(address) or address.partition("@")[0] == self._login
        return is_owners and address != DIGEST_SENDER

    def thread_folder(self, cited: list[str]) -> str | None:
        if not self._account.file_into:
            return None
        place = next(filter(None, map(self._store.messages.place_of, cited)), None)
        return place.path if place and place.role is Role.FILED and not place.gone else None
