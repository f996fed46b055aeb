"""Take each message that has changed through `tracking`, and carry out the effects."""

import logging
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mailsorter.config import Account
from mailsorter.learning.lesson import LESSON_LIMIT
from mailsorter.mail.folders import INBOX, Flag
from mailsorter.sorting.drags import Settler
from mailsorter.sorting.expunge import Expunger
from mailsorter.sorting.judge import ruled, with_verdict
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.memory import StoredMemory
from mailsorter.sorting.planner import Planner
from mailsorter.sorting.reader import Downloaded, Reader
from mailsorter.sorting.report import Report
from mailsorter.store import Store
from mailsorter.store.lessons import Heading
from mailsorter.store.log import Action, LogEntry
from mailsorter.text import plural
from mailsorter.tracking.effects import Step
from mailsorter.tracking.fates import fate_of, is_mass_marking
from mailsorter.tracking.records import Context, Message
from mailsorter.tracking.table import OPENED

BATCH = 2000
NEW_LESSONS = range(200, 2000)  # how many one look may add, by the room that the model has
LOGGED_AT_ONCE = 2000  # of the mail that is left alone, so that an import cannot fill the log
FILTERED = "it went to {} untouched and at once, as a filter or another mailsorter would send it"


@dataclass
class _Allowance:
    """Tidying must not push other lessons out, or moving the mail back could not restore them."""

    lessons: int
    entries: int = LOGGED_AT_ONCE

    def trim(self, steps: Sequence[Step]) -> None:
        """The newest mail comes first."""
        for step in sorted(steps, key=lambda step: step.message.arrived, reverse=True):
            is_new = step.lesson and step.lesson.source.is_inferred and not step.message.label
            if step.tidied and is_new:
                self.lessons -= 1
                step.lesson = step.lesson if self.lessons >= 0 else None
            if step.left_alone:
                self.entries -= 1
                step.left_alone = step.left_alone if self.entries >= 0 else None


@dataclass
class Follower:
    account: Account
    reader: Reader
    expunger: Expunger
    store: Store
    report: Report
    has_labels: bool  # whether folders are labels, as on Gmail

    def follow(self) -> bool:
        """Returns whether the server has changed meanwhile, and must be observed again."""
        store, report = self.store, self.report
        room = LESSON_LIMIT - len(store.lessons)
        allowance = _Allowance(min(max(room, NEW_LESSONS.start), NEW_LESSONS.stop))
        file_when_read = self.account.file_when == "read"
        context = Context(
            report.now, report.unreadable, file_when_read=file_when_read, labels=self.has_labels
        )
        below, planner, stale = sys.maxsize, Planner(store, report, context), False
        while messages := store.messages.changed(BATCH, below):
            below = messages[0].id if len(messages) == BATCH else 0
            # What has just left one folder may be in another by now, so it waits for the next look.
            if on_the_move := self.expunger.recheck(messages):
                messages, stale = [one for one in messages if one.id not in on_the_move], True
            steps = planner.plan(messages)
            self._note_fates(messages, steps)
            allowance.trim(steps)
            if unfinished := [step for step in steps if step.look_again]:
                with store.transaction():
                    store.messages.save([s.message for s in unfinished], report.now, changed=True)
            # This comes first because learning is slow, and the copy that is to stay could be
            # purged in the meantime.
            if not report.dry_run:
                stale |= self.expunger.expunge(unfinished)
            self._apply([step for step in steps if not step.look_again])
        planner.finish()
        return stale

    def _note_fates(self, messages: Sequence[Message], steps: Sequence[Step]) -> None:
        settle_time = self.account.settle_time
        mass_marked = is_mass_marking(messages, self.report.now, settle_time)
        for old, step in zip(messages, steps, strict=True):
            fate = fate_of(
                old,
                step.message,
                unread_before=self.report.now - settle_time,
                mass_marked=mass_marked,
            )
            step.change(fate=fate)

    def _apply(self, steps: Sequence[Step]) -> None:
        store, learner = self.store, Learner(self.account, self.store)
        settler = Settler(self.account, store, self.report.now)
        to_teach = {step.message.id: step for step in steps if step.lesson or step.drag}
        readings = self.reader.read([step.message for step in to_teach.values()], "Learning")
        taught = [(to_teach.pop(reading.message.id), reading) for reading in readings]
        # A message that could not be read stays marked as changed, and is looked at again.
        steps = [step for step in steps if step.message.id not in to_teach]
        by_rule = self._ruled(steps)
        unjudged = self._passed_over([step for step in steps if step.message.id not in by_rule])
        with store.transaction():
            acts = store.facts.acts
            store.facts.acts = acts + sum(step.acted for step in steps)
            messages = (_with_acts(step, acts) for step in steps)
            store.messages.save(
                [with_verdict(m, by_rule[m.id], store) if m.id in by_rule else m for m in messages],
                self.report.now,
            )
            for step in steps:
                if step.tidied:
                    settler.note_tidying(step.message)
            entries = [self._concluded(step) for step in steps]
            entries += [_noted(settler, step, reading) for step, reading in taught]
            entries += (tidying := self._summed_up(steps))
            for entry in unjudged:
                store.log.add(entry)
            if unlearned := [step.message.key for step in steps if step.unlearn]:
                learner.forget(unlearned)
            lessons = [r.taught_as(s.lesson, s.lesson_date) for s, r in taught if s.lesson]
            if tidying:  # The other lessons' weights depended on those that tidying has replaced.
                learner.weigh_all(lessons)
            else:
                learner.teach(lessons)
        for entry in unjudged:
            self.report.log(entry.describe(), logging.DEBUG)
        for entry in by_rule.values():
            self.report.announce_verdict(entry)
        for entry in filter(None, entries):
            self.report.announce(entry)

    def _ruled(self, steps: Sequence[Step]) -> dict[int, LogEntry]:
        """The owner's rules hold even for new mail that was opened before it could be judged."""
        opened = [
            step.message
            for step in steps
            if self.account.rules and step.left_alone == OPENED
            if Flag.FLAGGED not in step.message.flags
        ]
        mail = ((one.message, one.mail) for one in self.reader.read(opened))
        return {
            one.message.id: one.entry(self.report.now, one.verdict.folder, one.verdict.reason)
            for one in ruled(mail, StoredMemory(self.account, self.store))
            if one.verdict.folder != INBOX
        }

    def _passed_over(self, steps: Sequence[Step]) -> list[LogEntry]:
        """Why a message got no verdict, or a move of it taught nothing."""
        told = {step.message.id: step for step in steps if step.left_alone or step.filtered}
        entries = []
        for message, mail in self.reader.read_headers(step.message for step in told.values()):
            assert message.place
            action, folder, reason = Action.STAYED, INBOX, told[message.id].left_alone
            if not reason:
                action, folder = Action.LEARNED, "nothing"
                reason = FILTERED.format(message.place.path)
            heading = Heading.of(mail)
            entries.append(LogEntry(self.report.now, action, message.key, *heading, folder, reason))
        return entries

    def _concluded(self, step: Step) -> LogEntry | None:
        """Say in the log how the move that this step ends came out."""
        if not (move := step.ended):
            return None
        if step.landed:
            action = Action.UNDONE if move.path == INBOX else Action.MOVED
            return self.store.log.conclude(move.entry, action, step.landed.path)
        place = step.message.place
        return self.store.log.conclude(move.entry, Action.STAYED, place.path if place else INBOX)

    def _summed_up(self, steps: Sequence[Step]) -> list[LogEntry]:
        """One entry in the log for each folder that tidying has taught something of."""
        changed = (step.message for step in steps if step.tidied and (step.lesson or step.unlearn))
        entries = []
        for path, count in Counter(m.place.path for m in changed if m.place).items():
            reason = f"{plural(count, 'message')} that came to {path} together"
            entries.append(
                LogEntry.without_message(self.report.now, Action.LEARNED, "history", reason)
            )
            self.store.log.add(entries[-1])
        return entries


def _noted(settler: Settler, step: Step, reading: Downloaded) -> LogEntry | None:
    """Log a drag or a flag. Tidying says nothing of a sender or of a verdict."""
    label = step.lesson or step.message.label
    return settler.note_act(reading, label, step.drag) if label and not step.tidied else None


def _with_acts(step: Step, acts: int) -> Message:
    """Silence counts only after a later act than the one that put the message to rest."""
    message = step.message
    began_to_rest = message.resting_since == step.now
    return message._replace(acts=acts + step.acted) if began_to_rest else message
