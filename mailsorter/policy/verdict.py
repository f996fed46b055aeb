"""Verdicts, and the threshold rule.

A category wins only if it is `threshold` times as likely as every other.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from mailsorter.mail.mailbox import INBOX

SPAM_THRESHOLD = 9.0  # On the spam corpora, about one good message in a thousand passes it.
GOOD_THRESHOLD = 1.0
FOLDER_THRESHOLD = 12.0  # It files about two good messages in five, 96% of them rightly.


class Outcome(StrEnum):
    SPAM = "spam"
    UNKNOWN = "unknown"
    GOOD = "good"


class Rule(StrEnum):
    """Which rule decided."""

    REPLY = "reply"
    ALLOW = "allow"
    BLOCK = "block"
    TRUST = "trust"
    SPAM = "spam"
    THREAD = "thread"
    FILING = "filing"
    DEFAULT = "default"


@dataclass(frozen=True, slots=True)
class Verdict:
    rule: Rule
    outcome: Outcome
    reason: str
    folder: str = INBOX  # where good mail goes

    @property
    def category(self) -> str:
        return self.outcome if self.folder == INBOX else self.folder


@dataclass(frozen=True, slots=True)
class Thresholds:
    chosen: Mapping[str, float] = field(default_factory=dict)  # "spam", "good" or a folder
    unfiled_is_unknown: bool = False

    @property
    def spam(self) -> float:
        return self.chosen.get("spam", SPAM_THRESHOLD)

    @property
    def good(self) -> float:
        return self.chosen.get("good", GOOD_THRESHOLD)

    def folder(self, name: str) -> float:
        return self.chosen.get(name, GOOD_THRESHOLD if name == INBOX else FOLDER_THRESHOLD)
