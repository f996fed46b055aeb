"""What is remembered that bears on a message: its sender, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from mailsorter.learning.bulk import Habit
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import Role
from mailsorter.mail.origin import Origin, is_list_mail, origin_of, posting_address
from mailsorter.policy.senders import Correspondent, History
from mailsorter.policy.settling import Settlement, newsletter_of, proof_of, standing


class Memory(Protocol):
    """What an account remembers. The daemon asks its store, and a replay keeps its own."""

    @property
    def is_empty(self) -> bool: ...

    @property
    def habit_with_mailings(self) -> Habit:
        """Whether the owner read the newest mailing from each of many senders."""

    def was_sent(self, message_id: str) -> bool: ...

    def is_own(self, address: str) -> bool: ...

    def correspondent(self, address: str) -> Correspondent | None: ...

    def history(self, name: str) -> History: ...

    def settlements(self, name: str) -> Sequence[Settlement]:
        """The newest first."""

    def thread_folder(self, cited: list[str]) -> str | None:
        """The `file_into` folder, if one holds the nearest known message of those cited."""


class Background(NamedTuple):
    answers_owner: bool = False
    own_post: bool = False  # A list has sent the owner's own message back.
    known_list: bool = False  # It came by a list that can be believed about its author.
    genuine: bool = True  # There is no reason to doubt who wrote it.
    verified: bool = False  # The owner's server vouches for a sender who has not been junked.
    correspondent: bool = False
    long_kept: bool = False
    settled: Settlement | None = None
    address_dragged: bool = False  # Otherwise it is settled only by its name or its List-Id.
    thread_folder: str | None = None
    # These are about the discussion list that it came by, if it came by one.
    list_settled: Settlement | None = None
    owner_posts: bool = False
    # These are recalled only for an account with a `bulk_folder`.
    with_sender: Habit = Habit()  # or with that list
    with_mailings: Habit = Habit()


NO_BACKGROUND = Background()


def recall(headers: Headers, memory: Memory, now: float, *, habits: bool = False) -> Background:
    if memory.is_empty:
        return NO_BACKGROUND
    cited, origin = headers.cites, origin_of(headers)
    history, correspondent = memory.history(origin.sender), memory.correspondent(origin.sender)
    known_list = bool(origin.via) and _knows_list(origin.via, memory)
    genuine = (known_list or not origin.via) and _seems_genuine(origin, history, memory)
    trusted = genuine and correspondent is not None and correspondent.trusted
    settled = None if origin.forged else settlement_for(origin, memory)
    if trusted and settled and settled.destination.role is Role.SPAM:
        settled = None  # The owner has written to them since.
    background = Background(
        answers_owner=any(map(memory.was_sent, cited)),
        own_post=bool(origin.via or is_list_mail(headers)) and memory.was_sent(headers.message_id),
        known_list=known_list,
        genuine=genuine,
        verified=genuine and history.vouches_for(origin.verifier),
        correspondent=trusted,
        long_kept=genuine and correspondent is None and history.is_long_kept(now, origin.verifier),
        settled=settled,
        address_dragged=bool(settled and memory.settlements(origin.sender)),
        thread_folder=memory.thread_folder(cited),
        list_settled=_standing(origin.discussion, "", memory) if origin.discussion else None,
    )
    if not habits:
        return background
    return background._replace(
        owner_posts=is_list_mail(headers) and _has_posted(headers, memory),
        with_sender=habit_with(origin, memory),
        with_mailings=memory.habit_with_mailings,
    )


def settlement_for(origin: Origin, memory: Memory) -> Settlement | None:
    """The latest drag wins, but a shop's newsletter does not follow its receipts to a folder."""
    proof = proof_of(origin)
    names = filter(None, (origin.sender, origin.brand, origin.signed_brand))
    standings = filter(None, (_standing(name, proof, memory) for name in names))
    latest = max(standings, key=lambda one: one.number, default=None)
    if not ((newsletter := newsletter_of(origin)) and (drags := memory.settlements(newsletter))):
        return latest
    # A junking leaves the list's own name as it was, if others may post there.
    if latest and latest.destination.role is Role.SPAM and latest.number > drags[0].number:
        return latest
    return standing(drags, proof, memory.history(origin.newsletter))


def habit_with(origin: Origin, memory: Memory) -> Habit:
    names = [origin.discussion] if origin.discussion else origin.names
    habits = (memory.history(name).habit for name in names)
    return next((habit for habit in habits if habit.total), Habit())


def _standing(name: str, proof: str, memory: Memory) -> Settlement | None:
    settlements = memory.settlements(name)
    return standing(settlements, proof, memory.history(name)) if settlements else None


def _seems_genuine(origin: Origin, history: History, memory: Memory) -> bool:
    """Spammers like to write from the owner's own address."""
    if origin.forged or memory.is_own(origin.sender):
        return False
    return bool(origin.via) or not history.expects_another_verifier(origin.verifier)


def _knows_list(address: str, memory: Memory) -> bool:
    """Anyone can claim to be a list, and name a friend of the owner as the author."""
    has_read_it = any(one.read and one.role.is_kept for one in memory.history(address).recent)
    return has_read_it or memory.correspondent(address) is not None


def _has_posted(headers: Headers, memory: Memory) -> bool:
    """A list that does not give its address is taken to be the one in To."""
    addresses = [posted_to] if (posted_to := posting_address(headers)) else headers.addresses("to")
    return any(memory.correspondent(one) and not memory.is_own(one) for one in addresses)
