"""What the models make of a message."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple


class HoldReason(StrEnum):
    UNLIKE_SPAM = "it is not much like any spam that has been learned"
    LANGUAGE = "its language has been seen mostly in spam, and it is not much like that spam"
    NO_TEXT = "it has no text that can be read"
    FEW_GOOD = "too little good mail has been learned to set against the spam"


class Hold(NamedTuple):
    """The odds of spam are not to be taken at face value."""

    reason: HoldReason
    spam: float  # the log odds that the verdict is to go by


class Deferred(Mapping[str, float]):
    """The odds of each folder, worked out for several messages when the first of them is read."""

    def __init__(self, work_out: Callable[[], Sequence[Mapping[str, float]]], number: int) -> None:
        self._work_out, self._number = work_out, number

    @cached_property
    def _odds(self) -> Mapping[str, float]:
        return self._work_out()[self._number]

    def __getitem__(self, folder: str) -> float:
        return self._odds[folder]

    def __iter__(self) -> Iterator[str]:
        return iter(self._odds)

    def __len__(self) -> int:
        return len(self._odds)


@dataclass(frozen=True, slots=True)
class Odds:
    """What the models make of one message, in natural logarithms."""

    spam: float  # log odds of spam against good
    spam_ready: bool = True
    folders: Mapping[str, float] = field(default_factory=dict)  # log probability, if it is good
    filing_ready: bool = False
    hold: Hold | None = None
    hold_if_notice: Hold | None = None  # The models do not know what kind of mail it is.

    @property
    def spam_after_hold(self) -> float:
        return self.hold.spam if self.hold else self.spam

    @property
    def may_be_junked(self) -> bool:
        return not (self.hold and self.hold.reason in (HoldReason.NO_TEXT, HoldReason.FEW_GOOD))
