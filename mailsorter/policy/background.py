"""What is remembered that bears on a message: its sender, and what it answers."""

from dataclasses import dataclass
from typing import Protocol

from mailsorter.mail.headers import Headers
from mailsorter.mail.origin import Origin, is_list_mail, origin_of
from mailsorter.policy.senders import Correspondent, History


class Memory(Protocol):
    """What an account remembers. The daemon asks its store, and a replay keeps its own."""

    @property
    def is_empty(self) -> bool: ...

    def was_sent(self, message_id: str) -> bool: ...

    def is_own(self, address: str) -> bool: ...

    def correspondent(self, address: str) -> Correspondent | None: ...

    def history(self, sender: str) -> History: ...

    def thread_folder(self, cited: list[str]) -> str | None:
        """The `file_into` folder, if one holds the nearest known message of those cited."""


@dataclass(frozen=True, slots=True)
class Background:
    answers_owner: bool = False
    own_post: bool = False  # A list has sent the owner's own message back.
    known_list: bool = False  # It came by a list that can be believed about its author.
    genuine: bool = True  # There is no reason to doubt who wrote it.
    correspondent: bool = False
    long_kept: bool = False
    thread_folder: str | None = None


NO_BACKGROUND = Background()


def recall(headers: Headers, memory: Memory, now: float) -> Background:
    if memory.is_empty:
        return NO_BACKGROUND
    cited, origin = headers.cites, origin_of(headers)
    history, correspondent = memory.history(origin.sender), memory.correspondent(origin.sender)
    known_list = bool(origin.via) and _knows_list(origin.via, memory)
    genuine = (known_list or not origin.via) and _seems_genuine(origin, history, memory)
    trusted = correspondent is not None and correspondent.trusted
    return Background(
        answers_owner=any(map(memory.was_sent, cited)),
        own_post=(is_list_mail(headers) or bool(origin.via))
        and memory.was_sent(headers.message_id),
        known_list=known_list,
        genuine=genuine,
        correspondent=genuine and trusted,
        long_kept=genuine and correspondent is None and history.is_long_kept(now),
        thread_folder=memory.thread_folder(cited),
    )


def _seems_genuine(origin: Origin, history: History, memory: Memory) -> bool:
    """Spammers like to write from the owner's own address."""
    if origin.forged or memory.is_own(origin.sender):
        return False
    return bool(origin.via) or not history.expects_another_verifier(origin.verifier)


def _knows_list(address: str, memory: Memory) -> bool:
    """Anyone can claim to be a list, and name a friend of the owner as the author."""
    has_read_it = any(one.read and one.role.is_kept for one in memory.history(address).recent)
    return has_read_it or memory.correspondent(address) is not None
