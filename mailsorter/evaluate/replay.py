"""A replay: from an empty model, judge each message in turn, and then learn where it belongs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mailsorter.evaluate.account import BULK, JUNK, Judged, ReplayAccount
from mailsorter.evaluate.baselines import BASELINES
from mailsorter.evaluate.baselines.textbook import baseline_odds, baseline_text
from mailsorter.evaluate.flags import has_read_flags
from mailsorter.learning.examining import examine
from mailsorter.learning.filing import FilingModel
from mailsorter.learning.lesson import LESSON_LIMIT, Lesson, Source, surplus
from mailsorter.learning.models import Models
from mailsorter.learning.weighing import believes_unread
from mailsorter.mail.folders import INBOX
from mailsorter.policy.case import Policy

MODELS = ("bayes", *BASELINES)

Mail = Sequence[tuple[str, bytes]]  # each message with its true folder, oldest first


def replay(mail: Mail, policy: Policy, model: str = "bayes") -> Iterator[Judged]:
    """`model` is one of `MODELS`."""
    policy = replace(policy, file_when_read=False)
    if any(folder == BULK for folder, _ in mail):
        policy = replace(policy, bulk_folder=policy.bulk_folder or BULK)
    account = ReplayAccount(policy, has_flags=has_read_flags([raw for _, raw in mail]))
    if model in BASELINES:
        return _with_baseline(mail, account, model)
    return _with_own_models(mail, account)


def _with_own_models(mail: Mail, account: ReplayAccount) -> Iterator[Judged]:
    filing = FilingModel()
    models, lessons = Models(filing=filing), dict[bytes, Lesson]()
    for number, (folder, raw) in enumerate(mail, 1):
        ((message, features),) = examine([raw])
        judged = account.receive(message, models.odds([features])[0], folder)
        yield judged

        if source := _source_of_lesson(judged, account):
            key, spam = b"%d" % number, judged.folder == JUNK
            belongs = (
                None if judged.folder in (JUNK, BULK) or source is Source.UNREAD else judged.folder
            )
            lessons[key] = models.learn(Lesson(key, spam, belongs, source, account.now, features))
        if len(lessons) > LESSON_LIMIT:
            for old in surplus(list(lessons.values())):
                models.forget(lessons.pop(old))
        if filing.refit_due:
            filing.refit()


def _source_of_lesson(judged: Judged, account: ReplayAccount) -> Source | None:
    """The owner drags what is out of place, and leaves the rest."""
    if judged.destination(account.policy.thresholds) != judged.folder:
        return Source.DRAG
    if judged.read or judged.folder not in (INBOX, BULK):
        return Source.SILENCE
    recurs = judged.case.record.recurs
    return Source.UNREAD if believes_unread(judged.odds, recurs) else None


def _with_baseline(mail: Mail, account: ReplayAccount, name: str) -> Iterator[Judged]:
    baseline = BASELINES[name]()
    for folder, raw in mail:
        text, ((message, _),) = baseline_text(raw), examine([raw])
        yield account.receive(message, baseline_odds(baseline.scores(text), JUNK), folder)
        baseline.learn(text, INBOX if folder == BULK else folder)
