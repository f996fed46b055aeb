"""Give new mail in the inbox its verdict, and commit to the moves that follow from it."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest
from itertools import batched
from typing import NamedTuple

from mailsorter.learning.odds import Odds
from mailsorter.mail.folders import INBOX, Role
from mailsorter.policy.verdict import Outcome, Rule, Verdict
from mailsorter.sorting.creation import was_deleted
from mailsorter.sorting.layout import NEW_SPAM_FOLDER, Layout
from mailsorter.sorting.work import Downloaded, Work
from mailsorter.store.entries import Action, LogEntry
from mailsorter.text import plural
from mailsorter.tracking.records import Context, Finding, Happened, Message, Move, Placer, Wait
from mailsorter.tracking.table import AT_REST, advance

BATCH = 1000
EVERYTHING = -1
FOLDERS_NOTED = 3


class _Judged(NamedTuple):
    reading: Downloaded
    odds: Odds
    verdict: Verdict


def judge(work: Work, layout: Layout) -> bool:
    """Judge one batch of the mail that waits. Returns whether there was any."""
    waiting = work.store.messages.waiting(BATCH, but=work.passed_over)
    readings = work.read(waiting, "Judging")
    work.passed_over |= {m.id for m in waiting} - {reading.message.id for reading in readings}
    if readings:
        _carry_out(work, layout, _verdicts(work, readings))
    return bool(waiting)


def recall_ruled_moves(work: Work, layout: Layout) -> None:
    """Mail that waits for a folder is judged again if that is deleted, or no rule names it."""
    store = work.store
    named = {*layout.ruled, *(known.path for known in layout.ruled.values() if known)}
    for message in store.messages.ready_to_move():
        if not (move := message.move):
            continue
        entry = None if move.path in named else store.log.get(move.entry)
        if (entry and entry.rule is Rule.OWNERS) or was_deleted(work, layout, move.path):
            step = advance(message, Finding(Happened.RULE_CHANGED), Context(work.now))
            with store.transaction():
                store.messages.save([step.message], work.now)
                store.log.conclude(move.entry, Action.STAYED, INBOX)


def queue_backlog(work: Work, layout: Layout) -> None:
    """Unread mail from before the first run is judged by the next pass."""
    if work.account.bulk_folder:
        _judge_old_bulk(work, layout)
    with work.store.transaction():
        work.store.messages.queue_backlog()


def _judge_old_bulk(work: Work, layout: Layout) -> None:
    """Unread mail that has had its verdict can still be bulk, but nothing else."""
    store = work.store
    unread = store.unread.newest(store.folders.present(Role.INBOX), EVERYTHING)
    for batch in batched((one.key for one in unread if not one.is_history), BATCH):
        left = [
            advance(message, Finding(Happened.BACKLOG_ASKED), Context(work.now)).message
            for message in store.messages.with_keys(batch)
            if message.placed_by is Placer.DELIVERY and message.phase in AT_REST
        ]
        judged = _verdicts(work, work.read(left, "Judging"))
        _carry_out(work, layout, [one for one in judged if one.verdict.outcome is Outcome.BULK])


def preview_bulk(work: Work, since: float) -> None:
    """In a dry run, a line for each sender says more than one for each of thousands of messages."""
    moves = (e for e in work.store.log.newest_first(since) if e.outcome is Outcome.BULK)
    for (folder, sender), count in Counter((e.folder, e.sender) for e in moves).most_common():
        work.log(f"would move to {folder}: {plural(count, 'message')} from {sender}")


def _verdicts(work: Work, readings: Sequence[Downloaded]) -> list[_Judged]:
    memory, all_odds = work.memory, work.learner.odds([reading.features for reading in readings])
    return [
        _Judged(reading, odds, memory.verdict_on(reading.mail, odds))
        for reading, odds in zip(readings, all_odds, strict=True)
    ]


def _carry_out(work: Work, layout: Layout, judged: Sequence[_Judged]) -> None:
    with work.store.transaction():
        recorded = [_record(work, layout, *one) for one in judged]
        work.store.messages.save([message for message, _ in recorded], work.now)
    for _, entry in recorded:
        if entry.action is Action.STAYED:
            work.announce(entry)
        elif work.session.read_only:
            work.preview(entry, logging.DEBUG if entry.outcome is Outcome.BULK else logging.INFO)


def _record(
    work: Work, layout: Layout, reading: Downloaded, odds: Odds, verdict: Verdict
) -> tuple[Message, LogEntry]:
    if known := layout.destination(verdict.outcome, verdict.folder):
        path = known.path
    else:
        path = {
            Outcome.SPAM: work.account.spam_folder or NEW_SPAM_FOLDER,
            Outcome.UNKNOWN: work.account.unknown_folder,
        }.get(verdict.outcome, verdict.folder)
        if was_deleted(work, layout, path):
            verdict = replace(verdict, reason=f"{verdict.reason}, but you have deleted {path}")
            path = INBOX
    entry = replace(
        reading.entry(
            work.now, Action.STAYED if path == INBOX else Action.MOVING, path, verdict.reason
        ),
        outcome=verdict.outcome,
        score=odds.spam,
        rule=verdict.rule,
        odds=verdict.odds,
        folder_odds=dict(nlargest(FOLDERS_NOTED, odds.folders.items(), key=lambda pair: pair[1])),
    )
    message, event_id = reading.message, work.store.log.add(entry)
    judged = Finding(Happened.JUDGED_TO_STAY)
    if verdict.once_read:
        judged = Finding(Happened.JUDGED_TO_WAIT, wait=Wait(verdict.once_read))
    elif path != INBOX and message.copy:
        move = Move(message.copy.uid, verdict.outcome, path, event_id)
        judged = Finding(Happened.JUDGED_TO_MOVE, move=move)
    return advance(message, judged, Context(work.now)).message, entry
