"""Give new mail in the inbox its verdict, and commit to the moves that follow from it."""

from dataclasses import replace
from heapq import nlargest

from mailsorter.learning.odds import Odds
from mailsorter.mail.mailbox import INBOX
from mailsorter.policy.verdict import Outcome, Verdict
from mailsorter.sorting.folders import NEW_SPAM_FOLDER, Layout
from mailsorter.sorting.work import Reading, Work
from mailsorter.store.records import Action, Event
from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.machine import advance
from mailsorter.tracking.records import Message, Move

BATCH = 1000
FOLDERS_NOTED = 3


def judge(work: Work, layout: Layout) -> bool:
    """Judge one batch of the mail that waits. Returns whether there was any."""
    waiting = work.store.messages.waiting(BATCH, but=work.passed_over)
    readings = work.read(waiting, "Judging")
    work.passed_over |= {m.id for m in waiting} - {reading.message.id for reading in readings}
    if readings:
        rules = work.rules
        all_odds = work.learner.odds([reading.features for reading in readings])
        with work.store.transaction():
            judged = [
                _record(work, layout, reading, odds, rules.verdict_on(reading.headers, odds))
                for reading, odds in zip(readings, all_odds, strict=True)
            ]
            work.store.messages.save([message for message, _ in judged], work.now)
        for _, event in judged:
            if event.action is Action.KEPT:
                work.announce(event)
            elif work.session.read_only:
                work.done[event.action] += 1
                work.log(event.describe().replace("to be moved", "would move", 1))
    return bool(waiting)


def _record(
    work: Work, layout: Layout, reading: Reading, odds: Odds, verdict: Verdict
) -> tuple[Message, Event]:
    if known := layout.destination(verdict.outcome, verdict.folder):
        path = known.path
    else:
        path = {
            Outcome.SPAM: work.account.spam_folder or NEW_SPAM_FOLDER,
            Outcome.UNKNOWN: work.account.unknown_folder,
            Outcome.GOOD: verdict.folder,
        }[verdict.outcome]
    event = replace(
        reading.event(
            work.now, Action.KEPT if path == INBOX else Action.MOVING, path, verdict.reason
        ),
        outcome=verdict.outcome,
        score=odds.spam,
        folder_odds=dict(nlargest(FOLDERS_NOTED, odds.folders.items(), key=lambda pair: pair[1])),
    )
    message, event_id = reading.message, work.store.events.add(event)
    judged = Finding(Happened.JUDGED_TO_STAY)
    if path != INBOX and message.copy:
        move = Move(message.copy.uid, verdict.outcome, path, event_id)
        judged = Finding(Happened.JUDGED_TO_MOVE, move=move)
    return advance(message, judged, Context(work.now)).message, event
