"""`file_when: read`: file mail once the owner has read it and left it a while."""

from dataclasses import replace

from mailsorter.mail.folders import INBOX, Role
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.work import Downloaded, Work
from mailsorter.store.entries import Action
from mailsorter.tracking.records import Context, Finding, Happened, Move
from mailsorter.tracking.table import advance

A_WHILE = 30 * 60  # seconds, or `settle_time` if that is shorter
AT_ONCE = 1000


def file_read_mail(work: Work) -> bool:
    """Commit to the moves that are due. Returns whether there were any."""
    store, read_before = work.store, work.now - min(A_WHILE, work.account.settle_time)
    readings = work.read(store.messages.to_file(read_before, AT_ONCE), "Filing")
    if not readings:
        return False
    with store.transaction():
        messages = [
            advance(one.message, _decide(work, one), Context(work.now)).message for one in readings
        ]
        # One that stays begins to rest, and silence counts only after a later act.
        store.messages.save([one._replace(acts=store.facts.acts) for one in messages], work.now)
    return any(message.move for message in messages)


def _decide(work: Work, reading: Downloaded) -> Finding:
    store, message = work.store, reading.message
    assert message.wait and message.copy
    lesson = store.lessons.get(message.key)
    # An answer taught that it is good, but not where it goes.
    if lesson and lesson.folder == INBOX:
        work.learner.teach([(replace(lesson, folder=None), reading.heading)])
    path = message.wait.path or _judge_now(work, reading)
    if path not in [one.path for one in store.folders.present(Role.FILED)]:
        return Finding(Happened.NOWHERE_TO_FILE, message.copy)
    entry = reading.entry(work.now, Action.MOVING, path, "you have read it")
    if work.session.read_only:
        work.preview(entry)
    move = Move(message.copy.uid, Outcome.GOOD, path, store.log.add(entry))
    return Finding(Happened.FILING_DUE, move=move)


def _judge_now(work: Work, reading: Downloaded) -> str:
    """Only filing is left to do, since the owner has seen it."""
    (odds,) = work.learner.odds([reading.features])
    verdict = work.memory.verdict_on(reading.mail, odds)
    reason = verdict.reason if verdict.once_read else "you have read it, and it fits no folder"
    entry = reading.entry(work.now, Action.STAYED, INBOX, reason)
    work.store.log.add(replace(entry, outcome=Outcome.GOOD, score=odds.spam))
    return verdict.once_read
