"""A replay: from an empty model, judge each message in turn, and then learn where it belongs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched

from mailsorter.evaluate.account import BULK, JUNK, Judged, ReplayAccount, has_read_flags
from mailsorter.evaluate.baselines import BASELINES
from mailsorter.evaluate.baselines.textbook import baseline_odds, baseline_text
from mailsorter.learning.examining import examine
from mailsorter.learning.features import Features
from mailsorter.learning.filing import FilingModel
from mailsorter.learning.lesson import LESSON_LIMIT, Lesson, Source, surplus
from mailsorter.learning.models import Models
from mailsorter.mail.folders import INBOX
from mailsorter.policy.belief import believes
from mailsorter.policy.case import Policy

MODELS = ("bayes", *BASELINES)

Mail = Sequence[tuple[str, bytes]]  # each message with its true folder, oldest first


def replay(
    mail: Mail, policy: Policy, model: str = "bayes", *, visits: int = 1
) -> Iterator[Judged]:
    """`model` is one of `MODELS`. The owner puts things in place after every `visits` messages."""
    policy = replace(policy, file_when_read=False)
    if any(folder == BULK for folder, _ in mail):
        policy = replace(policy, bulk_folder=policy.bulk_folder or BULK)
    account = ReplayAccount(policy, has_flags=has_read_flags([raw for _, raw in mail]))
    if model in BASELINES:
        return _with_baseline(mail, account, model)
    return _with_own_models(mail, account, visits)


def _with_own_models(mail: Mail, account: ReplayAccount, visits: int) -> Iterator[Judged]:
    filing = FilingModel()
    models, lessons = Models(filing=filing), dict[bytes, Lesson]()
    for batch in batched(mail, visits):
        examined = examine([raw for _, raw in batch])
        all_odds = models.odds([one.features for one in examined])
        arrivals = [
            (account.receive(one.mail, odds, folder), one.features)
            for (folder, _), one, odds in zip(batch, examined, all_odds, strict=True)
        ]
        for judged, features in arrivals:
            yield judged
            account.put_in_place(judged)
            lesson = _lesson_of(judged, features, account)
            # What it has learned since the message came may have changed its mind.
            odds = judged.odds if visits == 1 else models.odds([features], defer_filing=True)[0]
            if lesson.source is Source.DRAG or believes(lesson, judged.case.mail, account, odds):
                lessons[lesson.key] = models.learn(lesson)
        if len(lessons) > LESSON_LIMIT:
            for old in surplus(list(lessons.values())):
                models.forget(lessons.pop(old))
        if filing.refit_due:
            filing.refit()


def _lesson_of(judged: Judged, features: Features, account: ReplayAccount) -> Lesson:
    """The owner drags what is out of place, and leaves the rest."""
    if judged.destination(account.policy.thresholds) != judged.folder:
        source = Source.DRAG
    elif judged.read or judged.folder not in (INBOX, BULK):
        source = Source.SILENCE
    else:
        source = Source.UNREAD
    belongs = None if judged.folder in (JUNK, BULK) or source is Source.UNREAD else judged.folder
    key = b"%d" % judged.arrived
    return Lesson(key, judged.folder == JUNK, belongs, source, judged.arrived, features)


def _with_baseline(mail: Mail, account: ReplayAccount, name: str) -> Iterator[Judged]:
    baseline = BASELINES[name]()
    for folder, raw in mail:
        text, ((message, _),) = baseline_text(raw), examine([raw])
        judged = account.receive(message, baseline_odds(baseline.scores(text), JUNK), folder)
        yield judged
        account.put_in_place(judged)
        baseline.learn(text, INBOX if folder == BULK else folder)
