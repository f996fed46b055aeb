import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from heapq import nlargest
from itertools import islice
from pathlib import Path

import click

from mailsorter.cli.options import account_options, chosen_account, json_option
from mailsorter.cli.output import say, say_json, say_table
from mailsorter.cli.search import Search, search_options
from mailsorter.cli.times import local_time
from mailsorter.config import Account
from mailsorter.errors import MailsorterError, UsageError
from mailsorter.imap.session import connect
from mailsorter.learning.clues import strongest_clues
from mailsorter.learning.features import READ_LIMIT, Features, extract
from mailsorter.learning.lesson import Source
from mailsorter.learning.neighbours import most_similar
from mailsorter.mail.files import read_messages
from mailsorter.mail.headers import Headers
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.rules import Rules
from mailsorter.sorting.work import Work
from mailsorter.store import Store, reading
from mailsorter.text import odds_in_words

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
    reason: str | None = None
    spam_score: float | None = None
    spam_score_now: float | None = None
    held_back: str | None = None  # why today's odds are not taken at face value
    spam_score_held: float | None = None  # what they count as
    thresholds: dict[str, float] = field(default_factory=dict)
    folders: dict[str, float] = field(default_factory=dict)  # log odds against the runner-up
    spam_clues: dict[str, float] = field(default_factory=dict)
    good_clues: dict[str, float] = field(default_factory=dict)
    similar: list[dict[str, object]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@click.command()
@account_options
@search_options
@json_option
@click.argument("what", default="")
def explain(
    config_path: Path | None,
    account_name: str | None,
    sender: str,
    subject: str,
    as_json: bool,
    what: str,
) -> None:
    """Show why a message got its verdict.

    WHAT is a number from `mailsorter log`, a file, or part of a sender or subject. No text of a
    message is stored, so the clues come from reading it on the server again.

    \b
    Examples:
      mailsorter explain 1042
      mailsorter explain --sender shop.example --subject invoice
      mailsorter explain suspicious.eml
    """
    account = chosen_account(config_path, account_name)
    search = Search(what, sender, subject).require_something()
    with reading(account.store_path) as store:
        if search.file:
            explanation = _of_file(account, store, search.file)
        else:
            explanation = _of_known(account, store, *_find(store, search))
        if explanation.verdict == Outcome.SPAM:
            explanation.folders = {}
        explanation.thresholds = _thresholds(account, store, explanation)
    if as_json:
        say_json(asdict(explanation))
    else:
        _show(explanation)


def _find(store: Store, search: Search) -> tuple[bytes, Explanation]:
    if event := search.numbered(store):
        return event.key, Explanation(event.sender, event.subject)
    headings = [(e.key, (e.sender, e.subject)) for e in store.events.newest_first() if e.key]
    headings += reversed(store.lessons.headings().items())
    found = {key: heading for key, heading in headings if search.finds(*heading)}
    if not found:
        raise MailsorterError("no message in the log or the lessons matches.")
    key, heading = next(iter(found.items()))
    notes = [f"This is the latest of {len(found):,} that match."] if len(found) > 1 else []
    return key, Explanation(*heading, notes=notes)


def _of_file(account: Account, store: Store, path: Path) -> Explanation:
    messages = list(islice(read_messages(path, READ_LIMIT), 2))
    if len(messages) != 1:
        raise UsageError(f"{path} must hold one message. `classify` takes many.")
    headers = Headers(messages[0].raw, messages[0].size)
    explanation = Explanation(headers.sender, headers.subject)
    _recall(explanation, store, headers.fingerprint)
    _look_into(explanation, account, store, headers.fingerprint, messages[0].raw)
    return explanation


def _of_known(account: Account, store: Store, key: bytes, explanation: Explanation) -> Explanation:
    _recall(explanation, store, key)
    if event := store.events.verdict_on(key):
        explanation.judged, explanation.verdict = True, event.outcome
        explanation.reason, explanation.spam_score = event.reason, event.score
        explanation.folders = _likeliest(event.folder_odds)
    try:
        raw = _download(account, store, key)
    except MailsorterError as error:
        explanation.notes.append(f"The clues need the message itself: {error}")
        if lesson := store.lessons.get(key):
            explanation.similar = _similar(store, key, lesson.features)
    else:
        _look_into(explanation, account, store, key, raw)
    return explanation


def _recall(explanation: Explanation, store: Store, key: bytes) -> None:
    explanation.history = [f"{local_time(e.time)}  {e.deed}" for e in store.events.about(key)]
    if lesson := store.lessons.get(key):
        explanation.lesson = f"{lesson.category}, because {SOURCES[lesson.source]}"


def _download(account: Account, store: Store, key: bytes) -> bytes:
    for message in store.messages.with_keys([key]):
        # It may be in Trash, which is never a message's place.
        if live := next((copy for copy in message.copies if copy.is_live), None):
            with connect(account, read_only=True) as session:
                work = Work(account, session, store, time.time())
                for _, raw in work.download([message._replace(place=live.folder)]):
                    return raw
    raise MailsorterError("it has been deleted, or moved since the last pass.")


def _look_into(
    explanation: Explanation, account: Account, store: Store, key: bytes, raw: bytes
) -> None:
    """Add what today's model makes of the message."""
    learner, features = Learner(account, store), extract(raw)
    (odds,) = learner.odds([features])
    explanation.spam_score_now = odds.spam
    if odds.hold:
        explanation.held_back, explanation.spam_score_held = odds.hold
    if explanation.verdict is None:
        verdict = Rules(account, store).verdict_on(Headers(raw), odds)
        explanation.verdict, explanation.reason = verdict.outcome, verdict.reason
        explanation.spam_score, explanation.folders = odds.spam, _likeliest(odds.folders)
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


def _thresholds(account: Account, store: Store, explanation: Explanation) -> dict[str, float]:
    likeliest = list(explanation.folders)[:1]
    rule = account.thresholds_for(likeliest)
    return {"spam": rule.spam, "good": rule.good} | {name: rule.folder(name) for name in likeliest}


def _likeliest(log_odds: Mapping[str, float]) -> dict[str, float]:
    best = nlargest(FOLDERS, log_odds, key=log_odds.__getitem__)
    return {folder: log_odds[folder] - log_odds[best[:2][-1]] for folder in best}


def _show(it: Explanation) -> None:
    def line(label: str, text: str | None) -> None:
        if text:
            say(f"{label:<13}{text}")

    line("From", it.sender)
    line("Subject", it.subject)
    for number, entry in enumerate(it.history):
        line("" if number else "Log", entry)
    line("Learned as", it.lesson)
    line("Verdict" if it.judged else "Verdict now", it.verdict and f"{it.verdict}: {it.reason}")
    if it.spam_score is not None:
        then = odds_in_words(it.spam_score)
        now = then if it.spam_score_now is None else odds_in_words(it.spam_score_now)
        line("Odds", then if now == then else f"{then} at the time, and {now} now")
    if it.spam_score_held is not None:
        line("Held back", f"to {odds_in_words(it.spam_score_held)}, because {it.held_back}")
    line("Thresholds", ", ".join(f"{name} needs {n:g} to 1" for name, n in it.thresholds.items()))
    if len(it.folders) > 1:
        best, runner_up, *others = it.folders
        lead = odds_in_words(it.folders[best], (runner_up, best))
        line("Folders", "; then ".join([f"{lead}, against {runner_up}", *others]))
    for label, clues in ("Spam clues", it.spam_clues), ("Good clues", it.good_clues):
        line(label, ", ".join(f"{word} ({weight:+.2g})" for word, weight in clues.items()))
    if it.similar:
        say()
        say("The most similar messages that it has learned:")
        rows = (similar.values() for similar in it.similar)
        headings = "likeness", "learned as", "sender", "subject"
        say_table(headings, ((f"{cosine:.0%}", *rest) for cosine, *rest in rows))
    for note in it.notes:
        say()
        say(note)
