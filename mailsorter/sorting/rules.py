"""The rules in `policy`, applied to one account with its config and its store."""

from functools import cached_property

from mailsorter.config import Account
from mailsorter.learning.odds import Odds
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import Role
from mailsorter.policy.background import recall
from mailsorter.policy.rules import Case, Policy, allow_list, decide, trusted_sender
from mailsorter.policy.verdict import Verdict
from mailsorter.store import Store

DIGEST_SENDER = "digest@mailsorter.invalid"


class Rules:
    def __init__(self, account: Account, store: Store) -> None:
        self._account, self._memory = account, StoredMemory(account, store)
        self._policy: Policy | None = None
        self.is_own = self._memory.is_own

    def verdict_on(self, headers: Headers, odds: Odds) -> Verdict:
        return decide(self._case(headers, odds))

    def is_trusted(self, headers: Headers) -> bool:
        case = self._case(headers, Odds(0))
        return bool(allow_list(case) or trusted_sender(case))

    def _case(self, headers: Headers, odds: Odds) -> Case:
        account = self._account
        self._policy = self._policy or Policy(
            account.thresholds_for(odds.folders), frozenset(account.allow), frozenset(account.block)
        )
        return Case(self._policy, odds, headers, recall(headers, self._memory))


class StoredMemory:
    """A `Memory` that asks the store."""

    def __init__(self, account: Account, store: Store) -> None:
        self._account, self._store = account, store
        self.was_sent, self.is_correspondent = store.contacts.was_sent, store.contacts.is_trusted

    @cached_property
    def is_empty(self) -> bool:
        return self._store.contacts.is_empty() and not self._store.folders.by_id()

    def is_own(self, address: str) -> bool:
        login = self._account.username.lower().partition("*")[0]  # A master login is user*master.
        return address in (login, DIGEST_SENDER) or self._store.contacts.is_own(address)

    def thread_folder(self, cited: list[str]) -> str | None:
        if not self._account.file_into:
            return None
        place = next(filter(None, map(self._store.messages.place_of, cited)), None)
        return place.path if place and place.role is Role.FILED and not place.gone else None
