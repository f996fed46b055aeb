"""Text for people: what comes from mail made safe to show, and numbers put in words."""

import math
from datetime import datetime


def printable(text: str) -> str:
    """One line, with control characters spelt out so that no terminal or log obeys them."""
    if text.isprintable():
        return text
    return "".join(map(_visible, text))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: list[str], shown: int = 10) -> str:
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + rest


def odds_in_words(score: float, sides: tuple[str, str] = ("good", "spam")) -> str:
    """From the log odds of the second side against the first."""
    side = sides[score > 0]
    if abs(score) > math.log(1e6):
        return f"over a million to 1 {side}"
    odds = math.exp(abs(score))
    return "even" if odds < 1.05 else f"{odds:,.{0 if odds >= 10 else 1}f} to 1 {side}"


def local_time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M:%S}"


def _visible(character: str) -> str:
    if character.isprintable() or character == "\N{ZERO WIDTH JOINER}":  # It builds emoji.
        return character
    return " " if character.isspace() else character.encode("unicode_escape").decode()
