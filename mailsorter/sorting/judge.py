"""Give new mail in the inbox its verdict, and commit to the moves that follow from it."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from itertools import batched
from typing import NamedTuple

from mailsorter.config import Account
from mailsorter.learning.odds import Odds
from mailsorter.mail.folders import INBOX, Role
from mailsorter.policy.verdict import Outcome, Rule, Verdict
from mailsorter.sorting.folders import was_deleted
from mailsorter.sorting.layout import NEW_SPAM_FOLDER, Layout
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.memory import StoredMemory
from mailsorter.sorting.reader import Downloaded, Reader
from mailsorter.sorting.report import Report
from mailsorter.store import Store
from mailsorter.store.entries import Action, LogEntry
from mailsorter.text import plural
from mailsorter.tracking.records import Context, Finding, Happened, Message, Move, Placer, Wait
from mailsorter.tracking.table import AT_REST, advance

BATCH = 1000
EVERYTHING = -1
FOLDERS_NOTED = 3
A_WHILE = 30 * 60  # seconds after which read mail is filed, or `settle_time` if that is shorter


class _Judged(NamedTuple):
    reading: Downloaded
    odds: Odds
    verdict: Verdict


@dataclass
class Judge:
    account: Account
    reader: Reader
    store: Store
    report: Report
    passed_over: set[int] = field(default_factory=set, init=False)  # what could not be read

    def judge(self, layout: Layout) -> bool:
        """Judge one batch of the mail that waits. Returns whether there was any."""
        waiting = self.store.messages.waiting(BATCH, but=self.passed_over)
        readings = self.reader.read(waiting, "Judging")
        self.passed_over |= {m.id for m in waiting} - {reading.message.id for reading in readings}
        if readings:
            self._carry_out(layout, self._verdicts(readings))
        return bool(waiting)

    def recall_ruled_moves(self, layout: Layout) -> None:
        """Mail that waits for a folder is judged again if that is deleted, or no rule names it."""
        store = self.store
        named = {*layout.ruled, *(known.path for known in layout.ruled.values() if known)}
        for message in store.messages.ready_to_move():
            if not (move := message.move):
                continue
            entry = None if move.path in named else store.log.get(move.entry)
            if (entry and entry.rule is Rule.OWNERS) or was_deleted(move.path, layout, store):
                step = advance(message, Finding(Happened.RULE_CHANGED), Context(self.report.now))
                with store.transaction():
                    store.messages.save([step.message], self.report.now)
                    store.log.conclude(move.entry, Action.STAYED, INBOX)

    def queue_backlog(self, layout: Layout) -> None:
        """Unread mail from before the first run is judged by the next pass."""
        if self.account.bulk_folder:
            self._judge_old_bulk(layout)
        with self.store.transaction():
            self.store.messages.queue_backlog()

    def _judge_old_bulk(self, layout: Layout) -> None:
        """Unread mail that has had its verdict can still be bulk, but nothing else."""
        store = self.store
        unread = store.unread.newest(store.folders.present(Role.INBOX), EVERYTHING)
        for batch in batched((one.key for one in unread if not one.is_history), BATCH):
            left = [
                advance(message, Finding(Happened.BACKLOG_ASKED), Context(self.report.now)).message
                for message in store.messages.with_keys(batch)
                if message.placed_by is Placer.DELIVERY and message.phase in AT_REST
            ]
            judged = self._verdicts(self.reader.read(left, "Judging"))
            self._carry_out(layout, [one for one in judged if one.verdict.outcome is Outcome.BULK])

    def preview_bulk(self, since: float) -> None:
        """In a dry run, a line for each sender says more than thousands of lines."""
        moves = (e for e in self.store.log.newest_first(since) if e.outcome is Outcome.BULK)
        for (folder, sender), count in Counter((e.folder, e.sender) for e in moves).most_common():
            self.report.log(f"would move to {folder}: {plural(count, 'message')} from {sender}")

    def _verdicts(self, readings: Sequence[Downloaded]) -> list[_Judged]:
        memory, all_odds = (
            StoredMemory(self.account, self.store),
            Learner(self.account, self.store).odds([reading.features for reading in readings]),
        )
        return [
            _Judged(reading, odds, memory.verdict_on(reading.mail, odds))
            for reading, odds in zip(readings, all_odds, strict=True)
        ]

    def _carry_out(self, layout: Layout, judged: Sequence[_Judged]) -> None:
        with self.store.transaction():
            recorded = [self._record(layout, *one) for one in judged]
            self.store.messages.save([message for message, _ in recorded], self.report.now)
        for _, entry in recorded:
            if entry.action is Action.STAYED:
                self.report.announce(entry)
            elif self.report.dry_run:
                self.report.preview(
                    entry, logging.DEBUG if entry.outcome is Outcome.BULK else logging.INFO
                )

    def _record(
        self, layout: Layout, reading: Downloaded, odds: Odds, verdict: Verdict
    ) -> tuple[Message, LogEntry]:
        if known := layout.destination(verdict.outcome, verdict.folder):
            path = known.path
        else:
            path = {
                Outcome.SPAM: self.account.spam_folder or NEW_SPAM_FOLDER,
                Outcome.UNKNOWN: self.account.unknown_folder,
            }.get(verdict.outcome, verdict.folder)
            if was_deleted(path, layout, self.store):
                verdict = replace(verdict, reason=f"{verdict.reason}, but you have deleted {path}")
                path = INBOX
        entry = replace(
            reading.entry(
                self.report.now,
                Action.STAYED if path == INBOX else Action.MOVING,
                path,
                verdict.reason,
            ),
            outcome=verdict.outcome,
            score=odds.spam,
            rule=verdict.rule,
            odds=verdict.odds,
            folder_odds=dict(
                nlargest(FOLDERS_NOTED, odds.folders.items(), key=lambda pair: pair[1])
            ),
        )
        message, event_id = reading.message, self.store.log.add(entry)
        judged = Finding(Happened.JUDGED_TO_STAY)
        if verdict.once_read:
            judged = Finding(Happened.JUDGED_TO_WAIT, wait=Wait(verdict.once_read))
        elif path != INBOX and message.copy:
            move = Move(message.copy.uid, verdict.outcome, path, event_id)
            judged = Finding(Happened.JUDGED_TO_MOVE, move=move)
        return advance(message, judged, Context(self.report.now)).message, entry

    def file_read_mail(self) -> bool:
        """With `file_when: read`, commit to the moves that are due. Returns whether any was."""
        store, read_before = self.store, self.report.now - min(A_WHILE, self.account.settle_time)
        readings = self.reader.read(store.messages.to_file(read_before, BATCH), "Filing")
        if not readings:
            return False
        with store.transaction():
            messages = [
                advance(one.message, self._filing_of(one), Context(self.report.now)).message
                for one in readings
            ]
            # One that stays begins to rest, and silence counts only after a later act.
            store.messages.save(
                [one._replace(acts=store.facts.acts) for one in messages], self.report.now
            )
        return any(message.move for message in messages)

    def _filing_of(self, reading: Downloaded) -> Finding:
        store, message = self.store, reading.message
        assert message.wait and message.copy
        lesson = store.lessons.get(message.key)
        # An answer taught that it is good, but not where it goes.
        if lesson and lesson.folder == INBOX:
            Learner(self.account, self.store).teach(
                [(replace(lesson, folder=None), reading.heading)]
            )
        path = message.wait.path or self._judge_now(reading)
        if path not in [one.path for one in store.folders.present(Role.FILED)]:
            return Finding(Happened.NOWHERE_TO_FILE, message.copy)
        entry = reading.entry(self.report.now, Action.MOVING, path, "you have read it")
        if self.report.dry_run:
            self.report.preview(entry)
        move = Move(message.copy.uid, Outcome.GOOD, path, store.log.add(entry))
        return Finding(Happened.FILING_DUE, move=move)

    def _judge_now(self, reading: Downloaded) -> str:
        """Only filing is left to do, since the owner has seen it."""
        (odds,) = Learner(self.account, self.store).odds([reading.features])
        verdict = StoredMemory(self.account, self.store).verdict_on(reading.mail, odds)
        reason = verdict.reason if verdict.once_read else "you have read it, and it fits no folder"
        entry = reading.entry(self.report.now, Action.STAYED, INBOX, reason)
        self.store.log.add(replace(entry, outcome=Outcome.GOOD, score=odds.spam))
        return verdict.once_read
