import json
from pathlib import Path

import click

from mailsorter.cli.files import paths_argument, read_batches
from mailsorter.cli.options import account_options, chosen_account
from mailsorter.cli.output import say
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.rules import Rules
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
        learner, rules = Learner(account, store), Rules(account, store)
        if missing := learner.spam.waiting_for():
            say(f"Still learning: spam sorting waits for {missing}.", to_stderr=True)
        for batch in read_batches(paths):
            lines = []
            all_odds = learner.odds([examined.features for _, examined in batch])
            for (message, (headers, _, traits)), odds in zip(batch, all_odds, strict=True):
                name, verdict = message.name, rules.verdict_on(headers, odds, traits)
                if as_json:
                    record = {
                        "message": name,
                        "verdict": verdict.outcome,
                        "folder": verdict.folder if verdict.outcome.is_wanted else None,
                        "spam_score": odds.spam,
                        "rule": verdict.rule,
                        "reason": verdict.reason,
                    }
                    lines.append(json.dumps(record))
                else:
                    category = printable(verdict.category)
                    lines.append(f"{category}\t{odds.spam:+.2f}\t{printable(name)}")
            click.echo("\n".join(lines))
