from dataclasses import asdict
from pathlib import Path

import click

from mailsorter.actions.explain import Explanation, explain_file, explain_known
from mailsorter.cli.options import (
    Search,
    account_options,
    chosen_account,
    json_option,
    search_options,
)
from mailsorter.cli.output import say, say_json, say_table
from mailsorter.errors import MailsorterError
from mailsorter.store import Store, reading
from mailsorter.text import odds_in_words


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
            explanation = explain_file(account, store, search.file)
        else:
            explanation = explain_known(account, store, *_find(store, search))
    if as_json:
        say_json(asdict(explanation))
    else:
        _show(explanation)


def _find(store: Store, search: Search) -> tuple[bytes, Explanation]:
    if entry := search.numbered(store):
        return entry.key, Explanation(entry.sender, entry.subject)
    headings = [(e.key, (e.sender, e.subject)) for e in store.log.newest_first() if e.key]
    headings += reversed(store.lessons.headings().items())
    found = {key: heading for key, heading in headings if search.finds(*heading)}
    if not found:
        raise MailsorterError("no message in the log or the lessons matches.")
    key, heading = next(iter(found.items()))
    notes = [f"This is the latest of {len(found):,} that match."] if len(found) > 1 else []
    return key, Explanation(*heading, notes=notes)


def _show(it: Explanation) -> None:
    def line(label: str, text: str | None) -> None:
        if text:
            say(f"{label:<13}{text}")

    line("From", it.sender)
    line("Subject", it.subject)
    for number, logged in enumerate(it.history):
        line("" if number else "Log", logged)
    line("Learned as", it.lesson)
    line("Sender", it.settled and f"settled on {it.settled}, by your drag: {it.settled_as}")
    line("Kind", it.kind)
    line("Verdict" if it.judged else "Verdict now", it.verdict and f"{it.verdict}: {it.reason}")
    if it.spam_score is not None:
        then = odds_in_words(it.spam_score)
        now = then if it.spam_score_now is None else odds_in_words(it.spam_score_now)
        line("Spam odds", then if now == then else f"{then} at the time, and {now} now")
    elif it.spam_score_now is not None:  # A rule decided before the text was read.
        line("Spam odds", f"{odds_in_words(it.spam_score_now)} now")
    if it.spam_score_held is not None:
        line("Held back", f"to {odds_in_words(it.spam_score_held)}, because {it.held_back}")
    line("Thresholds", ", ".join(f"{name} needs {n:g} to 1" for name, n in it.thresholds.items()))
    if len(it.folders) > 1:
        best, runner_up, *others = it.folders
        lead = odds_in_words(it.folders[best], (runner_up, best))
        line("Folders", "; then ".join([f"{lead}, against {runner_up}", *others]))
        for number, clue in enumerate(it.folder_clues):
            line("" if number else "Folder clues", clue)
    for clue in it.bulk_clues:
        line("Evidence now", None if clue in (it.reason or "") else clue)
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
