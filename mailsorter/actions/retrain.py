"""Learn the mailbox afresh, but keep what the owner has said in so many words."""

from dataclasses import replace

from mailsorter.sorting.passes import Sorter
from mailsorter.sorting.seed import seed
from mailsorter.sorting.work import Work


def relearn(work: Work) -> None:
    store, sorter = work.store, Sorter()
    sorter.catch_up(work)
    lessons = {lesson.key: lesson for lesson in store.lessons.without_features()}
    inferred = {k for k, one in lessons.items() if one.source.is_inferred}
    # The features may have changed since. Mail that has been deleted keeps its old ones.
    readings = work.read(store.messages.with_keys(lessons.keys() - inferred), "Reading your drags")
    with store.transaction():
        store.lessons.remove(inferred)
        store.lessons.put(
            (replace(lessons[r.message.key], features=r.features), r.heading) for r in readings
        )
        store.folders.mark_seeded(store.folders.present(), False)
        store.facts.seeded = False  # If this is cut short, the next pass finishes it.
        store.facts.filing_mix = store.facts.unread_done = None
        work.learner.rebuild()
    sorter.catch_up(work)
    seed(work)
