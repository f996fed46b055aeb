"""Give new mail in the inbox its verdict, and commit to the moves that follow from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

from mailsorter.config import Account
from mailsorter.mail.folders import INBOX, Flag, Role
from mailsorter.mail.kinds import Mail
from mailsorter.policy.case import Case
from mailsorter.policy.rules import decide, owner_rules
from mailsorter.policy.sender import Record, authorship
from mailsorter.policy.verdict import Outcome, Rule, Verdict
from mailsorter.sorting.folders import was_deleted
from mailsorter.sorting.layout import NEW_SPAM_FOLDER, Layout
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.memory import StoredMemory
from mailsorter.sorting.reader import Downloaded, Reader
from mailsorter.sorting.report import Report
from mailsorter.store import Store
from mailsorter.store.lessons import Heading
from mailsorter.store.log import Action, LogEntry
from mailsorter.tracking.records import Context, Finding, Happened, Message, Move, Wait
from mailsorter.tracking.table import AT_REST, advance

BATCH = 500
FOLDERS_NOTED = 3
A_WHILE = 30 * 60  # seconds after which read mail is filed, or `settle_time` if that is shorter


class Judged(NamedTuple):
    message: Message
    case: Case
    verdict: Verdict

    def entry(self, now: float, path: str, reason: str, backlog: int = 0) -> LogEntry:
        message, case, verdict = self
        action, odds = Action.STAYED if path == INBOX else Action.MOVING, case.odds
        likeliest = nlargest(FOLDERS_NOTED, odds.folders.items(), itemgetter(1)) if odds else ()
        return LogEntry(
            now,
            action,
            message.key,
            *Heading.of(case.mail),
            path,
            reason,
            verdict.outcome,
            score=odds.spam if odds else None,
            folder_odds=dict(likeliest),
            rule=verdict.rule,
            odds=verdict.odds,
            backlog=backlog,
        )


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
            self.commit(self._verdicts(readings), layout)
        return bool(waiting)

    def commit(self, judged: Sequence[Judged], layout: Layout, backlog: int = 0) -> list[LogEntry]:
        """Log the verdicts, and put the intent to move on disk."""
        entries = [self._entry(one, layout, backlog) for one in judged]
        with self.store.transaction():
            messages = [
                with_verdict(one.message, entry, self.store, one.verdict.once_read)
                for one, entry in zip(judged, entries, strict=True)
            ]
            self.store.messages.save(messages, self.report.now)
        for entry in entries:
            self.report.announce_verdict(entry)
        return entries

    def recall_ruled_moves(self, layout: Layout) -> None:
        """Mail that waits for a folder is judged again if that is deleted, or no rule names it."""
        store, context = self.store, Context(self.report.now)
        named = {*layout.ruled, *(known.path for known in layout.ruled.values() if known)}
        for message in store.messages.ready_to_move():
            if not (move := message.move):
                continue
            entry = None if move.path in named else store.log.get(move.entry)
            if (entry and entry.rule is Rule.OWNERS) or was_deleted(move.path, layout, store):
                message = advance(message, Finding(Happened.RULE_CHANGED), context).message
                if message.flags & Flag.HANDLED:  # The models never judge read mail.
                    message = advance(message, Finding(Happened.JUDGED_TO_STAY), context).message
                with store.transaction():
                    store.messages.save([message], context.now)
                    store.log.conclude(move.entry, Action.STAYED, INBOX)

    def file_read_mail(self) -> bool:
        """With `file_when: read`, commit to the moves that are due. Returns whether any was."""
        store, now = self.store, self.report.now
        due = store.messages.to_file(now - min(A_WHILE, self.account.settle_time), BATCH)
        if not (readings := self.reader.read(due, "Filing")):
            return False
        with store.transaction():
            steps = [advance(one.message, self._filing_of(one), Context(now)) for one in readings]
            # One that stays begins to rest, and silence counts only after a later act.
            store.messages.save([one.message._replace(acts=store.facts.acts) for one in steps], now)
        return any(step.message.move for step in steps)

    def _verdicts(self, readings: Sequence[Downloaded]) -> list[Judged]:
        memory = StoredMemory(self.account, self.store)
        all_odds = Learner(self.account, self.store).odds([one.features for one in readings])
        cases = map(memory.case, [one.mail for one in readings], all_odds, strict=True)
        return [
            Judged(reading.message, case, decide(case))
            for reading, case in zip(readings, cases, strict=True)
        ]

    def _entry(self, judged: Judged, layout: Layout, backlog: int) -> LogEntry:
        path, reason = self._path_for(judged.verdict, layout), judged.verdict.reason
        if was_deleted(path, layout, self.store):
            path, reason = INBOX, f"{reason}, but you have deleted {path}"
        return judged.entry(self.report.now, path, reason, backlog)

    def _path_for(self, verdict: Verdict, layout: Layout) -> str:
        if known := layout.destination(verdict.outcome, verdict.folder):
            return known.path
        return {
            Outcome.SPAM: self.account.spam_folder or NEW_SPAM_FOLDER,
            Outcome.UNKNOWN: self.account.unknown_folder,
        }.get(verdict.outcome, verdict.folder)

    def _filing_of(self, reading: Downloaded) -> Finding:
        store, message = self.store, reading.message
        assert message.wait and message.copy
        lesson = store.lessons.get(message.key)
        # An answer taught that it is good, but not where it goes.
        if lesson and lesson.folder == INBOX:
            Learner(self.account, store).teach([(replace(lesson, folder=None), reading.heading)])
        path = message.wait.path or self._judge_now(reading)
        if path not in [one.path for one in store.folders.present(Role.FILED)]:
            return Finding(Happened.NOWHERE_TO_FILE, message.copy)
        entry = reading.entry(self.report.now, Action.MOVING, path, "you have read it")
        self.report.announce_verdict(entry)
        move = Move(message.copy.uid, Outcome.GOOD, path, store.log.add(entry))
        return Finding(Happened.FILING_DUE, move=move)

    def _judge_now(self, reading: Downloaded) -> str:
        """Only filing is left to do, since the owner has seen it."""
        ((_, case, verdict),) = self._verdicts([reading])
        reason = verdict.reason if verdict.once_read else "you have read it, and it fits no folder"
        entry = reading.entry(self.report.now, Action.STAYED, INBOX, reason)
        assert case.odds
        self.store.log.add(entry._replace(outcome=Outcome.GOOD, score=case.odds.spam))
        return verdict.once_read


def ruled(messages: Iterable[tuple[Message, Mail]], memory: StoredMemory) -> Iterator[Judged]:
    """Those that the owner's rules take. They come first, and need only the headers."""
    for message, mail in messages:
        record = Record(*authorship(mail.sender, memory))
        case = Case(memory.policy, mail, record, is_own=memory.is_own)
        if verdict := owner_rules(case):
            yield Judged(message, case, verdict)


def with_verdict(message: Message, entry: LogEntry, store: Store, once_read: str = "") -> Message:
    """Put the verdict in the log, and give the message as it is then to be saved."""
    context, number = Context(entry.time), store.log.add(entry)
    if message.phase in AT_REST:
        message = advance(message, Finding(Happened.JUDGED_AGAIN), context).message
    found = Finding(Happened.JUDGED_TO_STAY)
    if once_read:
        found = Finding(Happened.JUDGED_TO_WAIT, wait=Wait(once_read))
    elif entry.action is Action.MOVING and entry.outcome and message.copy:
        move = Move(message.copy.uid, entry.outcome, entry.folder, number)
        found = Finding(Happened.JUDGED_TO_MOVE, move=move)
    return advance(message, found, context).message
