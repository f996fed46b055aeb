"""A lesson: one message, what it was taught as, and exactly what that added to the counts."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from mailsorter.mail.folders import INBOX

if TYPE_CHECKING:  # A dataclass reads its annotations, so even a lazy import would load NumPy.
    from mailsorter.learning.features import Features


class Source(StrEnum):
    """How a lesson came about, which says how far it can be believed."""

    DRAG = "drag"  # the owner moved the message
    FLAG = "flag"  # the owner answered or flagged it
    TRAIN = "train"  # the owner named it on the command line
    HISTORY = "history"  # it was already in its folder
    SILENCE = "silence"  # the owner left it where it was
    UNREAD = "unread"  # the owner left it in the inbox, and has not opened it

    @property
    def is_inferred(self) -> bool:
        """Whether the lesson rests only on where the message lay."""
        return self in (Source.HISTORY, Source.SILENCE, Source.UNREAD)


def category_of(spam: bool, folder: str | None) -> str:
    if spam:
        return "spam"
    return folder if folder and folder != INBOX else "good"


@dataclass(frozen=True, slots=True, eq=False)
class Lesson:
    key: bytes  # the message's fingerprint: a message has one lesson at most
    spam: bool
    folder: str | None  # where good mail belongs: INBOX or a `file_into` folder, if that is known
    source: Source
    date: float  # when the message arrived, or for a drag when it was dragged
    features: Features
    weight: int = 0  # what each feature's count gained; whole, so that taking it back is exact
    score: float = 0.0  # what the model made of it just before it learned it; not stored

    @property
    def category(self) -> str:
        return category_of(self.spam, self.folder)

    @property
    def side(self) -> int:
        """The sign of a score that agrees with it."""
        return 1 if self.spam else -1

    @property
    def is_owners_word(self) -> bool:
        return self.source in (Source.DRAG, Source.FLAG)
