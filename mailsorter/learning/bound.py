"""The bound on a model: which lessons make room for new ones."""

from collections import Counter
from collections.abc import Sequence

from mailsorter.learning.lesson import Lesson, Source

LESSON_LIMIT = 6000


def surplus(lessons: Sequence[Lesson]) -> list[bytes]:
    """The keys of the lessons to forget, so that a tenth of `LESSON_LIMIT` is free again."""
    room = LESSON_LIMIT * 9 // 10
    oldest_first = sorted(lessons, key=lambda lesson: lesson.date)
    left = Counter((lesson.spam, lesson.folder) for lesson in lessons)
    reserved = room // (2 * len(left) or 1)  # Half the room is shared out evenly among folders.

    def worth(aged: tuple[int, Lesson]) -> tuple[bool, int]:
        rank, lesson = aged  # A lesson with weight outlasts weightless ones that are much newer.
        return lesson.source is Source.DRAG, rank + (room // 2 if lesson.weight else 0)

    keys: list[bytes] = []
    for _, lesson in sorted(enumerate(oldest_first), key=worth):
        if len(lessons) - len(keys) > room and left[lesson.spam, lesson.folder] > reserved:
            left[lesson.spam, lesson.folder] -= 1
            keys.append(lesson.key)
    return keys
