"""All that a rule may look at, and what it may answer besides a verdict."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from mailsorter.learning.odds import Odds
from mailsorter.mail.kinds import Mail
from mailsorter.policy.owner_rules import OwnerRule, RuleIndex
from mailsorter.policy.sender import Record
from mailsorter.policy.verdict import Rule, Thresholds


@dataclass(frozen=True)
class Policy:
    """What the owner has set in the config."""

    thresholds: Thresholds = field(default_factory=Thresholds)
    allow: frozenset[str] = frozenset()
    block: frozenset[str] = frozenset()
    rules: tuple[OwnerRule, ...] = ()
    bulk_folder: str | None = None
    file_when_read: bool = False
    takes_all_mailings: bool = False

    @cached_property
    def rule_index(self) -> RuleIndex:
        return RuleIndex(self.rules)

    @cached_property
    def filing_at_once(self) -> Policy:
        return replace(self, file_when_read=False)


class Protection(NamedTuple):
    """A reason why a message may not go to the spam or the unknown folder."""

    rule: Rule
    reason: str
    only_from_spam: bool = False  # It may still go to the unknown folder.


class Case(NamedTuple):
    policy: Policy
    mail: Mail
    record: Record = Record()
    odds: Odds | None = None  # None if the models have not been asked
    is_own: Callable[[str], bool] = lambda address: False  # of the owner's addresses
    protection: Protection | None = None  # the first that an earlier rule gave
