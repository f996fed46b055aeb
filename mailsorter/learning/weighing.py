"""Weighing many lessons at once, as on a first run, when some of them may be mislabelled."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mailsorter.learning.lesson import Lesson, Source
from mailsorter.learning.models import Models
from mailsorter.learning.spam import WARM_UP, SpamModel

# A lesson of a batch is doubted when all the others together score it this far on the wrong side.
DOUBT = 1.0
DOUBTED_SHARE = 0.025  # of a class; well-sorted mail had up to 2%, all of it worth learning
FEWEST_TO_DOUBT = 200  # In a smaller class, the odd ones out are what there is to learn from.
CAUTION = 0.3  # the handicap of good history, which is never quite like the good mail to come
LOPSIDED = 100  # good lessons, if they are also at least twice as many as the spams
GROWTH = 1.5  # of the spams, after which all is weighed again


def interleave(lessons: Iterable[Lesson]) -> list[Lesson]:
    """Spread each class evenly among the other, oldest first. A long run of one skews the model."""
    dated = sorted(lessons, key=lambda lesson: lesson.date)
    classes = [[lesson for lesson in dated if lesson.spam == spam] for spam in (False, True)]
    placed = [((i + 0.5) / len(kind), one) for kind in classes for i, one in enumerate(kind)]
    return [lesson for _, lesson in sorted(placed, key=lambda pair: pair[0])]


def weigh_together(lessons: Iterable[Lesson]) -> list[Lesson]:
    """Weigh lessons afresh, whatever their order and their old weights.

    Unread mail that seems to be spam is left out of the result.
    """
    model, weighed = _weighed_twice(interleave(_without_unread_spam(list(lessons))))
    doubted = [one for one in weighed if one.side * one.score < -DOUBT]
    overruling = [one for one in doubted if one.is_owners_word]
    mislabelled = _mislabelled([one for one in doubted if not one.is_owners_word], weighed)
    if aside := {*overruling, *mislabelled}:
        model, weighed = _weighed_twice([one for one in weighed if one not in aside])
    # The owner has the last word. Learned any earlier, it is worn away by the history after it.
    weighed += map(model.learn, sorted(overruling, key=lambda lesson: lesson.date))
    return weighed + [replace(lesson, weight=0) for lesson in mislabelled]


def is_outgrown(before: Sequence[int], after: Sequence[int]) -> bool:
    """Whether all should be weighed again, given the numbers of good and spam lessons.

    Beside a handful of spams no good message is a surprise, so none gets any weight. Unless they
    are weighed again, they have nothing to say against the spams that are learned later.
    With the classes the other way round, weighing again junked more good mail.
    """

    def stage(spams: int) -> int:
        return int(math.log(spams / WARM_UP, GROWTH)) if spams >= WARM_UP else -1

    good, spams = after
    return stage(spams) > stage(before[True]) and good >= max(2 * spams, LOPSIDED)


def _without_unread_spam(lessons: list[Lesson]) -> list[Lesson]:
    """Spam lies unread among wanted mail. Learned as good, it would blind the model to its kind."""
    if not (unread := [one for one in lessons if one.source is Source.UNREAD]):
        return lessons
    # Spams of one kind would vouch for each other, so the mail that is known judges them first.
    known = [one for one in lessons if one.source is not Source.UNREAD]
    _, weighed = _weighed_twice(interleave(known))
    all_odds = Models.of(weighed).odds([one.features for one in unread])
    believed = [
        one
        for one, odds in zip(unread, all_odds, strict=True)
        if not (odds.spam_ready and odds.spam_after_hold > DOUBT)
    ]
    # Wanted mail that is left unread comes again and again, so its kind can speak for it.
    model, weighed = _weighed_twice(interleave(known + believed))
    if model.waiting_for():
        return weighed
    return [one for one in weighed if one.source is not Source.UNREAD or one.score <= DOUBT]


def _weighed_twice(lessons: Sequence[Lesson]) -> tuple[SpamModel, list[Lesson]]:
    """The second time, a lesson is scored by all the others. Less good mail is then junked."""
    model = SpamModel()
    weighed = model.learn_many(lessons)
    for number, lesson in enumerate(weighed):
        if lesson.weight or lesson.source is Source.DRAG:
            model.forget(lesson)
            weighed[number] = model.learn(lesson, 0 if lesson.spam else CAUTION)
    return model, weighed


def _mislabelled(doubted: Sequence[Lesson], lessons: Sequence[Lesson]) -> list[Lesson]:
    """A few doubted lessons are just hard cases. Many mean that the folders were badly sorted."""
    sizes = Counter(lesson.spam for lesson in lessons)
    suspects = [lesson for lesson in doubted if sizes[lesson.spam] >= FEWEST_TO_DOUBT]
    numbers = Counter(lesson.spam for lesson in suspects)
    return suspects if any(n > DOUBTED_SHARE * sizes[spam] for spam, n in numbers.items()) else []
