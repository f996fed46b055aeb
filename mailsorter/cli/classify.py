import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import click

from mailsorter.cli.files import Share, paths_argument, spread
from mailsorter.cli.options import account_options, chosen_account
from mailsorter.cli.output import say
from mailsorter.learning.examining import Batch, examine_stored
from mailsorter.policy.verdict import Verdict
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.memory import StoredMemory
from mailsorter.store import reading
from mailsorter.text import printable


class Classified(NamedTuple):
    name: str  # the message's place in the files
    verdict: Verdict
    spam_score: float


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

    def judge(shares: Iterable[Share]) -> Iterator[str]:
        with reading(account.store_path) as store:
            learner, memory = Learner(account, store), StoredMemory(account, store)
            for batch in map(examine_stored, shares):
                with store.snapshot():
                    judged = _classified(batch, learner, memory)
                yield "\n".join(map(_as_json if as_json else _as_line, judged))

    with closing(spread(judge, paths)) as results:
        for lines in results:
            click.echo(lines)


def _classified(batch: Batch, learner: Learner, memory: StoredMemory) -> list[Classified]:
    all_features = [examined.features for _, examined in batch]
    all_odds = learner.models.odds(all_features, defer_filing=True)
    return [
        Classified(message.name, memory.verdict_on(mail, odds), odds.spam)
        for (message, (mail, _)), odds in zip(batch, all_odds, strict=True)
    ]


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
