import json
from pathlib import Path

import click

from mailsorter.actions.classify import Classified, classified
from mailsorter.cli.files import paths_argument, read_batches
from mailsorter.cli.options import account_options, chosen_account
from mailsorter.cli.output import say
from mailsorter.sorting.learner import Learner
from mailsorter.store import reading
from mailsorter.text import printable


@click.command()
@account_options
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object on each line.")
@paths_argument
def classify(
    config_path: Path | None, account_name: str | None, as_json: bool, paths: tuple[Path, ...]
) -> None:
    """Judge .eml files, mbox files and Maildirs, with no server. `-` is standard input.

    Each line has the verdict (spam, unknown, good or a folder), the log odds of spam and the
    message's place in the files, with tabs between.

    \b
    Examples:
      mailsorter classify suspicious.eml
      mailsorter classify --json ~/Maildir
    """
    account = chosen_account(config_path, account_name)
    with reading(account.store_path) as store:
        if missing := Learner(account, store).spam.waiting_for():
            say(f"Still learning: spam sorting waits for {missing}.", to_stderr=True)
        for judged in classified(read_batches(paths), account, store):
            click.echo("\n".join(map(_as_json if as_json else _as_line, judged)))


def _as_json(one: Classified) -> str:
    verdict = one.verdict
    record = {
        "message": one.name,
        "verdict": verdict.outcome,
        "folder": verdict.folder if verdict.outcome.is_wanted else None,
        "spam_score": one.spam_score,
        "rule": verdict.rule,
        "reason": verdict.reason,
    }
    return json.dumps(record)


def _as_line(one: Classified) -> str:
    return f"{printable(one.verdict.category)}\t{one.spam_score:+.2f}\t{printable(one.name)}"
