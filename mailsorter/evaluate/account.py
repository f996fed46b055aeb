"""The account that a replay imagines. A message comes each hour."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mailsorter.evaluate.memory import ReplayMemory
from mailsorter.learning.filing.model import HOUR
from mailsorter.learning.odds import Odds
from mailsorter.mail.folders import INBOX, Role
from mailsorter.mail.headers import Headers
from mailsorter.mail.kinds import Form, Mail
from mailsorter.policy.case import Case, Policy
from mailsorter.policy.history import Fate, Received
from mailsorter.policy.rules import decide
from mailsorter.policy.sender import recall
from mailsorter.policy.settling import Destination, settlement_of
from mailsorter.policy.verdict import Outcome, Thresholds, Verdict

JUNK, BULK = "Junk", "Bulk"  # the folders of a corpus that hold its spam and its bulk mail
_ROLES = {INBOX: Role.INBOX, JUNK: Role.SPAM, BULK: Role.BULK, None: Role.UNKNOWN}
STRAY_SHARE = 0.02  # A corpus with no flags can still hold a few messages that came with one.


def has_read_flags(mail: Sequence[bytes]) -> bool:
    """If it has, a message with no `Status` header is new, and so unread."""
    return sum("status" in Headers(raw) for raw in mail) > STRAY_SHARE * len(mail)


@dataclass(frozen=True, slots=True)
class Judged:
    folder: str  # the truth
    best: str  # the likeliest folder
    case: Case
    first_time: bool = False  # whether its sender had not written before
    read: bool = True
    arrived: float = 0

    @property
    def odds(self) -> Odds:
        assert self.case.odds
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

    def receive(self, mail: Mail, odds: Odds, folder: str) -> Judged:
        self.now += HOUR
        read = "R" in mail.headers.text("status") if self._has_flags else folder != BULK
        if folder == BULK and read:  # Mail from a machine is not bulk if the owner reads it.
            folder = INBOX
        if self._has_met_spam and odds.spam > 0:
            best = JUNK
        else:
            best = max(odds.folders, key=odds.folders.__getitem__, default=INBOX)
        sender = mail.sender
        first_time = bool(sender.address) and not self._memory.history(sender.carrier).first_arrived
        return Judged(folder, best, self.case(mail, odds), first_time, read, self.now)

    def case(self, mail: Mail, odds: Odds | None = None) -> Case:
        record = recall(mail, self._memory, self.now, habits=bool(self.policy.bulk_folder))
        return Case(self.policy, mail, record, odds)

    def is_own(self, address: str) -> bool:
        return self._memory.is_own(address)

    def put_in_place(self, judged: Judged) -> None:
        folder, mail = judged.folder, judged.case.mail
        went_to, role = judged.destination(self.policy.thresholds), _ROLES.get(folder, Role.FILED)
        is_dragged, filed_in = went_to != folder, folder if role is Role.FILED else None
        if role is Role.SPAM:
            fate = Fate.JUNKED if is_dragged else Fate.DOUBTED
        elif role is Role.BULK:
            fate = Fate.IGNORED if is_dragged else Fate.PUT_OFF
        else:
            fate = Fate.READ if judged.read else Fate.WAITING
        form = mail.form if self.policy.bulk_folder else Form()
        received = Received(fate, mail.sender.proof, form, (is_dragged and filed_in) or "")
        self._memory.note(mail, judged.arrived, received, filed_in)
        self._has_met_spam |= folder == JUNK
        if is_dragged:
            left, reached = _ROLES.get(went_to, Role.FILED), Destination.at(role, folder)
            if settled := settlement_of(mail, left, reached, self.now):
                self._memory.settle(*settled)
