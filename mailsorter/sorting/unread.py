"""Learn the wanted mail that the owner leaves unread in the inbox: newsletters, receipts, notices.

Spam lies unread among it, so a lesson is kept only if the model or the sender's past bears it out.
"""

from collections.abc import Sequence
from itertools import takewhile

from mailsorter.learning.lesson import UNREAD_LIMIT, Source
from mailsorter.learning.weighing import believes_unread
from mailsorter.mail.folders import Role
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.learner import Taught
from mailsorter.sorting.work import Downloaded, Work
from mailsorter.store.entries import LEFT_ALONE, Action
from mailsorter.store.unread import UnreadMessage
from mailsorter.tracking.records import Label

LABEL = Label(False, None, Source.UNREAD)  # With no folder: nobody has said where it belongs.


def unread_so_far(work: Work) -> tuple[list[Taught], int]:
    """Lessons that are yet to be weighed, and the id from which `learn_unread` is to go on."""
    store = work.store
    # What has come since the last pass is still to be judged.
    long_enough = store.facts.last_pass - work.account.settle_time
    newest = store.unread.newest(store.folders.present(Role.INBOX, Role.BULK), UNREAD_LIMIT)
    due = [one for one in newest if one.is_history or one.arrived < long_enough]
    done = max((one.id for one in due if not one.is_history), default=0)
    return list(map(_taught, _read(work, due))), done


def learn_unread(work: Work) -> None:
    """Learn what has lain for `settle_time`, if the owner has been at the mailbox since it came."""
    store, facts = work.store, work.store.facts
    if facts.unread_acts != facts.acts:
        with store.transaction():
            facts.unread_acts, facts.unread_passed_over = facts.acts, store.unread.last_id()
    done, last = facts.unread_done, facts.unread_passed_over
    if done is None or done >= last:
        return
    passed_over = store.unread.between(store.folders.present(Role.INBOX, Role.BULK), done, last)
    long_enough = work.now - work.account.settle_time
    due = list(takewhile(lambda one: one.arrived <= long_enough, passed_over))
    readings = _read(work, [one for one in due if not one.is_history][-UNREAD_LIMIT:])
    believed = _believed(work, readings) if readings else []
    with store.transaction():
        facts.unread_done = last if due == passed_over else passed_over[len(due)].id - 1
        work.learner.teach(list(map(_taught, believed)))
        # Weighing many at once can leave some out.
        learned = [one for one in believed if store.lessons.get(one.message.key)]
        entries = [
            one.entry(work.now, Action.LEARNED, LABEL.category, LEFT_ALONE) for one in learned
        ]
        for entry in entries:
            store.log.add(entry)
    for entry in entries:
        work.announce(entry)


def _believed(work: Work, readings: Sequence[Downloaded]) -> list[Downloaded]:
    memory = work.memory
    all_odds = work.learner.odds([reading.features for reading in readings])
    return [
        reading
        for reading, odds in zip(readings, all_odds, strict=True)
        if believes_unread(odds, memory.case(reading.mail).record.recurs)
    ]


def _read(work: Work, unread: Sequence[UnreadMessage]) -> list[Downloaded]:
    """Those that have no lesson yet, and that the owner has said nothing against."""
    store, memory = work.store, work.memory
    messages = [one for one in store.messages.with_keys(one.key for one in unread) if not one.label]
    return [
        reading
        for reading in work.read(messages, "Learning unread mail")
        if not memory.is_own(reading.mail.headers.sender)
        and memory.verdict_on(reading.mail).outcome is not Outcome.SPAM
    ]


def _taught(reading: Downloaded) -> Taught:
    return reading.taught_as(LABEL, reading.message.arrived)
