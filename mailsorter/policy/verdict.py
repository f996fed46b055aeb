"""The threshold rule: a category wins only if it is `threshold` times as likely as every other."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from mailsorter.learning.odds import Odds
from mailsorter.mail.mailbox import INBOX

SPAM_THRESHOLD = 9.0  # On the spam corpora, about one good message in a thousand passes it.
GOOD_THRESHOLD = 1.0
FOLDER_THRESHOLD = 12.0  # It files about two good messages in five, 96% of them rightly.


class Outcome(StrEnum):
    SPAM = "spam"
    UNKNOWN = "unknown"
    GOOD = "good"


@dataclass(frozen=True, slots=True)
class Verdict:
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


def decide(
    odds: Odds, thresholds: Thresholds, *, trust: str | None = None, thread: str | None = None
) -> Verdict:
    """Turn odds into a verdict.

    `trust` says why the sender cannot be sent to the spam or unknown folder, and `thread` names
    the `file_into` folder that holds the message which this one answers.
    """
    if not (odds.spam_ready or odds.filing_ready):
        return Verdict(Outcome.GOOD, "still learning")
    if odds.spam_ready and not trust:
        if odds.spam >= math.log(thresholds.spam):
            return Verdict(Outcome.SPAM, f"spam passed its threshold of {thresholds.spam:g} to 1")
        if -odds.spam < math.log(thresholds.good):
            bars = f"spam ({thresholds.spam:g} to 1) nor good ({thresholds.good:g} to 1)"
            return Verdict(Outcome.UNKNOWN, f"neither {bars} passed its threshold")
    if thread:
        return Verdict(Outcome.GOOD, "it follows its thread", thread)
    if odds.filing_ready:
        best, runner_up = sorted(odds.folders, key=odds.folders.__getitem__, reverse=True)[:2]
        bar = thresholds.folder(best)
        if odds.folders[best] - odds.folders[runner_up] >= math.log(bar):
            passed = f"{best} passed its threshold of {bar:g} to 1"
            return Verdict(Outcome.GOOD, f"{trust}, and {passed}" if trust else passed, best)
        if thresholds.unfiled_is_unknown and not trust:
            return Verdict(Outcome.UNKNOWN, "good, but no folder passed its threshold")
    if not odds.spam_ready:
        return Verdict(Outcome.GOOD, trust or "still learning what spam is")
    passed = f"good passed its threshold of {thresholds.good:g} to 1"
    return Verdict(Outcome.GOOD, trust or passed)
