import math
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
from mailsorter.learning.envelope import Envelope
from mailsorter.learning.features import READ_LIMIT, extract
from mailsorter.learning.neighbours import most_similar
from mailsorter.mailfiles import read_messages
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.rules import Rules
from mailsorter.sorting.work import Work
from mailsorter.store import Store, reading
from mailsorter.store.records import Label
from mailsorter.text import odds_in_words

CLUES = 8
SIMILAR = 5
FOLDERS = 3


@dataclass
class Explanation:
    sender: str
    subject: str
    history: list[str] = field(default_factory=list)  # what the log says, oldest first
    verdict: str | None = None  # the one that it was given, or for a file the one that it would get
    reason: str | None = None
    spam_score: float | None = None
    spam_score_now: float | None = None
    thresholds: dict[str, float] = field(default_factory=dict)
    folders: dict[str, float] = field(default_factory=dict)  # probabilities, if it is good
    spam_clues: dict[str, float] = field(default_factory=dict)
    good_clues: dict[str, float] = field(default_factory=dict)
    similar: list[dict[str, object]] = field(default_factory=list)
    note: str | None = None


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
    explanation.thresholds = {"spam": account.rule.spam, "good": account.rule.good}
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
    note = f"This is the latest of {len(found):,} that match." if len(found) > 1 else None
    return key, Explanation(*heading, note=note)


def _of_file(account: Account, store: Store, path: Path) -> Explanation:
    messages = list(islice(read_messages(path, READ_LIMIT), 2))
    if len(messages) != 1:
        raise UsageError(f"{path} must hold one message. `classify` takes many.")
    envelope = Envelope(messages[0].raw, messages[0].size)
    explanation = Explanation(envelope.sender, envelope.subject)
    _look_into(explanation, account, store, envelope.fingerprint, messages[0].raw)
    return explanation


def _of_known(account: Account, store: Store, key: bytes, explanation: Explanation) -> Explanation:
    for event in store.events.about(key):
        explanation.history.append(f"{local_time(event.time)}  {event.deed}")
        if event.outcome:
            explanation.verdict, explanation.reason = event.outcome, event.reason
            explanation.spam_score, explanation.folders = event.score, _likeliest(event.folder_odds)
    try:
        _look_into(explanation, account, store, key, _download(account, store, key))
    except MailsorterError as error:
        explanation.note = f"There are no clues to show: {error}"
    return explanation


def _download(account: Account, store: Store, key: bytes) -> bytes:
    for message in store.messages.with_keys([key]):
        # It may be in Trash, which is never a message's place.
        if live := next((copy for copy in message.copies if copy.is_live), None):
            with connect(account, read_only=True) as session:
                work = Work(account, session, store, time.time())
                for _, raw in work.download([message._replace(place=live.folder)]):
                    return raw
    raise MailsorterError("the message is no longer where it was last seen.")


def _look_into(
    explanation: Explanation, account: Account, store: Store, key: bytes, raw: bytes
) -> None:
    """Add what today's model makes of the message."""
    learner, features = Learner(account, store), extract(raw)
    (odds,) = learner.odds([features])
    explanation.spam_score_now = odds.spam
    if explanation.verdict is None:
        verdict = Rules(account, store).verdict_on(Envelope(raw), odds)
        explanation.verdict, explanation.reason = verdict.category, verdict.reason
        explanation.spam_score, explanation.folders = odds.spam, _likeliest(odds.folders)
    clues = strongest_clues(raw, learner.spam, CLUES)
    explanation.spam_clues = {word: weight for word, weight in clues if weight > 0}
    explanation.good_clues = {word: weight for word, weight in reversed(clues) if weight < 0}
    others = [lesson for lesson in store.lessons.all() if lesson.key != key]
    for lesson, cosine in most_similar(features, others, SIMILAR):
        category = Label(lesson.spam, lesson.folder, lesson.source).category
        heading = store.lessons.heading(lesson.key)._asdict()
        explanation.similar.append({"cosine": round(cosine, 2), "learned_as": category, **heading})


def _likeliest(log_odds: Mapping[str, float]) -> dict[str, float]:
    best = nlargest(FOLDERS, log_odds, key=log_odds.__getitem__)
    return {folder: math.exp(log_odds[folder]) for folder in best}


def _show(it: Explanation) -> None:
    def line(label: str, text: str | None) -> None:
        if text:
            say(f"{label:<12}{text}")

    line("From", it.sender)
    line("Subject", it.subject)
    for entry in it.history:
        line("Log", entry)
    line("Verdict", it.verdict and f"{it.verdict}: {it.reason}")
    if it.spam_score is not None:
        then = odds_in_words(it.spam_score)
        now = then if it.spam_score_now is None else odds_in_words(it.spam_score_now)
        line("Odds", then if now == then else f"{then} at the time, and {now} now")
    line("Thresholds", ", ".join(f"{name} needs {n:g} to 1" for name, n in it.thresholds.items()))
    line("Folders", ", ".join(f"{name} {share:.0%}" for name, share in it.folders.items()))
    line("Spam clues", ", ".join(it.spam_clues))
    line("Good clues", ", ".join(it.good_clues))
    if it.similar:
        say()
        rows = (similar.values() for similar in it.similar)
        say_table(("likeness", "learned as", "sender", "subject"), map(list, rows))
    if it.note:
        say()
        say(it.note)
