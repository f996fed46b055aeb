"""Learn the mailbox afresh, but keep what the owner has said in so many words."""

from dataclasses import replace

from mailsorter.sorting.learner import Learner
from mailsorter.sorting.passes import Pass


def relearn(steps: Pass) -> None:
    store = steps.store
    steps.catch_up()
    lessons = {lesson.key: lesson for lesson in store.lessons.without_features()}
    inferred = {k for k, one in lessons.items() if one.source.is_inferred}
    # The features may have changed since. Mail that has been deleted keeps its old ones.
    spoken_of = store.messages.with_keys(lessons.keys() - inferred)
    readings = steps.reader.read(spoken_of, "Reading your drags")
    with store.transaction():
        store.lessons.remove(inferred)
        store.lessons.put(
            (replace(lessons[r.message.key], features=r.features), r.heading) for r in readings
        )
        store.folders.mark_seeded(store.folders.present(), False)
        store.facts.seeded = False  # If this is cut short, the next pass finishes it.
        store.facts.filing_mix = store.facts.unread_done = None
        Learner(steps.report.account, store).rebuild()
    steps.catch_up()
    steps.teacher.learn_history()
