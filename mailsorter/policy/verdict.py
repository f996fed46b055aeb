"""Verdicts, and the threshold rule.

A category wins only if it is `threshold` times as likely as every other.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from mailsorter.mail.folders import INBOX, matches

CATEGORIES = ("spam", "good", "bulk")  # Any other is a folder.

SPAM_THRESHOLD = 9.0  # On the spam corpora, about one good message in a thousand passes it.
GOOD_THRESHOLD = 1.0
BULK_THRESHOLD = 2.0  # One unread mailing passes it, if none was read.
FOLDER_THRESHOLD = 12.0  # It files about half of the good mail, 96% of that rightly.


class Outcome(StrEnum):
    SPAM = "spam"
    UNKNOWN = "unknown"
    GOOD = "good"
    BULK = "bulk"

    @property
    def is_wanted(self) -> bool:
        return self in (Outcome.GOOD, Outcome.BULK)


class Rule(StrEnum):
    """Which rule decided."""

    OWNERS = "rule"
    REPLY = "reply"
    ALLOW = "allow"
    BLOCK = "block"
    SETTLED = "settled"
    TRUST = "trust"
    SPAM = "spam"
    THREAD = "thread"
    FILING = "filing"
    BULK = "bulk"
    DEFAULT = "default"


@dataclass(frozen=True, slots=True)
class Verdict:
    rule: Rule
    outcome: Outcome
    reason: str
    folder: str = INBOX  # where good or bulk mail goes
    odds: float | None = None  # the log odds that decided: of spam, of bulk, or the folder's lead
    once_read: str = ""  # with `file_when: read`, the folder that it is to be filed in later

    @property
    def category(self) -> str:
        is_moved = self.outcome is not Outcome.SPAM and self.folder != INBOX
        return self.folder if is_moved else self.outcome


@dataclass(frozen=True, slots=True)
class Thresholds:
    chosen: Mapping[str, float] = field(default_factory=dict)  # by one of `CATEGORIES` or a folder
    unfiled_is_unknown: bool = False
    former_names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of renamed folders

    @property
    def spam(self) -> float:
        return self.chosen.get("spam", SPAM_THRESHOLD)

    @property
    def good(self) -> float:
        return self.chosen.get("good", GOOD_THRESHOLD)

    @property
    def bulk(self) -> float:
        return self.chosen.get("bulk", BULK_THRESHOLD)

    def folder(self, name: str) -> float:
        """It is set by the folder's name in any case, or failing that by a wildcard."""
        names = name, *self.former_names.get(name, ())
        keys = [key for key in self.chosen if key not in CATEGORIES]
        if fitting := [key for key in keys if any(matches(key, one) for one in names)]:
            fitting.sort(key=lambda key: ("*" not in key, key == name))
            return self.chosen[fitting[-1]]
        return GOOD_THRESHOLD if name == INBOX else FOLDER_THRESHOLD
