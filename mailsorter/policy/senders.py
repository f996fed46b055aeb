"""What is known of a sender, and what follows from it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from mailsorter.learning.bulk import Habit
from mailsorter.mail.mailbox import Role

RECENT = 20  # A sender is judged by this many of their newest messages.
MAILINGS = 100  # The owner's habit with mailings is taken from this many senders.
LONG = 30 * 86400  # Mail has been kept long if the sender first wrote this many seconds ago...
KEPT_ENOUGH = 3  # ...and the owner has read or put away this many of their messages.
RECURRING = 3  # messages; most spam comes from an address that is used once or twice
THREAD_IDS = 100


class Correspondent(NamedTuple):
    """Someone whom the owner has written to."""

    written: float  # when the owner was last seen to write
    trusted: bool = True
    junked_thread: tuple[str, ...] = ()  # the Message-IDs of a thread that was junked since

    def after_junking(self, thread: Iterable[str]) -> Self:
        """One bad message or thread is forgiven. A second ends the trust."""
        ids = tuple(thread)
        if self.junked_thread and set(self.junked_thread).isdisjoint(ids):
            return self._replace(trusted=False)
        known = tuple(dict.fromkeys(self.junked_thread + ids))
        return self._replace(junked_thread=known[-THREAD_IDS:])

    def after_rescue(self) -> Self:
        return self._replace(trusted=True, junked_thread=())


class Received(NamedTuple):
    """One of a sender's earlier messages, and what became of it."""

    role: Role  # of the folder where it is, or last was
    folder: str
    read: bool
    moved_by_sorter: bool
    verifier: str = ""
    had_its_chance: bool = True  # False while it is too new for being unread to mean anything


class History(NamedTuple):
    """A sender's mail so far. Forgeries are no part of it."""

    first_arrived: float = 0
    recent: Sequence[Received] = ()  # the newest `RECENT`

    @property
    def habit(self) -> Habit:
        return habit_of(self.recent)

    @property
    def recurs(self) -> bool:
        """Whether the sender writes again and again, and none of it has gone to a spam folder."""
        roles = [one.role for one in self.recent]
        return sum(role.is_kept for role in roles) >= RECURRING and Role.SPAM not in roles

    def is_long_kept(self, now: float, verifier: str = "") -> bool:
        """Unread mail in the inbox does not count, since missed spam lies there too."""
        junked = [one for one in self.recent if one.role is Role.SPAM and not one.moved_by_sorter]
        # What this message's verifier did not vouch for may have been forged.
        if any(not verifier or one.verifier == verifier for one in junked):
            return False
        kept = [one for one in self.recent if one.role.is_kept and _was_wanted(one)]
        return len(kept) >= KEPT_ENOUGH and now - self.first_arrived >= LONG

    def vouches_for(self, verifier: str) -> bool:
        """Whether this verifier counts: there is one, and nothing that it passed was junked."""
        junked = [one.verifier for one in self.recent if one.role is Role.SPAM]
        return bool(verifier) and verifier not in junked

    def expects_another_verifier(self, verifier: str) -> bool:
        """Whether the sender's real mail has always been vouched for, and this is not."""
        verifiers = [one.verifier for one in self.recent if one.role.is_kept and one.read]
        return len(verifiers) > 1 and all(verifiers) and verifier not in verifiers


def habit_of(mail: Sequence[Received]) -> Habit:
    """Mail that is read in the bulk folder counts neither way: people mark all of that as read."""
    read = sum(one.read for one in mail if one.role.is_kept and one.role is not Role.BULK)
    unread = sum(not one.read for one in mail if one.role.is_kept and one.had_its_chance)
    return Habit(read, unread)


def _was_wanted(mail: Received) -> bool:
    return mail.read or (mail.role is not Role.INBOX and not mail.moved_by_sorter)
