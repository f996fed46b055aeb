"""Lessons: a message, what it was taught as and what that added to the counts; and their limit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from mailsorter.mail.folders import INBOX

if TYPE_CHECKING:  # A dataclass reads its annotations, so even a lazy import would load NumPy.
    from mailsorter.learning.features import Features

LESSON_LIMIT = 6000
UNREAD_LIMIT = 1000  # Over this, unread mail makes room first, or it would crowd out the rest.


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

    def weighed(self, weight: int, score: float) -> Lesson:
        """As `replace`, which takes several times as long."""
        said = self.key, self.spam, self.folder, self.source, self.date
        return Lesson(*said, self.features, weight, score)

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


def surplus(lessons: Sequence[Lesson]) -> list[bytes]:
    """The keys of the lessons to forget, so that a tenth of `LESSON_LIMIT` is free again."""
    room = LESSON_LIMIT * 9 // 10
    oldest_first = sorted(lessons, key=lambda lesson: lesson.date)
    unread = [lesson for lesson in oldest_first if lesson.source is Source.UNREAD]
    excess = set(unread[:-UNREAD_LIMIT])
    left = Counter((lesson.spam, lesson.folder) for lesson in lessons)
    reserved = room // (2 * len(left) or 1)  # Half the room is shared out evenly among folders.

    def worth(aged: tuple[int, Lesson]) -> tuple[bool, bool, int]:
        rank, lesson = aged  # A lesson with weight outlasts weightless ones that are much newer.
        rank += room // 2 if lesson.weight else 0
        return lesson.source is Source.DRAG, lesson not in excess, rank

    keys: list[bytes] = []
    for _, lesson in sorted(enumerate(oldest_first), key=worth):
        if len(lessons) - len(keys) > room and left[lesson.spam, lesson.folder] > reserved:
            left[lesson.spam, lesson.folder] -= 1
            keys.append(lesson.key)
    return keys
