"""A replay: from an empty model, judge each message in turn, and then learn where it belongs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mailsorter.evaluate.baselines import BASELINES
from mailsorter.evaluate.baselines.textbook import baseline_odds, baseline_text
from mailsorter.evaluate.flags import has_read_flags, is_read
from mailsorter.evaluate.memory import ReplayMemory
from mailsorter.learning.bound import LESSON_LIMIT, surplus
from mailsorter.learning.features import extract
from mailsorter.learning.filing import FilingModel
from mailsorter.learning.filing.model import HOUR
from mailsorter.learning.lesson import Lesson, Source
from mailsorter.learning.models import Models
from mailsorter.learning.odds import Odds
from mailsorter.learning.weighing import believes_unread
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import INBOX, Role
from mailsorter.mail.origin import origin_of
from mailsorter.policy.background import recall
from mailsorter.policy.rules import Case, Policy, decide
from mailsorter.policy.senders import History, Received
from mailsorter.policy.verdict import Outcome, Thresholds

JUNK = "Junk"  # the folder of a corpus that holds its spam
MODELS = ("bayes", *BASELINES)

Mail = Sequence[tuple[str, bytes]]  # each message with its true folder, oldest first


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

    def destination(self, thresholds: Thresholds) -> str | None:
        """The folder where it would end up, or None for the unknown folder."""
        policy = replace(self.case.policy, thresholds=thresholds)
        verdict = decide(self.case._replace(policy=policy))
        return {Outcome.SPAM: JUNK, Outcome.GOOD: verdict.folder}.get(verdict.outcome)


def replay(mail: Mail, thresholds: Thresholds, model: str = "bayes") -> Iterator[Judged]:
    """`model` is one of `MODELS`."""
    account = _Account(Policy(thresholds), has_read_flags([raw for _, raw in mail]))
    if model in BASELINES:
        return _with_baseline(mail, account, model)
    return _with_own_models(mail, account)


class _Account:
    """An imagined account, where a message comes each hour and is put in its place at once."""

    def __init__(self, policy: Policy, has_flags: bool) -> None:
        self.policy, self._has_flags, self.now = policy, has_flags, 0.0
        self._memory, self._has_met_spam = ReplayMemory(), False

    def receive(self, raw: bytes, odds: Odds, folder: str) -> Judged:
        self.now += HOUR
        headers, memory = Headers(raw), self._memory
        if self._has_met_spam and odds.spam > 0:
            best = JUNK
        else:
            best = max(odds.folders, key=odds.folders.__getitem__, default=INBOX)
        case = Case(self.policy, odds, headers, recall(headers, memory, self.now))
        first_time = bool(headers.sender) and not self.history_of(headers).recent
        judged = Judged(folder, best, case, first_time, not self._has_flags or is_read(headers))

        role = {INBOX: Role.INBOX, JUNK: Role.SPAM}.get(folder, Role.FILED)
        moved_by_sorter = folder != INBOX and judged.destination(self.policy.thresholds) == folder
        memory.note(headers, self.now, folder, Received(role, judged.read, moved_by_sorter, ""))
        self._has_met_spam |= folder == JUNK
        return judged

    def history_of(self, headers: Headers) -> History:
        return self._memory.history(origin_of(headers).sender)


def _with_own_models(mail: Mail, account: _Account) -> Iterator[Judged]:
    filing = FilingModel()
    models, lessons = Models(filing=filing), dict[bytes, Lesson]()
    for number, (folder, raw) in enumerate(mail, 1):
        features = extract(raw)
        judged = account.receive(raw, models.odds([features])[0], folder)
        yield judged

        # The owner drags what is out of place, and leaves the rest.
        in_place = judged.destination(account.policy.thresholds) == folder
        source, spam = Source.SILENCE if in_place else Source.DRAG, folder == JUNK
        key = b"%d" % number
        lesson = Lesson(key, spam, None if spam else folder, source, account.now, features)
        if in_place and folder == INBOX and not judged.read:
            if not believes_unread(judged.odds, account.history_of(judged.case.headers).recurs):
                continue
            lesson = replace(lesson, folder=None, source=Source.UNREAD)
        lessons[key] = models.learn(lesson)
        if len(lessons) > LESSON_LIMIT:
            for old in surplus(list(lessons.values())):
                models.forget(lessons.pop(old))
        if filing.refit_due:
            filing.refit()


def _with_baseline(mail: Mail, account: _Account, name: str) -> Iterator[Judged]:
    baseline = BASELINES[name]()
    for folder, raw in mail:
        text = baseline_text(raw)
        yield account.receive(raw, baseline_odds(baseline.scores(text), JUNK), folder)
        baseline.learn(text, folder)
