"""How the demo looks. Nothing is read as markup, since a corpus may hold any text."""

import time
from collections.abc import Mapping

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from mailsorter.demo.stage import JUNK, LATER, UNSURE
from mailsorter.mail.folders import INBOX
from mailsorter.policy.verdict import Rule
from mailsorter.store.log import Action, LogEntry
from mailsorter.text import printable

_COLOURS = {INBOX: "green", LATER: "magenta", JUNK: "red", UNSURE: "yellow"}
_WIDEST = 100
_LONGEST_BAR = 40


class Screen:
    def __init__(self) -> None:
        self._console = Console(markup=False, highlight=False, emoji=False)
        self._console.width = min(self._console.width, _WIDEST)

    def heading(self, text: str) -> None:
        self._pause(0.7)
        self._console.print()
        self._console.print(text, style="bold")

    def note(self, text: str) -> None:
        self._console.print(Padding(Text(printable(text), "dim"), (0, 2), expand=False))

    def entry(self, entry: LogEntry) -> None:
        if entry.action is Action.LEARNED:
            self._row(
                Text("learned", "cyan"),
                entry,
                "sender settled" if entry.rule is Rule.SETTLED else f"as {entry.folder}",
            )
        else:
            self._row(_coloured(entry.folder), entry, _grounds(entry))

    def drag(self, source: str, target: str) -> None:
        self._pause(0.6)
        parts = "  Pat drags it from ", _coloured(source), " to ", _coloured(target), "."
        self._console.print(Text.assemble(*parts, style="italic"))
        self._pause(0.4)

    def folders(self, counts: Mapping[str, int]) -> None:
        table = Table.grid(padding=(0, 2))
        table.add_column(no_wrap=True)
        table.add_column(justify="right")
        for folder, count in counts.items():
            bar = "■" * -(-count * _LONGEST_BAR // max(1, *counts.values()))
            table.add_row(_coloured(folder), f"{count:,}", Text(bar or " ", _colour(folder)))
        self._console.print(Padding(table, (0, 2), expand=False))

    def facts(self, facts: Mapping[str, str]) -> None:
        for name, value in facts.items():  # Never wrapped, so that they can be copied.
            self._console.print(f"  {name:10}{value}", soft_wrap=True)

    def _row(self, first: Text, entry: LogEntry, last: str) -> None:
        row = Table.grid(padding=(0, 2), expand=True)
        for size in ({"width": 8}, {"ratio": 3}, {"ratio": 4}, {"ratio": 5}):
            row.add_column(no_wrap=True, **size)  # type: ignore[arg-type]
        sender, subject, last = map(printable, (entry.sender, entry.subject, last))
        row.add_row(first, Text(sender, "dim"), Text(subject), Text(last, "dim"))
        self._console.print(Padding(row, (0, 0, 0, 2)))
        self._pause(0.2)

    def _pause(self, seconds: float) -> None:
        """Only for a person who is watching."""
        if self._console.is_terminal:
            time.sleep(seconds)


def _colour(folder: str) -> str:
    return _COLOURS.get(folder, "blue")


def _coloured(folder: str) -> Text:
    return Text(printable(folder), f"bold {_colour(folder)}")


def _grounds(entry: LogEntry) -> str:
    """As `log` gives them, but short enough for one column."""
    if entry.rule is Rule.SETTLED:
        return "settled"
    return entry.grounds.rpartition(": ")[2].replace("over a million to 1", "surely")
