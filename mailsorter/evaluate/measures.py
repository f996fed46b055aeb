"""The figures that a replay is judged by. A share is from 0 to 1, or None if it is of nothing."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mailsorter.evaluate.account import BULK, JUNK, Judged
from mailsorter.mail.folders import INBOX
from mailsorter.policy.verdict import Rule, Thresholds

OTHER_THRESHOLDS = (1, 3, 9, 12, 30, 100, 1000)
# Bands of odds. One is centred on 9 to 1.
BANDS = (1, 2, 4.5, 18, 100, 1000, math.inf)


@dataclass(frozen=True, slots=True)
class Sorting:
    """Where the mail would end up under one set of thresholds."""

    good_junked: int
    spam_missed: int  # not junked: in the unknown folder or among the good mail
    share_unknown: float | None  # of all mail
    share_filed: float | None  # of the good mail
    filed_right: float | None  # of all that was filed, spam included


@dataclass(frozen=True, slots=True)
class FirstTime:
    """What became of the good mail from senders who had not written before."""

    messages: int
    junked: int
    unknown: int


@dataclass(frozen=True, slots=True)
class Bulk:
    messages: int  # that are bulk
    share_moved: float | None  # of those, to the bulk folder
    other_good_moved: int


@dataclass(frozen=True, slots=True)
class Decided:
    """The verdicts of one rule."""

    messages: int
    right: int


@dataclass(frozen=True, slots=True)
class Band:
    """The guesses made at odds from `least_odds` up to the next band's."""

    least_odds: float
    guesses: int
    promised: float  # the share that should be right, if the odds are true
    right: float


@dataclass(frozen=True, slots=True)
class Measures:
    good: int
    spam: int
    folders: int  # of good mail
    warming_up: int  # judged before spam sorting began
    roca_percent: float | None  # 1-ROCA%
    best_guess_right: float | None  # of the good mail, if it has several folders
    sorting: Sorting
    first_time: FirstTime | None
    bulk: Bulk | None
    by_rule: dict[Rule, Decided]
    by_spam_threshold: dict[float, Sorting]
    by_folder_threshold: dict[float, Sorting]
    spam_calibration: list[Band]
    filing_calibration: list[Band]


def measure(judged: Sequence[Judged], thresholds: Thresholds) -> Measures:
    good = [one for one in judged if one.folder != JUNK]
    spam = [one for one in judged if one.folder == JUNK]
    fileable = [one for one in good if one.folder != BULK]
    folders = {one.folder for one in fileable}
    files = len(folders) > 1
    new = [one.destination(thresholds) for one in good if one.first_time]

    def sorting_at(categories: set[str]) -> dict[float, Sorting]:
        choices = {
            bar: {**thresholds.chosen, **dict.fromkeys(categories, bar)} for bar in OTHER_THRESHOLDS
        }
        return {bar: sorting(judged, replace(thresholds, chosen=c)) for bar, c in choices.items()}

    return Measures(
        good=len(good),
        spam=len(spam),
        folders=len(folders),
        warming_up=sum(not one.odds.spam_ready for one in judged),
        roca_percent=roca_percent([one.odds.spam for one in good], [one.odds.spam for one in spam]),
        best_guess_right=_share([one.best == one.folder for one in fileable]) if files else None,
        sorting=sorting(judged, thresholds),
        first_time=FirstTime(len(new), new.count(JUNK), new.count(None)) if new else None,
        bulk=bulk(good, thresholds),
        by_rule=by_rule(judged, thresholds),
        by_spam_threshold=sorting_at({"spam"}) if spam else {},
        by_folder_threshold=sorting_at(folders - {INBOX}) if files else {},
        spam_calibration=spam_calibration(judged),
        filing_calibration=filing_calibration(judged),
    )


def roca_percent(good: Sequence[float], spam: Sequence[float]) -> float | None:
    """How often a good message outscores a spam, in percent. A tie counts as half."""
    if not (good and spam):
        return None
    ranked = np.sort(spam)
    twice = ranked.searchsorted(good, side="left") + ranked.searchsorted(good, side="right")
    return 50 * int(twice.sum()) / (len(good) * len(spam))


def sorting(judged: Sequence[Judged], thresholds: Thresholds) -> Sorting:
    moves = [(one.folder, one.destination(thresholds)) for one in judged]
    stays = (INBOX, JUNK, BULK, None)
    return Sorting(
        good_junked=sum(folder != JUNK and end == JUNK for folder, end in moves),
        spam_missed=sum(folder == JUNK and end != JUNK for folder, end in moves),
        share_unknown=_share([end is None for _, end in moves]),
        share_filed=_share(
            [end not in stays for folder, end in moves if folder not in (JUNK, BULK)]
        ),
        filed_right=_share([end == folder for folder, end in moves if end not in stays]),
    )


def bulk(good: Sequence[Judged], thresholds: Thresholds) -> Bulk | None:
    if not any(one.case.policy.bulk_folder for one in good):
        return None
    moves = [(one.folder == BULK, one.destination(thresholds) == BULK) for one in good]
    moved = [is_moved for is_bulk, is_moved in moves if is_bulk]
    return Bulk(len(moved), _share(moved), moves.count((False, True)))


def by_rule(judged: Sequence[Judged], thresholds: Thresholds) -> dict[Rule, Decided]:
    outcomes = defaultdict(list)
    for one in judged:
        outcomes[one.verdict(thresholds).rule].append(one.destination(thresholds) == one.folder)
    return {
        rule: Decided(len(outcomes[rule]), sum(outcomes[rule])) for rule in Rule if rule in outcomes
    }


def spam_calibration(judged: Sequence[Judged]) -> list[Band]:
    ready = [(one.odds.spam, one.folder == JUNK) for one in judged if one.odds.spam_ready]
    return _bands([(abs(score), (score > 0) == spam) for score, spam in ready])


def filing_calibration(judged: Sequence[Judged]) -> list[Band]:
    """The odds are the best folder's against the runner-up, which thresholds apply to."""
    guesses = []
    for one in judged:
        if one.odds.filing_ready and one.folder not in (JUNK, BULK):
            runner_up, best = sorted(one.odds.folders.values())[-2:]
            guesses.append((best - runner_up, one.odds.folders.get(one.folder) == best))
    return _bands(guesses)


def _bands(guesses: Sequence[tuple[float, bool]]) -> list[Band]:
    """A guess is its log odds, and whether it was right."""
    bands = []
    for least, most in pairwise(BANDS):
        if inside := [one for one in guesses if math.log(least) <= one[0] < math.log(most)]:
            promised, right = np.mean([(1 / (1 + math.exp(-x)), hit) for x, hit in inside], axis=0)
            bands.append(Band(least, len(inside), float(promised), float(right)))
    return bands


def _share(outcomes: Sequence[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
