"""The account that a replay imagines. A message comes each hour, and is put in place at once."""

from dataclasses import dataclass, replace

from mailsorter.evaluate.flags import is_read
from mailsorter.evaluate.memory import ReplayMemory
from mailsorter.learning.filing.model import HOUR
from mailsorter.learning.odds import Odds
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import INBOX, Role
from mailsorter.mail.origin import origin_of
from mailsorter.mail.traits import Traits
from mailsorter.policy.background import recall
from mailsorter.policy.case import Case, Policy
from mailsorter.policy.rules import decide
from mailsorter.policy.senders import History, Received
from mailsorter.policy.settling import Destination, settlement_of
from mailsorter.policy.verdict import Outcome, Thresholds, Verdict

JUNK, BULK = "Junk", "Bulk"  # the folders of a corpus that hold its spam and its bulk mail
_ROLES = {INBOX: Role.INBOX, JUNK: Role.SPAM, BULK: Role.BULK, None: Role.UNKNOWN}


@dataclass(frozen=True, slots=True)
class Judged:
    folder: str  # the truth
    best: str  # the likeliest folder
    case: Case
    first_time: bool = False  # whether its sender had not written before
    read: bool = True

    @property
    def odds(self) -> Odds:
        return self.case.odds

    def verdict(self, thresholds: Thresholds) -> Verdict:
        return decide(self.case._replace(policy=replace(self.case.policy, thresholds=thresholds)))

    def destination(self, thresholds: Thresholds) -> str | None:
        """The folder where it would end up, or None for the unknown folder."""
        verdict = self.verdict(thresholds)
        if verdict.outcome is Outcome.UNKNOWN:
            return None
        if verdict.outcome is Outcome.SPAM:
            return JUNK
        return BULK if verdict.folder == self.case.policy.bulk_folder else verdict.folder


class ReplayAccount:
    def __init__(self, policy: Policy, *, has_flags: bool) -> None:
        self.policy, self._has_flags, self.now = policy, has_flags, 0.0
        self._memory, self._has_met_spam = ReplayMemory(), False

    def receive(self, headers: Headers, traits: Traits, odds: Odds, folder: str) -> Judged:
        self.now += HOUR
        read = is_read(headers) if self._has_flags else folder != BULK
        if folder == BULK and read:  # Mail from a machine is not bulk if the owner reads it.
            folder = INBOX
        if self._has_met_spam and odds.spam > 0:
            best = JUNK
        else:
            best = max(odds.folders, key=odds.folders.__getitem__, default=INBOX)
        has_bulk = bool(self.policy.bulk_folder)
        background = recall(headers, self._memory, self.now, habits=has_bulk)
        case = Case(self.policy, odds, headers, background, traits)
        first_time = bool(headers.sender) and not self.history_of(headers).recent
        judged = Judged(folder, best, case, first_time, read)
        self._put_in_place(judged, traits)
        return judged

    def history_of(self, headers: Headers) -> History:
        return self._memory.history(origin_of(headers).sender)

    def _put_in_place(self, judged: Judged, traits: Traits) -> None:
        folder, headers = judged.folder, judged.case.headers
        went_to, role = judged.destination(self.policy.thresholds), _ROLES.get(folder, Role.FILED)
        moved_by_sorter = folder != INBOX and went_to == folder
        self._memory.note(headers, self.now, Received(role, folder, judged.read, moved_by_sorter))
        self._has_met_spam |= folder == JUNK
        if went_to != folder:
            left, reached = _ROLES.get(went_to, Role.FILED), Destination.at(role, folder)
            if settled := settlement_of(left, reached, origin_of(headers), traits):
                self._memory.settle(*settled)
