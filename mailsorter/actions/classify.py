"""Verdicts on mail files, by an account's models and rules. Nothing is learned or moved."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mailsorter.config import Account
from mailsorter.learning.examining import Batch
from mailsorter.policy.verdict import Verdict
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.rules import AccountRules
from mailsorter.store import Store


class Classified(NamedTuple):
    name: str  # the message's place in the files
    verdict: Verdict
    spam_score: float


def classified(
    batches: Iterable[Batch], account: Account, store: Store
) -> Iterator[list[Classified]]:
    learner, rules = Learner(account, store), AccountRules(account, store)
    for batch in batches:
        with store.snapshot():
            all_features = [examined.features for _, examined in batch]
            all_odds = learner.models.odds(all_features, defer_filing=True)
            judged = [
                Classified(message.name, rules.verdict_on(headers, odds, traits), odds.spam)
                for (message, (headers, _, traits)), odds in zip(batch, all_odds, strict=True)
            ]
        yield judged
