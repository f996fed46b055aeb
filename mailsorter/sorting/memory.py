"""What the rules ask of an account's past, answered from its store."""

from functools import cached_property, lru_cache

from mailsorter.config import Account
from mailsorter.learning.bulk import Habit
from mailsorter.mail.addresses import canonical
from mailsorter.mail.mailbox import Role
from mailsorter.policy.senders import MAILINGS, History, habit_of
from mailsorter.policy.settling import Destination, Settlement
from mailsorter.store import Store

DIGEST_SENDER = "digest@mailsorter.invalid"


class StoredMemory:
    """A `Memory` that caches its answers."""

    def __init__(self, account: Account, store: Store, now: float) -> None:
        self._account, self._store = account, store
        self._unread_before = now - account.settle_time
        user, _, _master = account.username.partition("*")
        self._login = canonical(user)
        self.was_sent = store.contacts.was_sent
        self.correspondent = lru_cache(1024)(store.contacts.correspondent)
        self.history = lru_cache(1024)(self._history)
        self.settlements = lru_cache(1024)(self._settlements)

    @cached_property
    def is_empty(self) -> bool:
        return self._store.contacts.is_empty() and not self._store.folders.by_id()

    @cached_property
    def habit_with_mailings(self) -> Habit:
        return habit_of(self._store.senders.newest_mailings(self._unread_before, MAILINGS))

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
        if place and place.role is Role.INBOX:  # It may be waiting there until it has been read.
            return next(filter(None, map(self._store.to_file.path_for, cited)), None)
        return place.path if place and place.role is Role.FILED and not place.gone else None

    @cached_property
    def _own_addresses(self) -> set[str]:
        return {self._login, DIGEST_SENDER, *self._store.contacts.own_addresses()}

    def _history(self, name: str) -> History:
        return self._store.senders.history(name, self._unread_before)

    def _settlements(self, name: str) -> list[Settlement]:
        return list(map(self._as_it_stands, self._store.settled.of(name)))

    def _as_it_stands(self, settled: Settlement) -> Settlement:
        """A folder that has gone, or has left `file_into`, is no longer named."""
        if settled.destination.role is not Role.FILED:
            return settled
        paths = [folder.path for folder in self._store.folders.present(Role.FILED)]
        return (
            settled
            if settled.destination.path in paths
            else settled._replace(destination=Destination(Role.FILED))
        )
