"""Why a message got its verdict, and what the models make of it now."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import islice
from pathlib import Path

from mailsorter.config import Account
from mailsorter.errors import MailsorterError, UsageError
from mailsorter.imap.session import connect
from mailsorter.learning.clues import folder_clues, most_similar, strongest_clues
from mailsorter.learning.examining import examine
from mailsorter.learning.features import Features
from mailsorter.learning.lesson import Source
from mailsorter.mail.content import READ_LIMIT
from mailsorter.mail.files import read_messages
from mailsorter.mail.folders import INBOX, Role
from mailsorter.mail.headers import Headers
from mailsorter.mail.kinds import Mail
from mailsorter.policy.rules import as_they_apply, case_for_later, decide
from mailsorter.policy.verdict import Outcome, Rule
from mailsorter.sorting.folders import as_renamed
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.memory import StoredMemory
from mailsorter.sorting.reader import Reader
from mailsorter.sorting.report import Report
from mailsorter.store import Store
from mailsorter.store.lessons import Heading
from mailsorter.text import local_time
from mailsorter.tracking.records import Message

CLUES = 8
SIMILAR = 5
FOLDERS = 3
FAINT = 0.05  # A clue with less than this share of the strongest one's weight is only noise.

SOURCES = {
    Source.DRAG: "you dragged it",
    Source.FLAG: "you answered or flagged it",
    Source.TRAIN: "you gave it to `train`",
    Source.HISTORY: "it was already in its folder",
    Source.SILENCE: "you left it where it was",
    Source.UNREAD: "you left it unread in the inbox",
}


@dataclass
class Explanation:
    sender: str
    subject: str
    history: list[str] = field(default_factory=list)  # what the log says, oldest first
    lesson: str | None = None
    judged: bool = False  # whether the verdict is from the log, or only what it would get now
    verdict: str | None = None
    rule: str | None = None
    reason: str | None = None
    kind: str | None = None
    settled: str | None = None  # where a drag has settled its sender
    settled_as: str | None = None  # whose mail that drag has settled
    spam_score: float | None = None
    spam_score_now: float | None = None
    held_back: str | None = None  # why today's odds are not taken at face value
    spam_score_held: float | None = None  # what they count as
    thresholds: dict[str, float] = field(default_factory=dict)
    folders: dict[str, float] = field(default_factory=dict)  # log odds against the runner-up
    folder_clues: list[str] = field(default_factory=list)  # against the runner-up
    bulk_score: float | None = None  # the log odds of bulk against the inbox
    bulk_clues: list[str] = field(default_factory=list)
    spam_clues: dict[str, float] = field(default_factory=dict)
    good_clues: dict[str, float] = field(default_factory=dict)
    similar: list[dict[str, object]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def explain_file(account: Account, store: Store, path: Path) -> Explanation:
    messages = list(islice(read_messages(path, READ_LIMIT), 2))
    if len(messages) != 1:
        raise UsageError(f"{path} must hold one message. `classify` takes many.")
    headers = Headers(messages[0].raw, messages[0].size)
    explanation = Explanation(*Heading.of(Mail(headers)))
    _recall(explanation, store, headers.fingerprint)
    _look_into(explanation, account, store, headers.fingerprint, messages[0].raw)
    return _with_thresholds(explanation, account, store)


def explain_known(
    account: Account, store: Store, key: bytes, explanation: Explanation
) -> Explanation:
    _recall(explanation, store, key)
    if entry := store.log.verdict_on(key):
        explanation.judged, explanation.verdict = True, entry.outcome
        explanation.reason, explanation.spam_score = entry.reason, entry.score
        explanation.rule, explanation.folders = entry.rule, _likeliest(entry.folder_odds)
        explanation.bulk_score = entry.odds if entry.rule is Rule.BULK else None
    try:
        raw = _download(account, store, key)
    except MailsorterError as error:
        explanation.notes.append(f"The clues need the message itself: {error}")
        if lesson := store.lessons.get(key):
            explanation.similar = _similar(store, key, lesson.features)
    else:
        _look_into(explanation, account, store, key, raw)
    return _with_thresholds(explanation, account, store)


def _recall(explanation: Explanation, store: Store, key: bytes) -> None:
    explanation.history = [f"{local_time(e.time)}  {e.deed}" for e in store.log.about(key)]
    if lesson := store.lessons.get(key):
        explanation.lesson = f"{lesson.category}, because {SOURCES[lesson.source]}"


def _download(account: Account, store: Store, key: bytes) -> bytes:
    messages = map(Message.wherever_it_is, store.messages.with_keys([key]))
    if there := [message for message in messages if message.copy]:
        with connect(account, read_only=True) as session:
            for _, raw, _ in Reader(session, Report(account, time.time())).download(there):
                return raw
    raise MailsorterError("it has been deleted, or moved since the last pass.")


def _look_into(
    explanation: Explanation, account: Account, store: Store, key: bytes, raw: bytes
) -> None:
    """Add what today's model makes of the message."""
    learner, ((mail, features),) = Learner(account, store), examine([raw])
    (odds,) = learner.odds([features])
    case = StoredMemory(account, store).case(mail, odds)
    explanation.spam_score_now, explanation.kind = odds.spam, mail.kind
    if settled := case.record.settled or case.record.list_settled:
        names = {Role.SPAM: "the spam folder", Role.BULK: account.bulk_folder, Role.INBOX: INBOX}
        explanation.settled = names.get(settled.destination.role, settled.destination.path) or None
        explanation.settled_as = settled.label
    elif evidence := case_for_later(case)[1]:
        explanation.bulk_clues = [evidence]
    if hold := as_they_apply(odds, mail).hold:
        explanation.held_back, explanation.spam_score_held = hold
    if explanation.verdict is None:
        verdict = decide(case)
        explanation.rule = verdict.rule
        explanation.verdict, explanation.reason = verdict.outcome, verdict.reason
        explanation.spam_score, explanation.folders = odds.spam, _likeliest(odds.folders)
    rivals = list(explanation.folders)[:2]
    if learner.filing and len(rivals) == 2 and set(rivals) <= odds.folders.keys():
        explanation.folder_clues = [
            f"{clue.kind} ({clue.log_odds:+.1f}): {clue.detail}"
            for clue in folder_clues(raw, learner.filing, *rivals)
        ]
    clues = strongest_clues(raw, learner.spam, CLUES)
    faint = FAINT * max((abs(weight) for _, weight in clues), default=0)
    explanation.spam_clues = {word: weight for word, weight in clues if weight > faint}
    explanation.good_clues = {word: weight for word, weight in clues[::-1] if weight < -faint}
    explanation.similar = _similar(store, key, features)


def _similar(store: Store, key: bytes, features: Features) -> list[dict[str, object]]:
    others = [lesson for lesson in store.lessons.all() if lesson.key != key]
    return [
        {"cosine": cosine, "learned_as": one.category, **store.lessons.heading(one.key)._asdict()}
        for one, cosine in most_similar(features, others, SIMILAR)
    ]


def _with_thresholds(explanation: Explanation, account: Account, store: Store) -> Explanation:
    if explanation.verdict == Outcome.SPAM:
        explanation.folders, explanation.folder_clues, explanation.bulk_clues = {}, [], []
    chosen = as_renamed(account, store).policy().thresholds
    explanation.thresholds = {"spam": chosen.spam, "good": chosen.good}
    if account.bulk_folder:
        explanation.thresholds["bulk"] = chosen.bulk
    for likeliest in list(explanation.folders)[:1]:
        explanation.thresholds[likeliest] = chosen.folder(likeliest)
    return explanation


def _likeliest(log_odds: Mapping[str, float]) -> dict[str, float]:
    best = nlargest(FOLDERS, log_odds, key=log_odds.__getitem__)
    return {folder: log_odds[folder] - log_odds[best[:2][-1]] for folder in best}
