"""What the models make of a message."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Odds:
    """What the models make of one message, in natural logarithms."""

    spam: float  # log odds of spam against good
    spam_ready: bool = True
    folders: Mapping[str, float] = field(default_factory=dict)  # log probability, if it is good
    filing_ready: bool = False
