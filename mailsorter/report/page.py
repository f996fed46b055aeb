"""Figures -> HTML. Every value is escaped, since senders and subjects come from strangers."""

import math

from jinja2 import Environment, PackageLoader, StrictUndefined

from mailsorter.report.figures import BIN, REACH, Figures
from mailsorter.text import odds_in_words, printable


def render(figures: Figures) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {
        "thousands": "{:,}".format,
        "odds": odds_in_words,
        "extract": lambda key, counts: counts[key],
        "printable": printable,
    }
    return environment.get_template("page.html").render(
        it=figures,
        bins=[(f"about {odds_in_words(one['from'] + BIN / 2)}", one) for one in figures.scores],
        spam_line=_percent_across(math.log(figures.thresholds["spam"])),
        good_line=_percent_across(-math.log(figures.thresholds["good"])),
    )


def _percent_across(score: float) -> float:
    return round(50 + 50 * min(max(score / REACH, -1), 1), 2)
