"""`--backlog`: sort the mail that is already in the inbox, a slice in each pass."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from mailsorter.config import Account
from mailsorter.learning.models import Models
from mailsorter.mail.folders import Flag
from mailsorter.mail.kinds import Kind
from mailsorter.policy.backlog import Old, decide_on_old, stands
from mailsorter.policy.verdict import Outcome, Verdict
from mailsorter.sorting.judge import Judge, Judged, ruled
from mailsorter.sorting.layout import Layout
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.memory import StoredMemory
from mailsorter.sorting.reader import Downloaded, Reader
from mailsorter.sorting.report import Report
from mailsorter.store import Store
from mailsorter.store.log import Action
from mailsorter.tracking.records import Message, Placer

SLICE = 1000  # messages, so that new mail never waits long


class Pile(NamedTuple):
    """Mail from one sender that goes to one folder."""

    folder: str
    of_notices: bool  # They may matter more than mailings do, so a dry run shows them apart.
    sender: str
    is_doubted: bool  # as spam or unknown. That is what an owner most needs to check.


@dataclass
class Backlog:
    """How far one clearing has got. If it is cut short, the next starts again under its number."""

    with_read: bool = False
    number: int = 0  # which marks its moves in the log
    is_finished: bool = False
    last_id: int = 0
    size: int = 0
    looked_at: int = 0
    models: Models | None = None
    piles: Counter[Pile] = field(default_factory=Counter)
    subjects: dict[Pile, str] = field(default_factory=dict)  # a sample of each
    moved: Counter[str] = field(default_factory=Counter)  # by folder, once it is finished


@dataclass
class Clearer:
    account: Account
    reader: Reader
    judge: Judge
    store: Store
    report: Report

    def clear_a_slice(self, backlog: Backlog, layout: Layout) -> None:
        """Commit to the moves of the next slice, or finish if there is none."""
        store = self.store
        if not backlog.number:
            self._begin(backlog)
        if not (messages := store.messages.backlog(backlog.with_read, backlog.last_id, SLICE)):
            store.facts.unfinished_backlog = 0
            backlog.moved = Counter(move.folder for move in store.log.moves_of(backlog.number))
            backlog.is_finished = True
            return
        judged = self._judged(messages, backlog)
        entries = self.judge.commit(judged, layout, backlog=backlog.number)
        for one, entry in zip(judged, entries, strict=True):
            if entry.action is Action.MOVING:
                is_wanted, has_text = one.verdict.outcome.is_wanted, one.case.odds is not None
                of_notices = is_wanted and has_text and one.case.mail.kind is Kind.NOTICE
                pile = Pile(entry.folder, of_notices, entry.sender, is_doubted=not is_wanted)
                backlog.piles[pile] += 1
                backlog.subjects[pile] = entry.subject
        backlog.last_id = messages[-1].id
        backlog.looked_at += len(messages)
        self.report.progress("Clearing the inbox", backlog.looked_at, backlog.size)
        if backlog.size > SLICE:
            self.report.log(f"looked at {backlog.looked_at:,} of {backlog.size:,} old messages")

    def _begin(self, backlog: Backlog) -> None:
        facts, log = self.store.facts, self.store.log
        backlog.number = facts.unfinished_backlog = facts.unfinished_backlog or log.backlogs() + 1
        backlog.size = self.store.messages.backlog_size(backlog.with_read)
        if backlog.with_read and self.account.file_into:
            backlog.models = Learner(self.account, self.store).models_for_read_mail()

    def _judged(self, messages: Sequence[Message], backlog: Backlog) -> list[Judged]:
        memory = StoredMemory(self.account, self.store)
        judged, to_read = self._by_their_headers(messages, memory)
        judged += self._by_their_text(self.reader.read(to_read), memory, backlog)
        judged.sort(key=lambda one: one.message.id)
        return [one for one in judged if not self._is_repeated(one.verdict, one.message.key)]

    def _by_their_headers(
        self, messages: Sequence[Message], memory: StoredMemory
    ) -> tuple[list[Judged], Sequence[Message]]:
        """With the messages whose text may matter. A big inbox is gigabytes to download."""
        if self.account.bulk_folder:  # The form of every message is evidence about the next.
            return [], messages
        headers = self.reader.read_headers(messages if self.account.rules else [], whole=True)
        by_rule = {one.message.id: one for one in ruled(headers, memory)}
        judged, to_read = [], []
        for message in messages:
            old, found = _old(message), by_rule.get(message.id)
            if not found:
                # Read mail is never junked, so only filing could still move it.
                if self.account.file_into or not old.is_read:
                    to_read.append(message)
            elif found.case.record.may_be_forged:
                to_read.append(message)  # The rule may yet give way to its odds of spam.
            elif stands(found.verdict, old):
                judged.append(found)
        return judged, to_read

    def _by_their_text(
        self, readings: Sequence[Downloaded], memory: StoredMemory, backlog: Backlog
    ) -> Iterator[Judged]:
        models = backlog.models or Learner(self.account, self.store).models
        filed = lru_cache(self.store.senders.filed_by_owner)
        all_odds = models.odds([one.features for one in readings], defer_filing=True)
        for (message, mail, _), odds in zip(readings, all_odds, strict=True):
            its_filed = filed(mail.sender.main_name) if self.account.file_into else Counter()
            case = memory.case(mail, odds)
            if verdict := decide_on_old(case, _old(message), its_filed):
                yield Judged(message, case, verdict)

    def _is_repeated(self, verdict: Verdict, key: bytes) -> bool:
        """An earlier backlog has left it in the inbox, and it is not to be counted twice."""
        stays = verdict.category == Outcome.GOOD and not verdict.once_read
        return stays and self.store.log.verdict_on(key) is not None


def _old(message: Message) -> Old:
    return Old(message.placed_by is not Placer.HISTORY, is_read=bool(message.flags & Flag.HANDLED))
