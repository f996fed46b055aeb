"""The rules in `policy`, applied to one account: its config, and the past that its store holds."""

import time
from dataclasses import replace
from functools import cached_property, lru_cache, partial

from mailsorter.config import Account
from mailsorter.learning.odds import Odds
from mailsorter.mail.addresses import canonical
from mailsorter.mail.folders import Role
from mailsorter.mail.kinds import Mail
from mailsorter.mail.proof import FAILING, proof_of
from mailsorter.policy.case import Case, Policy
from mailsorter.policy.history import History
from mailsorter.policy.later import Habit
from mailsorter.policy.owner_rules import OwnerRule
from mailsorter.policy.rules import decide
from mailsorter.policy.sender import Record, recall
from mailsorter.policy.settling import Destination, Settlement
from mailsorter.policy.verdict import Outcome, Verdict
from mailsorter.store import Store

DIGEST_SENDER = "digest@mailsorter.invalid"


class StoredMemory:
    """A `Memory`. It caches what it reads from the store, so it serves one batch of mail."""

    def __init__(self, account: Account, store: Store) -> None:
        self._account, self._store, self._now = account, store, time.time()
        user, _, _master = account.username.partition("*")
        self._login = canonical(user)
        self.was_sent = store.contacts.was_sent
        self.written_to = lru_cache(1024)(store.contacts.written_to)
        # No cache refers back to this object, so all is freed as soon as the batch is done.
        unread_before, with_forms = self._now - account.settle_time, bool(account.bulk_folder)
        history = partial(store.senders.history, unread_before=unread_before, with_forms=with_forms)
        self._history = lru_cache(1024)(history)
        self._drags = lru_cache(1024)(store.settled.of)

    def history(self, name: str) -> History:
        return self._history(name)

    def settlements(self, name: str) -> list[Settlement]:
        return list(map(self._as_it_stands, self._drags(name))) if self._has_drags else []

    def case(self, mail: Mail, odds: Odds | None = None) -> Case:
        policy, habits = self.policy, bool(self.policy.bulk_folder)
        if self._knows_nobody:  # Only `train` has taught it, so the sender need not be worked out.
            is_failing = bool(policy.allow or policy.rules) and proof_of(mail.headers) == FAILING
            record = Record(may_be_forged=is_failing, habit=Habit(mail.kind) if habits else None)
        else:
            record = recall(mail, self, self._now, habits=habits)
        return Case(policy, mail, record, odds, self.is_own)

    def verdict_on(self, mail: Mail, odds: Odds | None = None) -> Verdict:
        return decide(self.case(mail, odds))

    @cached_property
    def policy(self) -> Policy:
        account = replace(self._account, former_names=self._store.facts.former_names)
        policy, folders = account.policy(), self._store.folders.present()
        bulk = next((one.path for one in folders if one.role is Role.BULK), None)
        if not bulk and policy.bulk_folder and not self._store.folders.had(policy.bulk_folder):
            bulk = policy.bulk_folder  # It is yet to be made.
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

    @cached_property
    def _knows_nobody(self) -> bool:
        return self._store.contacts.is_empty() and not self._store.folders.by_id()

    def is_own(self, address: str) -> bool:
        return canonical(address) in self._own_addresses

    def could_be_own(self, address: str) -> bool:
        """Many servers take the part before the @ as the login."""
        is_owners = self.is_own(address) or address.partition("@")[0] == self._login
        return is_owners and address != DIGEST_SENDER

    def thread_folder(self, cited: list[str]) -> str | None:
        if not self._account.file_into:
            return None
        place = next(filter(None, map(self._store.messages.place_of, cited)), None)
        if place and place.role is Role.INBOX:  # It may be waiting there until it has been read.
            return next(filter(None, map(self._store.messages.path_awaited, cited)), None)
        return place.path if place and place.role is Role.FILED and not place.gone else None

    @cached_property
    def _own_addresses(self) -> set[str]:
        return {self._login, DIGEST_SENDER, *self._store.contacts.own_addresses()}

    @cached_property
    def _has_drags(self) -> bool:
        return bool(self._store.settled)

    def _as_it_stands(self, drag: Settlement) -> Settlement:
        """A folder that has gone, or has left `file_into`, is no longer named."""
        if drag.destination.role is not Role.FILED:
            return drag
        paths = [folder.path for folder in self._store.folders.present(Role.FILED)]
        is_there = drag.destination.path in paths
        return drag if is_there else drag._replace(destination=Destination(Role.FILED))
