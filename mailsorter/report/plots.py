"""Where each bar and label of a plot goes, in percent of its width and height."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import count

from mailsorter.report.figures import BIN, REACH
from mailsorter.text import odds_in_words

DATES_SHOWN = 5  # as many as fit on a phone
ODDS_SHOWN = (50, 10_000)

Counts = Mapping[str, int]


@dataclass(frozen=True)
class Column:
    title: str
    heights: dict[str, float]
    overflow: int | None  # its count, if it is too tall to be shown whole


@dataclass(frozen=True)
class Plot:
    kinds: Sequence[str]
    top: int
    columns: list[Column]
    ticks: dict[float, str]
    lines: dict[str, float] = field(default_factory=dict)


def plot_days(days: Mapping[str, Counts], kinds: Sequence[str]) -> Plot:
    names = [day_name(date.fromisoformat(day)) for day in days]
    top = _top(list(days.values()), kinds)
    step = math.ceil(len(days) / DATES_SHOWN)
    return Plot(
        kinds,
        top,
        [_column(name, one, kinds, top) for name, one in zip(names, days.values(), strict=True)],
        {100 * (n + 0.5) / len(days): names[n] for n in range(step // 2, len(days), step)},
    )


def plot_scores(
    bins: Mapping[float, Counts], kinds: Sequence[str], thresholds: Mapping[str, float]
) -> Plot:
    # The two end bins hold all the plain cases, and would dwarf the ones that matter.
    top = _top(list(bins.values())[1:-1], kinds)
    names = [f"about {odds_in_words(start + BIN / 2)}" for start in bins]
    names[0], names[-1] = "surely good", "surely spam"
    ticks = {_across(side * math.log(n)): f"{n:,}:1" for n in ODDS_SHOWN for side in (-1, 1)}
    return Plot(
        kinds,
        top,
        [_column(name, one, kinds, top) for name, one in zip(names, bins.values(), strict=True)],
        ticks | {_across(0): "even"},
        {
            "good": _across(-math.log(thresholds["good"])),
            "spam": _across(math.log(thresholds["spam"])),
        },
    )


def day_name(day: date) -> str:
    return f"{day.day} {day:%b}"


def _column(name: str, counts: Counts, kinds: Sequence[str], top: int) -> Column:
    present = {kind: counts[kind] for kind in kinds if counts[kind]}
    total = sum(present.values())
    return Column(
        f"{name}: {', '.join(f'{n:,} {kind}' for kind, n in present.items()) or 'none'}",
        {kind: 100 * n / max(top, total) for kind, n in present.items()},
        total if total > top else None,
    )


def _top(columns: Sequence[Counts], kinds: Sequence[str]) -> int:
    """A round number that the tallest column fits under, and whose half is whole."""
    tallest = max(sum(counts[kind] for kind in kinds) for counts in columns)
    round_numbers = (digit * 10**power for power in count() for digit in (2, 3, 4, 5, 6, 8, 10))
    return int(next(number for number in round_numbers if number >= tallest and number % 2 == 0))


def _across(score: float) -> float:
    return 50 + 50 * min(max(score / REACH, -1), 1)
