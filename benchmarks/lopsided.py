"""How a first run copes with history that is lopsided or mislabelled.

The last 1,000 messages of each corpus are judged, with no further lessons, by a model of the rest.
A first run weighs that history together. A replay learns the same lessons as they arrived.

    python -m benchmarks.lopsided CORPUS...
"""

import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from mailsorter.learning.features import Features, extract_many
from mailsorter.learning.lesson import Lesson, Source
from mailsorter.learning.models import Models
from mailsorter.learning.weighing import weigh_together
from mailsorter.mail.content import READ_LIMIT
from mailsorter.mail.files import read_corpus
from mailsorter.policy.verdict import Outcome, Thresholds
from tests.deciding import verdict_on

JUDGED = 1000
FEW = 40
HEADINGS = ["history", "learned by", "1-ROCA%", "good junked", "good unsure"]
HEADINGS += ["spam junked", "spam in the inbox"]


def lessons_of(corpus: Path) -> list[Lesson]:
    folders, raws = zip(*read_corpus(corpus, READ_LIMIT), strict=True)
    return [
        Lesson(b"%d" % number, folders[number] == "Junk", None, Source.HISTORY, number, features)
        for number, features in enumerate(extract_many(raws))
    ]


def histories(lessons: list[Lesson]) -> Iterator[tuple[str, list[Lesson]]]:
    chance = random.Random(0)
    good, spam = ([one for one in lessons if one.spam == kind] for kind in (False, True))

    def misplaced(some: list[Lesson], number: int) -> list[Lesson]:
        moved = set(chance.sample(some, number))
        return [replace(one, spam=not one.spam) if one in moved else one for one in lessons]

    yield "as it is", lessons
    yield f"all the good, {FEW} spam", good + chance.sample(spam, FEW)
    yield f"{FEW} good, all the spam", chance.sample(good, FEW) + spam
    yield "10% of the inbox is spam", misplaced(spam, len(good) * 10 // 90)
    yield "3% of Junk is good", misplaced(good, len(spam) * 3 // 97)


def first_run(history: list[Lesson]) -> Models:
    return Models.of(weigh_together(history))


def replay(history: list[Lesson]) -> Models:
    models = Models()
    for lesson in sorted(history, key=lambda lesson: lesson.date):
        models.learn(lesson)
    return models


def outcomes(models: Models, messages: list[Features]) -> list[Outcome]:
    return [verdict_on(odds, Thresholds()).outcome for odds in models.odds(messages)]


def percentages(models: Models, judged: list[Lesson]) -> list[float]:
    classes = [[one.features for one in judged if one.spam == kind] for kind in (False, True)]
    good_scores, spam_scores = (np.array(models.spam.score_many(mail)) for mail in classes)
    good, spam = (np.array(outcomes(models, mail)) for mail in classes)
    events = [good_scores[:, None] > spam_scores, good == Outcome.SPAM, good == Outcome.UNKNOWN]
    events += [spam == Outcome.SPAM, spam == Outcome.GOOD]
    return [100 * float(event.mean()) for event in events]


def main(corpora: list[Path]) -> None:
    rows: dict[tuple[str, str], list[list[float]]] = {}
    for corpus in corpora:
        lessons = lessons_of(corpus)
        for name, history in histories(lessons[:-JUDGED]):
            for method, learn in (("first run", first_run), ("replay", replay)):
                figures = percentages(learn(history), lessons[-JUDGED:])
                rows.setdefault((name, method), []).append(figures)
    print("|", " | ".join(HEADINGS), "|\n" + "|---" * len(HEADINGS) + "|")
    for labels, figures in rows.items():
        roca, *shares = np.mean(figures, axis=0)
        print("|", " | ".join([*labels, f"{roca:.2f}", *(f"{x:.1f}%" for x in shares)]), "|")


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    main([Path(name) for name in sys.argv[1:]])
