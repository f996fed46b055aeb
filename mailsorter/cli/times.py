"""Times, as people write and read them."""

import re
import time
from contextlib import suppress
from datetime import date, datetime, timedelta

import click

from mailsorter.config.kinds import SECONDS, duration
from mailsorter.text import plural

EXAMPLES = "30m, 2h, 3d, today, 09:30 or 2025-01-31"

_DAYS_BACK = {"today": 0, "yesterday": 1}


class Moment(click.ParamType[float]):
    name = "when"

    def convert(
        self, value: str | float, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        text = str(value).strip().lower()
        if text[-1:].isalpha():  # Digits alone are a date.
            with suppress(ValueError):
                return max(time.time() - duration(text.removesuffix(" ago")), 0)
        if text in _DAYS_BACK:
            text = f"{date.today() - timedelta(_DAYS_BACK[text])}"
        elif re.fullmatch(r"\d\d?(:\d\d)+", text):
            text = f"{date.today()} {text.zfill(5)}"
        try:
            moment = datetime.fromisoformat(text.upper()).timestamp()
        except ValueError:
            self.fail(f"cannot read {value!r}. Try {EXAMPLES}.")
        if moment > time.time():
            self.fail(f"{text} is in the future.")
        return moment


def ago(moment: float) -> str:
    seconds = time.time() - moment
    unit = next((unit for unit in reversed(SECONDS) if seconds >= 2 * SECONDS[unit]), None)
    return f"{plural(int(seconds / SECONDS[unit]), unit)} ago" if unit else "just now"
