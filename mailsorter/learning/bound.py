"""The bound on a model: which lessons make room for new ones."""

from collections import Counter
from collections.abc import Sequence

from mailsorter.learning.lesson import Lesson, Source

LESSON_LIMIT = 6000
UNREAD_LIMIT = 1000  # Over this, unread mail makes room first, or it would crowd out the rest.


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
