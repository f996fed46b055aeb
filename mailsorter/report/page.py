"""Figures -> HTML. Every value is escaped, since senders and subjects come from strangers."""

from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined

from mailsorter.report.figures import Figures
from mailsorter.report.plots import day_name, plot_days, plot_scores
from mailsorter.text import odds_in_words, plural, printable

OUTCOMES = ("good", "bulk", "unknown", "spam")


def render(figures: Figures) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "thousands": "{:,}".format,
        "percent": "{:.1%}".format,
        "odds": odds_in_words,
        "plural": plural,
        "printable": printable,
        "day": lambda moment: day_name(date.fromtimestamp(moment)),
    }
    has_bulk = figures.bulk_folder or figures.totals["bulk"]
    kinds = [outcome for outcome in OUTCOMES if outcome != "bulk" or has_bulk]
    return environment.get_template("page.html").render(
        it=figures,
        judged=sum(figures.totals[outcome] for outcome in OUTCOMES),
        sorted=plot_days(figures.days, kinds),
        corrected=plot_days(figures.days, ["corrected"]),
        scores=plot_scores(figures.scores, [*kinds, "corrected"], figures.thresholds),
    )
