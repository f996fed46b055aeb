"""The rules in `policy`, applied to one account with its config and its store."""

import time
from dataclasses import replace
from functools import cached_property

from mailsorter.config import Account
from mailsorter.learning.odds import Odds
from mailsorter.mail.addresses import canonical
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import Role
from mailsorter.mail.traits import Traits
from mailsorter.policy.background import recall
from mailsorter.policy.case import Case, Policy
from mailsorter.policy.owner_rules import OwnerRule
from mailsorter.policy.rules import allow_list, decide, trusted_sender
from mailsorter.policy.verdict import Outcome, Verdict
from mailsorter.sorting.memory import StoredMemory
from mailsorter.store import Store


class AccountRules:
    """It caches what it reads from the store, so it serves one batch of mail."""

    def __init__(self, account: Account, store: Store) -> None:
        self._account, self._store, self._now = account, store, time.time()
        self.memory = StoredMemory(account, store, self._now)

    def is_own(self, address: str) -> bool:
        return self.memory.is_own(canonical(address))

    def verdict_on(self, headers: Headers, odds: Odds, traits: Traits | None = None) -> Verdict:
        return decide(self.case(headers, odds, traits))

    def is_trusted(self, headers: Headers) -> bool:
        case = self.case(headers, Odds(0))
        protection = allow_list(case) or trusted_sender(case)
        return protection is not None and not protection.only_from_spam

    def case(self, headers: Headers, odds: Odds, traits: Traits | None = None) -> Case:
        habits = bool(traits and self._account.bulk_folder)
        background = recall(headers, self.memory, self._now, habits=habits)
        return Case(self._policy, odds, headers, background, traits, self.is_own)

    @cached_property
    def _policy(self) -> Policy:
        account = replace(self._account, former_names=self._store.facts.former_names)
        policy, folders = account.policy(), self._store.folders.present()
        bulk = next((one.path for one in folders if one.role is Role.BULK), policy.bulk_folder)
        outcomes = {
            name.casefold(): outcome
            for folder in folders
            if (outcome := {Role.SPAM: Outcome.SPAM, Role.BULK: Outcome.BULK}.get(folder.role))
            for name in (folder.path, folder.name)
        }

        def with_outcome(rule: OwnerRule) -> OwnerRule:
            outcome = outcomes.get(rule.folder.casefold())
            return replace(rule, outcome=outcome) if outcome else rule

        rules = tuple(map(with_outcome, policy.rules))
        return replace(policy, rules=rules, bulk_folder=policy.bulk_folder and bulk)
