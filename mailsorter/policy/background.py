"""What is remembered that bears on a message: its sender, and what it answers."""

from dataclasses import dataclass
from typing import Protocol

from mailsorter.mail.headers import Headers


class Memory(Protocol):
    """What an account remembers. The daemon asks its store, and a replay keeps its own."""

    @property
    def is_empty(self) -> bool: ...

    def was_sent(self, message_id: str) -> bool: ...

    def is_own(self, address: str) -> bool: ...

    def is_correspondent(self, address: str) -> bool: ...

    def thread_folder(self, cited: list[str]) -> str | None:
        """The `file_into` folder, if one holds the nearest known message of those cited."""


@dataclass(frozen=True, slots=True)
class Background:
    answers_owner: bool = False
    correspondent: bool = False
    thread_folder: str | None = None


NO_BACKGROUND = Background()


def recall(headers: Headers, memory: Memory) -> Background:
    if memory.is_empty:
        return NO_BACKGROUND
    cited, sender = headers.cites, headers.sender
    return Background(
        answers_owner=any(map(memory.was_sent, cited)),
        correspondent=memory.is_correspondent(sender)
        and not (memory.is_own(sender) or headers.may_be_forged),
        thread_folder=memory.thread_folder(cited),
    )
