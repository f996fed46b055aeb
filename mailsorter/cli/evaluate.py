"""`evaluate`: replay a corpus or a mailbox, and say how well it would have been sorted."""

import csv
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from mailsorter.cli.options import account_options, chosen_account, json_option
from mailsorter.cli.output import say, say_json, say_table, with_progress
from mailsorter.errors import UsageError
from mailsorter.evaluate.account import Judged
from mailsorter.evaluate.measures import Band, Measures, Sorting, measure
from mailsorter.evaluate.replay import MODELS, replay
from mailsorter.mail.content import READ_LIMIT
from mailsorter.mail.files import read_corpus
from mailsorter.policy.case import Policy
from mailsorter.policy.verdict import Outcome, Thresholds
from mailsorter.text import plural, printable
lazy from mailsorter.actions.corpus import read_mailbox  # A corpus needs no IMAP.

SPAM_COLUMNS = ("good junked", "spam missed", "unknown")
FILING_COLUMNS = ("filed", "filed right")


@click.command()
@click.argument(
    "corpus",
    metavar="[DIR]",
    required=False,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option(
    "--model",
    type=click.Choice([*MODELS, "all"], case_sensitive=False),
    default="bayes",
    help="bayes is the daemon's own, and the default. all sets it beside the textbook models.",
)
@click.option(
    "--scores",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write a CSV file with a row for each message.",
)
@json_option
@account_options
def evaluate(
    corpus: Path | None,
    model: str,
    scores: Path | None,
    as_json: bool,
    config_path: Path | None,
    account_name: str | None,
) -> None:
    """Measure accuracy on a corpus or on your own mailbox, changing nothing.

    From an empty model, each message is judged and then learned, oldest first. DIR holds a
    <Folder>.mbox for each folder: Junk is spam, Bulk is bulk mail, INBOX is good mail that stays,
    and the others are good mail to be filed. With no DIR, it replays the mailbox of the account in
    the config. Given DIR and an account, it uses that account's rules and thresholds.

    \b
    Examples:
      mailsorter evaluate --account pat            how it would do on your own mail
      mailsorter evaluate corpus --scores out.csv
      mailsorter evaluate corpus --model all
    """
    if scores and model == "all":
        raise UsageError("--scores holds one model's scores, so it cannot go with --model all.")
    if scores and not scores.parent.is_dir():
        raise UsageError(f"Cannot write {scores}: there is no folder {scores.parent}.")
    mail, policy = _mail(corpus, config_path, account_name)
    thresholds, results = policy.thresholds, {}
    for name in MODELS if model == "all" else [model]:
        judged = list(with_progress(replay(mail, policy, name), name, len(mail)))
        results[name] = measure(judged, thresholds)
        if scores:
            _write_scores(scores, judged, thresholds)
    if as_json:
        figures = [{"model": name, **asdict(measures)} for name, measures in results.items()]
        say_json(figures if model == "all" else figures[0])
        return
    _say_summary(results)
    if model != "all":
        say_details(results[model])
    if policy.bulk_folder and not corpus:
        say()
        say("Unread mail in the inbox is not replayed, so the figures for bulk leave it out.")
        say("`mailsorter run --once --backlog --dry-run` shows where it would go.")


def _mail(
    corpus: Path | None, config_path: Path | None, account_name: str | None
) -> tuple[list[tuple[str, bytes]], Policy]:
    if corpus and (config_path or account_name):
        return read_corpus(corpus, READ_LIMIT), chosen_account(config_path, account_name).policy()
    if corpus:
        return read_corpus(corpus, READ_LIMIT), Policy()

    account = chosen_account(config_path, account_name)
    if not (mail := read_mailbox(account)):
        raise UsageError(f"{account.name} has no read mail and no spam to replay.")
    return mail, account.policy()


def _write_scores(path: Path, judged: Sequence[Judged], thresholds: Thresholds) -> None:
    try:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["folder", "best", "verdict", "spam_score"])
            for one in judged:
                folders = one.folder, one.best, one.destination(thresholds) or Outcome.UNKNOWN
                writer.writerow([*map(_as_text, folders), one.odds.spam])
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    cell = printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _say_summary(results: dict[str, Measures]) -> None:
    first = next(iter(results.values()))
    good = plural(first.good, "good message")
    if first.folders > 1:
        good += f" in {first.folders:,} folders"
    say(f"Replayed {good}, and {f'{first.spam:,}' if first.spam else 'no'} spam.")
    if first.spam and first.warming_up:
        say(f"The first {first.warming_up:,} came before it had learned enough to junk any.")
    say()
    rows = [
        [
            name,
            "-" if one.roca_percent is None else f"{one.roca_percent:.3f}",
            *_spam_cells(one.sorting),
            _percent(one.best_guess_right),
            *_filing_cells(one.sorting),
        ]
        for name, one in results.items()
    ]
    say_table(["model", "1-ROCA%", *SPAM_COLUMNS, "best guess right", *FILING_COLUMNS], rows)
    if first.spam:
        say()
        for name, one in results.items():
            if new := one.first_time:
                say(
                    f"Of {plural(new.messages, 'good message')} from first-time senders, {name} "
                    f"junked {new.junked:,} and sent {new.unknown:,} to the unknown folder."
                )
        say("1-ROCA% is how often a good message outscores a spam. Lower is better.")


def say_details(measures: Measures) -> None:
    if bulk := measures.bulk:
        say()
        moved = f"Of {plural(bulk.messages, 'bulk message')}, {_percent(bulk.share_moved)} went"
        others = bulk.other_good_moved
        say(
            f"{moved} to the bulk folder, with {plural(others, 'other good message')}."
            if bulk.messages
            else f"It took {plural(others, 'good message')} for bulk."
        )
    tables: dict[tuple[str, ...], list[list[object]]] = {
        ("decided by", "messages", "right"): [
            [rule, f"{one.messages:,}", _percent(one.right / one.messages)]
            for rule, one in measures.by_rule.items()
        ],
        ("spam threshold", *SPAM_COLUMNS): [
            [bar, *_spam_cells(one)] for bar, one in measures.by_spam_threshold.items()
        ],
        ("folder threshold", *FILING_COLUMNS): [
            [bar, *_filing_cells(one)] for bar, one in measures.by_folder_threshold.items()
        ],
        ("odds of spam or good", "guesses", "promised", "right"): _band_rows(
            measures.spam_calibration
        ),
        ("odds of a folder", "guesses", "promised", "right"): _band_rows(
            measures.filing_calibration
        ),
    }
    for headings, rows in tables.items():
        if rows:
            say()
            say_table(headings, rows)
    if measures.spam_calibration or measures.filing_calibration:
        say()
        say("If the odds are true, as many guesses are right as were promised.")


def _band_rows(bands: Sequence[Band]) -> list[list[object]]:
    return [
        [
            f"from {one.least_odds:g} to 1",
            f"{one.guesses:,}",
            _percent(one.promised),
            _percent(one.right),
        ]
        for one in bands
    ]


def _spam_cells(one: Sorting) -> list[object]:
    return [f"{one.good_junked:,}", f"{one.spam_missed:,}", _percent(one.share_unknown)]


def _filing_cells(one: Sorting) -> list[object]:
    return [_percent(one.share_filed), _percent(one.filed_right)]


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
