"""Learn from silence: mail that the owner has left where it is. It is weak evidence."""

from mailsorter.learning.lesson import Source
from mailsorter.mail.folders import Flag, Role
from mailsorter.policy.rules import is_vouched_for
from mailsorter.sorting.unread import learn_unread
from mailsorter.sorting.work import Downloaded, Work
from mailsorter.store.entries import LEFT_ALONE, Action
from mailsorter.tracking.records import Folder, Label, Message, label_of

AT_ONCE = 1000  # "Mark all as read" must not make it download a whole archive.


def learn_from_silence(work: Work) -> None:
    folders, facts = work.store.folders, work.store.facts
    long_enough = work.now - work.account.settle_time
    _learn_in(work, [folder for folder in folders.present() if folder.role.is_kept], long_enough)
    # Spam alone would tilt the model, so it waits until some good mail has been learned too.
    _learn_in(work, folders.present(Role.SPAM), min(long_enough, facts.last_good_lesson))
    learn_unread(work)


def _learn_in(work: Work, places: list[Folder], since: float) -> None:
    store, acts = work.store, work.store.facts.acts
    rested = store.messages.rested(places, since, acts, AT_ONCE)
    if not rested:
        return
    labels = {m.id: label for m in rested if (label := _silent_label(m))}
    readings = work.read([message for message in rested if message.id in labels], "Learning")
    agreed = [
        (r, labels[r.message.id]) for r in readings if _may_teach(work, r, labels[r.message.id])
    ]
    entries = [r.entry(work.now, Action.LEARNED, label.category, LEFT_ALONE) for r, label in agreed]
    with store.transaction():
        store.messages.end_rest(places, since, acts)
        store.messages.mark_agreed(reading.message for reading, _ in agreed)
        work.learner.teach([r.taught_as(label, r.message.arrived) for r, label in agreed])
        if any(not label.spam for _, label in agreed):
            store.facts.last_good_lesson = work.now
        for entry in entries:
            store.log.add(entry)
    for entry in entries:
        work.announce(entry)


def _silent_label(message: Message) -> Label | None:
    if not (copy := message.copy):
        return None
    label, old = label_of(copy.folder, Source.SILENCE), message.label
    if old and not old.source.is_inferred:
        return None  # The owner has said what it is.
    if old and old.spam == label.spam and old.source is not Source.UNREAD:
        return None  # It is learned already.
    roles = {other.folder.role for other in message.copies if other.is_live}
    if Role.SPAM in roles and roles & {Role.INBOX, Role.FILED, Role.BULK, Role.KEPT}:
        return None  # It has been copied from one to the other, and the drag is not finished.
    return label if label.spam or Flag.SEEN in copy.flags else None


def _may_teach(work: Work, reading: Downloaded, label: Label) -> bool:
    case = work.memory.case(reading.mail)
    if label.spam:
        if is_vouched_for(case):
            return False
    elif case.is_own(case.mail.headers.sender) or case.record.is_junked:
        return False
    lesson, _ = reading.taught_as(label, work.now)
    return not work.learner.models.is_sure_otherwise(lesson)
