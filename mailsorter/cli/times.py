"""Times, as people write and read them."""

import re
import time
from datetime import datetime

import click

from mailsorter.text import plural

_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 7 * 86400}


class Moment(click.ParamType[float]):
    name = "when"

    def convert(
        self, value: str | float, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        text = str(value).strip()
        if span := re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]+?)s?", text.lower()):
            for unit, seconds in _UNITS.items():
                if unit.startswith(span[2]):
                    return max(time.time() - float(span[1]) * seconds, 0)
        try:
            return datetime.fromisoformat(text).timestamp()
        except ValueError:
            self.fail(f"{text!r} is neither a span such as 2h or 3d nor a time: 2027-01-31 18:00")


def local_time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M:%S}"


def ago(moment: float) -> str:
    seconds = max(time.time() - moment, 0)
    unit = next((unit for unit in reversed(_UNITS) if seconds >= 2 * _UNITS[unit]), "second")
    return f"{plural(int(seconds / _UNITS[unit]), unit)} ago"
