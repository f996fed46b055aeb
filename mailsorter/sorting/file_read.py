"""`file_when: read`: file mail once the owner has read it and left it a while."""

from dataclasses import replace

from mailsorter.mail.mailbox import INBOX, Role
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.work import Downloaded, Work
from mailsorter.store.entries import Action
from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.machine import advance
from mailsorter.tracking.records import Move

A_WHILE = 30 * 60  # seconds, or `settle_time` if that is shorter
AT_ONCE = 1000
DAY = 86400


def file_read_mail(work: Work) -> bool:
    """Commit to the moves that are due. Returns whether there were any."""
    store, waits = work.store, work.account.file_when == "read"
    if not (waits or store.to_file):
        return False
    with store.transaction():
        if waits:
            store.to_file.add_unjudged(since=store.facts.last_pass - DAY)
        store.to_file.note_reading(work.now)
    paths = store.to_file.due(work.now - min(A_WHILE, work.account.settle_time), AT_ONCE)
    readings = work.read(store.messages.with_keys(paths), "Filing")
    if not readings:
        return False
    with store.transaction():
        return sum(_file(work, one, paths[one.message.key]) for one in readings) > 0


def _file(work: Work, reading: Downloaded, path: str | None) -> bool:
    store, message = work.store, reading.message
    lesson = store.lessons.get(message.key)
    # An answer taught that it is good, but not where it goes.
    if lesson and lesson.folder == INBOX:
        work.learner.teach([(replace(lesson, folder=None), reading.heading)])
    path = path or _judge_now(work, reading)
    if not message.copy or path not in [one.path for one in store.folders.present(Role.FILED)]:
        store.to_file.remove(message.id)
        return False
    store.to_file.add(message.id, path)  # If the move fails, it is tried again after a while.
    entry = reading.entry(work.now, Action.MOVING, path, "you have read it")
    move = Move(message.copy.uid, Outcome.GOOD, path, store.log.add(entry))
    step = advance(message, Finding(Happened.FILING_DUE, move=move), Context(work.now))
    store.messages.save([step.message], work.now)
    if work.session.read_only:
        work.preview(entry)
    return True


def _judge_now(work: Work, reading: Downloaded) -> str:
    """Only filing is left to do, since the owner has seen it."""
    (odds,) = work.learner.odds([reading.features])
    verdict = work.memory.verdict_on(reading.mail, odds)
    reason = verdict.reason if verdict.once_read else "you have read it, and it fits no folder"
    entry = reading.entry(work.now, Action.STAYED, INBOX, reason)
    work.store.log.add(replace(entry, outcome=Outcome.GOOD, score=odds.spam))
    return verdict.once_read
